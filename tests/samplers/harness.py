"""The one test that every kernel must pass: exact moments, to within the Monte Carlo error."""

import numpy as np
from scipy import stats

import mcdiag

FALSE_ALARM = 1e-4
LEAST_ESS = 400  # with less, the error is too wide for agreement to mean anything


def flat(tree, group="posterior"):
    """The draws as (chain, draw, scalar)."""
    arrays = [variable.values for variable in tree[group].data_vars.values()]
    return np.concatenate([array.reshape(*array.shape[:2], -1) for array in arrays], axis=2)


def assert_follows(draws, target):
    """Every mean, variance and covariance of (chain, draw, scalar) draws is the target's."""
    first, second = np.triu_indices(target.size)
    offsets = draws - target.mean
    products = offsets[..., first] * offsets[..., second] - target.covariance[first, second]
    errors = np.concatenate([offsets, products], axis=2)
    z = errors.mean(axis=(0, 1)) / mcdiag.mcse_mean(errors)
    limit = stats.norm.isf(FALSE_ALARM / 2 / len(z))
    assert np.abs(z).max() < limit, f"a moment is off by {np.abs(z).max():.1f} MCSE"
    assert mcdiag.ess_mean(errors).min() > LEAST_ESS, "too few effective draws"
