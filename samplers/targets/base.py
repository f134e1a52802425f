"""What every target has in common."""

import math
from abc import ABC, abstractmethod
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from samplers.arguments import Floats, Seed, count

START_ATTEMPTS = 100


class Target(ABC):
    """A distribution. Its methods take points as rows, in the order of `variables`."""

    @property
    def variables(self) -> dict[str, tuple[int, ...]]:
        """Each variable's shape; if empty, a vector `x` as long as the rows of the start."""
        return {}

    @cached_property
    def size(self) -> int | None:
        """The number of scalars, where known."""
        return sum(math.prod(shape) for shape in self.variables.values()) or None

    @abstractmethod
    def log_density(self, points: Floats) -> Floats:
        """One value for each row, up to a constant."""

    def __call__(self, points: ArrayLike) -> Any:
        """The log density: a float for one flat vector, an array for rows of them."""
        given = np.asarray(points, dtype=np.float64)
        rows = np.atleast_2d(given)
        if rows.ndim > 2 or self.size not in (None, rows.shape[1]):
            raise ValueError(f"{self!r} takes rows of {self.size} scalars, not shape {given.shape}")
        with np.errstate(all="ignore"):
            lp = self.log_density(rows)
        return lp if given.ndim == 2 else float(lp[0])

    def checked_log_density(self, points: Floats) -> Floats:
        lp = self.log_density(points)
        if not lp.max() < np.inf:
            row = np.argmin(lp < np.inf)
            raise ValueError(
                f"the log density is {'NaN' if np.isnan(lp[row]) else '+inf'} at {points[row]}; "
                "it must be finite, or -inf where the density is zero"
            )
        return lp

    def gradient(self, points: Floats, step: Floats) -> Floats:
        """Of the log density; here by central differences over a sliver of the sampler's `step`.

        An inexact gradient costs HMC some acceptances, but does not bias it.
        """
        rows, size = points.shape
        width = 1e-3 * step
        shifts = np.eye(size) * width[:, None]
        ahead, behind = (
            self.log_density((points[:, None] + shift).reshape(-1, size)).reshape(rows, size)
            for shift in (shifts, -shifts)
        )
        return (ahead - behind) / (2 * width)

    def conditional(self, coordinate: int, points: Floats, rng: np.random.Generator) -> Floats:
        """For Gibbs: a draw of one coordinate for each row, given that row's others."""
        raise NotImplementedError

    def disperse(self, chains: int, rng: np.random.Generator) -> Floats:
        """Starts; here uniform on (-2, 2), redrawn where they have no density."""
        if self.size is None:
            raise ValueError(
                "the number of scalars is unknown: pass `start`, with a row per chain, "
                "or wrap the function as Density(function, size)"
            )
        starts, missing = np.empty((chains, self.size)), np.ones(chains, bool)
        for _ in range(START_ATTEMPTS):
            starts[missing] = rng.uniform(-2, 2, (missing.sum(), self.size))
            missing = self(starts) == -np.inf
            if not missing.any():
                return starts
        raise ValueError("found no start with any density between -2 and 2; pass `start`")


class ExactTarget(Target):
    """A target whose moments are known, and which can be drawn from directly."""

    @property
    @abstractmethod
    def mean(self) -> Floats: ...

    @property
    @abstractmethod
    def covariance(self) -> Floats: ...

    @property
    def sd(self) -> Floats:
        return np.sqrt(np.diag(self.covariance))

    def draw(self, n: int, seed: Seed = None) -> Floats:
        """Exact, independent draws as n rows."""
        return self._draw(count("n", n, 1), np.random.default_rng(seed))

    @abstractmethod
    def _draw(self, n: int, rng: np.random.Generator) -> Floats: ...
