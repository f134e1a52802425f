"""Runs of samplers with a bug."""

import numpy as np
from scipy import stats

from tests.density.runs.parts import Run, following, gammas, metropolis, mixture, normals, standard


def lost_jacobian(rng, dimension=20):
    """The first scalar, one of many, is Gamma(9) where Gamma(10) was meant."""
    shape = np.where(np.arange(dimension) == 0, 9, 10)
    return Run(following(stats.gamma(shape), normals(rng, dimension)), gammas(10))


def lost_logit_jacobian(rng):
    x = following(stats.beta(3, 3), normals(rng, 1))
    return Run(x, lambda x: stats.beta(4, 4).logpdf(x[..., 0]))


def lost_hastings_term(rng):
    def propose(x):
        return x * np.exp(0.8 * rng.standard_normal(x.shape))

    return Run(metropolis(rng, gammas(5), rng.gamma(4, size=(4, 2)), propose, 2000), gammas(5))


def unadjusted_langevin(rng, dimension=10, step=0.3):
    """x + step * gradient + noise: autoregressive, with too large a variance."""
    return Run(normals(rng, dimension, 1 - step) / np.sqrt(1 - step / 2), standard)


def langevin_in_fifty(rng):
    return unadjusted_langevin(rng, 50, 0.2)


def lost_correlation(rng):
    """Each scalar has the right margin, as when Gibbs updates them from stale values."""
    root = np.linalg.cholesky([[1, 0.5], [0.5, 1]]).T
    return Run(normals(rng, 2), mixture([1], [0], [root]))


def not_uniform(rng):
    x = following(stats.beta(0.7, 1), normals(rng, 2))
    return Run(x, lambda x: stats.uniform.logpdf(x).sum(-1))


def wrong_simplex(rng):
    return Run(rng.dirichlet([2, 3, 4], (4, 1000)), lambda x: np.log(x) @ [2, 3, 4])


BUGGY = [
    *(lost_jacobian, lost_logit_jacobian, lost_hastings_term, unadjusted_langevin),
    *(langevin_in_fifty, lost_correlation, not_uniform, wrong_simplex),
]
