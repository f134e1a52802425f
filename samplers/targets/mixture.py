"""A mixture of two Gaussians, after the Berkeley Stat 210A course reader (CC BY 4.0)."""

import numpy as np

from samplers.arguments import Floats, between
from samplers.targets.base import ExactTarget
from samplers.targets.gaussian import CorrelatedGaussian


class TwoModeMixture(ExactTarget):
    """Gaussians at (mu, mu), with share `weight`, and at (-mu, -mu), stored as `x`.

    Each has unit variances and correlation `rho`.
    """

    def __init__(self, mu: float, rho: float, weight: float = 0.5) -> None:
        self.mu = between("mu", mu, -np.inf, np.inf)
        self.weight = between("weight", weight, 0, 1)
        self._mode = CorrelatedGaussian(rho)
        self.rho = self._mode.rho
        self._log_weights = np.log([self.weight, 1 - self.weight])

    @property
    def variables(self) -> dict[str, tuple[int, ...]]:
        return {"x": (2,)}

    @property
    def mean(self) -> Floats:
        return np.full(2, (2 * self.weight - 1) * self.mu)

    @property
    def covariance(self) -> Floats:
        return self._mode.covariance + 4 * self.weight * (1 - self.weight) * self.mu**2

    def log_density(self, points: Floats) -> Floats:
        lp: Floats = np.logaddexp(
            self._log_weights[0] + self._mode.log_density(points - self.mu),
            self._log_weights[1] + self._mode.log_density(points + self.mu),
        )
        return lp

    def gradient(self, points: Floats, step: Floats) -> Floats:
        first = self._chance_of_first(2 * self.mu * points.sum(axis=1) / (1 + self.rho))
        return self._mode.gradient(points - self.mu * (2 * first[:, None] - 1), step)

    def conditional(self, coordinate: int, points: Floats, rng: np.random.Generator) -> Floats:
        # Choose a mode given the other coordinate, then draw from that mode's conditional.
        other = points[:, 1 - coordinate]
        first = rng.random(len(points)) < self._chance_of_first(2 * self.mu * other)
        centre = np.where(first, self.mu, -self.mu)
        noise = np.sqrt(1 - self.rho**2) * rng.standard_normal(len(points))
        draws: Floats = centre + self.rho * (other - centre) + noise
        return draws

    def disperse(self, chains: int, rng: np.random.Generator) -> Floats:
        """Around the two modes in turn."""
        centres: Floats = np.resize([self.mu, -self.mu], (chains, 1))
        return centres + self._mode.disperse(chains, rng)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        centres = np.where(rng.random((n, 1)) < self.weight, self.mu, -self.mu)
        return centres + self._mode.draw(n, rng)

    def _chance_of_first(self, log_likelihood_ratio: Floats) -> Floats:
        log_odds = log_likelihood_ratio + self._log_weights[0] - self._log_weights[1]
        chance: Floats = (1 + np.tanh(log_odds / 2)) / 2  # the logistic function, free of overflow
        return chance

    def __repr__(self) -> str:
        return f"TwoModeMixture(mu={self.mu}, rho={self.rho}, weight={self.weight})"
