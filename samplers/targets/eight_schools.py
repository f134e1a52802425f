"""The eight schools of Rubin (1981), with the priors of Stan's case studies."""

from functools import cached_property

import numpy as np

from samplers.arguments import Floats
from samplers.targets.base import ExactTarget

EFFECTS = np.array([28.0, 8, -3, 7, -1, 1, 18, 12])
VARIANCES = np.array([15.0, 10, 16, 11, 9, 11, 10, 18]) ** 2
MU_SD = TAU_SCALE = 5.0


class EightSchools(ExactTarget):
    """effect ~ N(theta, its variance), theta ~ N(mu, tau²), mu ~ N(0, 5²), tau ~ half-Cauchy(5).

    The centred form stores `mu`, `log_tau` and `theta`, which make a funnel. The non-centred
    form stores z = (theta - mu) / tau in place of theta, and is easy to sample.
    """

    def __init__(self, centred: bool = True) -> None:
        self.centred = centred

    @property
    def variables(self) -> dict[str, tuple[int, ...]]:
        return {"mu": (), "log_tau": (), "theta" if self.centred else "z": (8,)}

    def log_density(self, points: Floats) -> Floats:
        mu, log_tau = points[:, 0], points[:, 1]
        _, theta, z = self._schools(points)
        squares = (mu / MU_SD) ** 2 + (z**2 + (EFFECTS - theta) ** 2 / VARIANCES).sum(axis=1)
        lp: Floats = _log_prior(log_tau) - squares / 2 - (8 * log_tau if self.centred else 0)
        return lp

    def gradient(self, points: Floats, step: Floats) -> Floats:
        tau, theta, z = self._schools(points)
        pull = (EFFECTS - theta) / VARIANCES
        if self.centred:
            on_mu, on_log_tau, on_schools = z / tau, z**2 - 1, pull - z / tau
        else:
            on_mu, on_log_tau, on_schools = pull, pull * tau * z, pull * tau - z
        gradient = np.empty_like(points)
        gradient[:, 0] = on_mu.sum(axis=1) - points[:, 0] / MU_SD**2
        gradient[:, 1] = on_log_tau.sum(axis=1) - np.tanh(points[:, 1] - np.log(TAU_SCALE))
        gradient[:, 2:] = on_schools
        return gradient

    def _schools(self, points: Floats) -> tuple[Floats, Floats, Floats]:
        """tau, theta and z. The clip keeps 0 / 0 away where no mass is left anyway."""
        mu, stored = points[:, :1], points[:, 2:]
        tau = np.exp(points[:, 1:2].clip(-700, 700))
        if self.centred:
            return tau, stored, (stored - mu) / tau
        return tau, mu + tau * stored, stored

    @property
    def mean(self) -> Floats:
        return self._moments[0].copy()

    @property
    def covariance(self) -> Floats:
        return self._moments[1].copy()

    @cached_property
    def _moments(self) -> tuple[Floats, Floats]:
        # Given tau all else is Gaussian, which leaves one smooth integral: on this grid
        # the trapezoid rule is right to rounding error.
        log_tau = np.arange(-45, 15, 0.05)
        weights = np.exp(_log_prior(log_tau) + _log_likelihood(log_tau))
        weights /= weights.sum()
        means = self._given_tau(log_tau, np.zeros(9))
        loadings = np.array([self._given_tau(log_tau, unit) - means for unit in np.eye(9)])
        within = np.einsum("t,kti,ktj->ij", weights, loadings, loadings)
        return weights @ means, within + np.cov(means.T, aweights=weights, ddof=0)

    def _draw(self, n: int, rng: np.random.Generator) -> Floats:
        # Rejection from the prior; the likelihood is highest as tau goes to 0.
        highest, log_tau = _log_likelihood(np.array([-np.inf])), np.empty(0)
        while len(log_tau) < n:
            tried = np.log(TAU_SCALE * np.abs(rng.standard_cauchy(n)))
            kept = rng.random(n) < np.exp(_log_likelihood(tried) - highest)
            log_tau = np.append(log_tau, tried[kept])
        return self._given_tau(log_tau[:n], rng.standard_normal((n, 9)))

    def _given_tau(self, log_tau: Floats, normals: Floats) -> Floats:
        """Turn nine standard normals into a posterior draw given tau, by a linear map."""
        tau = np.exp(log_tau)[:, None]
        precisions, mu_mean, mu_precision = _mu_given_tau(log_tau)
        mu = (mu_mean + normals[..., 0] / np.sqrt(mu_precision))[:, None]
        z = tau * precisions * (EFFECTS - mu) + np.sqrt(VARIANCES * precisions) * normals[..., 1:]
        return np.column_stack([mu, log_tau, mu + tau * z if self.centred else z])

    def __repr__(self) -> str:
        return f"EightSchools(centred={self.centred})"


def _log_prior(log_tau: Floats) -> Floats:
    """The half-Cauchy density times the Jacobian, tau."""
    lp: Floats = log_tau - np.logaddexp(0, 2 * (log_tau - np.log(TAU_SCALE)))
    return lp


def _mu_given_tau(log_tau: Floats) -> tuple[Floats, Floats, Floats]:
    """With theta integrated out: each effect's precision, and mu's mean and precision."""
    precisions = 1 / (VARIANCES + np.exp(2 * log_tau)[:, None])
    mu_precision = MU_SD**-2 + precisions.sum(axis=1)
    return precisions, precisions @ EFFECTS / mu_precision, mu_precision


def _log_likelihood(log_tau: Floats) -> Floats:
    """Of tau, with mu and theta integrated out."""
    precisions, mu_mean, mu_precision = _mu_given_tau(log_tau)
    squares = precisions @ EFFECTS**2 - mu_precision * mu_mean**2
    lp: Floats = (np.log(precisions).sum(axis=1) - np.log(mu_precision) - squares) / 2
    return lp
