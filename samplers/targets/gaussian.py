"""Gaussian targets."""

import numpy as np
from numpy.typing import ArrayLike

from samplers.arguments import Floats, between, count, finite_array
from samplers.targets.base import ExactTarget


class Gaussian(ExactTarget):
    """The multivariate normal distribution, stored as `x`."""

    def __init__(self, mean: ArrayLike, covariance: ArrayLike) -> None:
        self._mean = np.atleast_1d(finite_array("mean", mean))
        self._covariance = matrix = np.atleast_2d(finite_array("covariance", covariance))
        if matrix.shape != self._mean.shape * 2 or not np.allclose(matrix, matrix.T, atol=0):
            raise ValueError("covariance must be symmetric, with a row for each element of mean")
        try:
            self._root = np.linalg.cholesky(matrix)
        except np.linalg.LinAlgError:
            raise ValueError("covariance must be positive definite") from None
        self._precision = np.linalg.inv(matrix)
        self._log_peak = -np.log(np.sqrt(2 * np.pi) * np.diag(self._root)).sum()

    @property
    def variables(self) -> dict[str, tuple[int, ...]]:
        return {"x": self._mean.shape}

    @property
    def mean(self) -> Floats:
        return self._mean.copy()

    @property
    def covariance(self) -> Floats:
        return self._covariance.copy()

    def log_density(self, points: Floats) -> Floats:
        offset = points - self._mean
        lp: Floats = self._log_peak - np.vecdot(offset @ self._precision, offset) / 2
        return lp

    def gradient(self, points: Floats, step: Floats) -> Floats:
        return (self._mean - points) @ self._precision

    def conditional(self, coordinate: int, points: Floats, rng: np.random.Generator) -> Floats:
        row = self._precision[coordinate]
        centre = points[:, coordinate] - (points - self._mean) @ row / row[coordinate]
        draws: Floats = centre + rng.standard_normal(len(points)) / np.sqrt(row[coordinate])
        return draws

    def disperse(self, chains: int, rng: np.random.Generator) -> Floats:
        return self._mean + 2 * (self._draw(chains, rng) - self._mean)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        return self._mean + rng.standard_normal((n, len(self._mean))) @ self._root.T

    def __repr__(self) -> str:
        return f"Gaussian(mean={self._mean.tolist()}, covariance={self._covariance.tolist()})"


class CorrelatedGaussian(Gaussian):
    """`size` standard normals, every pair with correlation `rho`."""

    def __init__(self, rho: float = 0.9, size: int = 2) -> None:
        size = count("size", size, 2)
        self.rho = between("rho", rho, -1 / (size - 1), 1)
        super().__init__(np.zeros(size), np.where(np.eye(size), 1, self.rho))

    def __repr__(self) -> str:
        return f"CorrelatedGaussian(rho={self.rho}, size={self.size})"


class BloodPressure(Gaussian):
    """The posterior of the mean `mu` of twelve readings, their standard error taken as known.

    The example is from Zubair Khalid, "Markov Chain Monte Carlo: Definition and Examples" (2026).
    """

    READINGS = (118, 124, 131, 127, 122, 135, 129, 121, 126, 133, 119, 128)
    PRIOR_MEAN, PRIOR_SD = 125.0, 8.0

    def __init__(self) -> None:
        # A normal prior and likelihood give a normal posterior, in which their precisions add.
        precisions = [self.PRIOR_SD**-2, len(self.READINGS) / np.var(self.READINGS, ddof=1)]
        mean = np.average([self.PRIOR_MEAN, np.mean(self.READINGS)], weights=precisions)
        super().__init__(mean, 1 / sum(precisions))

    @property
    def variables(self) -> dict[str, tuple[int, ...]]:
        return {"mu": ()}

    def __repr__(self) -> str:
        return "BloodPressure()"
