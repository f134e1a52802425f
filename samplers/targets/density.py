"""A user's own log density as a target."""

from collections.abc import Callable
from typing import Any

import numpy as np

from samplers.arguments import Floats, count
from samplers.targets.base import Target

Function = Callable[[Floats], Any]


class Density(Target):
    """A function of one flat vector, or of rows of them if `vectorised`, stored as `x`.

    `size` is the vector's length; without it, `sample` needs a `start`. Without `gradient`, HMC
    takes differences. Where `vectorised` is not given, each function is tried both ways once.
    """

    def __init__(
        self,
        log_density: Function,
        size: int | None = None,
        *,
        gradient: Function | None = None,
        vectorised: bool | None = None,
    ) -> None:
        self._variables = {} if size is None else {"x": (count("size", size, 1),)}
        self._log_density = _OnRows(log_density, "log density", vectorised)
        self._gradient = None if gradient is None else _OnRows(gradient, "gradient", vectorised)

    @property
    def variables(self) -> dict[str, tuple[int, ...]]:
        return dict(self._variables)

    def log_density(self, points: Floats) -> Floats:
        return self._log_density(points, 1)[:, 0]

    def gradient(self, points: Floats, step: Floats) -> Floats:
        if self._gradient is None:
            return super().gradient(points, step)
        return self._gradient(points, points.shape[1])

    def __repr__(self) -> str:
        function = self._log_density.function
        return f"Density({getattr(function, '__name__', type(function).__name__)})"


class _OnRows:
    """Applies a user's function to rows of points, giving `width` numbers for each."""

    def __init__(self, function: Function, name: str, vectorised: bool | None) -> None:
        if not callable(function) or isinstance(function, type):
            raise ValueError(f"the {name} must be a function or a Target object, not {function!r}")
        self.function, self.name, self.vectorised = function, name, vectorised

    def __call__(self, points: Floats, width: int) -> Floats:
        if self.vectorised is None:
            self.vectorised = self._takes_rows(points[0], width)
        return self._together(points, width) if self.vectorised else self._singly(points, width)

    def _together(self, points: Floats, width: int) -> Floats:
        return self._evaluate(points, len(points) * width).reshape(-1, width)

    def _singly(self, points: Floats, width: int) -> Floats:
        return np.array([self._evaluate(point, width).ravel() for point in points])

    def _evaluate(self, points: Floats, expected: int) -> Floats:
        # Copies both ways, since the function may write to its argument or reuse its result.
        values = np.array(self.function(points.copy()), dtype=np.float64)
        if values.size != expected:
            raise ValueError(
                f"the {self.name} returned shape {values.shape} for points of shape "
                f"{points.shape}, but should return {expected} in all"
            )
        return values

    def _takes_rows(self, point: Floats, width: int) -> bool:
        # Rows that differ and outnumber the columns, so that a function of one vector
        # cannot return the right shape and values by accident.
        offsets = np.random.default_rng(0).uniform(0, 1e-3, (len(point) + 2, len(point)))
        probes = point + offsets * np.where(point == 0, 1, point)
        try:
            together = self._together(probes, width)
        except Exception:
            return False
        try:
            singly = self._singly(probes, width)
        except Exception:
            return True
        return np.allclose(together, singly, rtol=1e-12, atol=0, equal_nan=True)
