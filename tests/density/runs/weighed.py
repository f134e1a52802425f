"""Runs with several modes and only a stored lp."""

import numpy as np
from scipy import stats

from tests.density.runs.healthy import hopping
from tests.density.runs.parts import Run, following, gammas, mixture, normals


def lp_only(run, **changes):
    return Run(**vars(run) | {"density": None} | changes)


def skewed_modes(rng, times=(0.7, 0.3)):
    shape, offsets = np.array([3, 5, 8]), np.array([[-40.0, -5, -9], [-5, -40, -4]])
    mode = rng.choice(2, (4, 1000), p=times)
    x = following(stats.gamma(shape), normals(rng, 3))
    return Run(x + offsets[mode], lp=gammas(shape)(x) + np.log([0.7, 0.3])[mode])


def long_tailed_modes(rng, times=(0.7, 0.3)):
    mode = rng.choice(2, (4, 1000), p=times)
    x = following(stats.t(4), normals(rng, 2))
    lp = stats.t.logpdf(x, 4).sum(-1) + np.log([0.7, 0.3])[mode] - 2 * np.log(1 + mode)
    return Run(x * (1 + mode[..., None]) + 60 * mode[..., None], lp=lp)


def unconstrained_scale(rng, spread=None):
    """A scale is stored, but lp is the density of its logarithm."""
    spread = spread or 10 ** rng.uniform(-2.5, -0.5)
    centres, roots = np.array([[-6, 0], [6, 2.0]]), [np.diag([1, spread])] * 2
    y = centres[rng.integers(2, size=(4, 1000))] + normals(rng, 2) @ roots[0]
    lp = mixture([0.5, 0.5], centres, roots)(y)
    return Run(np.dstack([y[..., 0], np.exp(y[..., 1])]), lp=lp)


def with_a_derived_scalar(rng):
    run = hopping(rng)
    derived = np.sinh(run.draws[..., 0] / 3) + run.draws[..., 1] * run.draws[..., 2] / 10
    return lp_only(run, draws=np.dstack([run.draws, derived]))


def with_a_prediction(rng):
    run = hopping(rng)
    noise = np.exp(run.draws[..., 0] / 10) * rng.standard_normal((4, 1000))
    return lp_only(run, draws=np.dstack([run.draws, noise]))


def with_a_scalar_left_out(rng):
    run = hopping(rng, dimension=4)
    return lp_only(run, draws=run.draws[..., 1:])


def right_weights(rng):
    return lp_only(hopping(rng, dimension=int(rng.integers(1, 13)), stay=rng.uniform(0, 0.85)))


def wrong_weights(rng):
    return lp_only(hopping(rng, (0.8, 0.2), (0.5, 0.5), int(rng.integers(1, 13))))


def wrong_weights_of_three(rng):
    return lp_only(hopping(rng, (0.6, 0.3, 0.1), (0.4, 0.3, 0.3), 4))


def wrong_skewed_weights(rng):
    return skewed_modes(rng, (0.4, 0.6))


def wrong_long_tailed_weights(rng):
    return long_tailed_modes(rng, (0.4, 0.6))


WEIGHTED_RIGHTLY = [right_weights, skewed_modes, long_tailed_modes]
WEIGHTED_WRONGLY = [
    *(wrong_weights, wrong_weights_of_three, wrong_skewed_weights, wrong_long_tailed_weights)
]
OTHER_LP = [unconstrained_scale, with_a_derived_scalar, with_a_prediction, with_a_scalar_left_out]
