"""Neal's funnel."""

import numpy as np

from samplers.arguments import Floats, between, count
from samplers.targets.base import ExactTarget


class Funnel(ExactTarget):
    """v ~ N(0, scale²), and each x ~ N(0, exp(v)), with `size` scalars in all.

    No one step size suits both the narrow neck and the wide mouth.
    """

    def __init__(self, size: int = 10, scale: float = 3.0) -> None:
        self._width = count("size", size, 2) - 1
        self.scale = between("scale", scale, 0, 30)

    @property
    def variables(self) -> dict[str, tuple[int, ...]]:
        return {"v": (), "x": (self._width,)}

    @property
    def mean(self) -> Floats:
        return np.zeros(1 + self._width)

    @property
    def covariance(self) -> Floats:
        return np.diag([self.scale**2] + [np.exp(self.scale**2 / 2)] * self._width)

    def log_density(self, points: Floats) -> Floats:
        v, x = points[:, 0], points[:, 1:]
        squares = np.exp(np.log(np.vecdot(x, x)) - v)  # in logs, lest x = 0 give 0 * inf
        lp: Floats = -((v / self.scale) ** 2 + self._width * v + squares) / 2
        return lp

    def gradient(self, points: Floats, step: Floats) -> Floats:
        v, x = points[:, 0], points[:, 1:]
        pull = x * np.exp(-v)[:, None]
        return np.column_stack([(np.vecdot(x, pull) - self._width) / 2 - v / self.scale**2, -pull])

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        v = self.scale * rng.standard_normal((n, 1))
        return np.hstack([v, np.exp(v / 2) * rng.standard_normal((n, self._width))])

    def __repr__(self) -> str:
        return f"Funnel(size={self.size}, scale={self.scale})"
