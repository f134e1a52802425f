import math

import numpy as np
import pytest

from samplers import HMC, Density, Metropolis, ParallelTempering, sample
from samplers.targets import Gaussian
from tests.samplers.harness import assert_follows, flat


def overwriting(x):
    x[..., 1] /= 2
    return -(x**2).sum(axis=-1) / 2


@pytest.mark.parametrize(
    "function",
    [
        lambda x: -(x[0] ** 2 + x[1] ** 2 / 4) / 2,
        lambda x: -(math.pow(x[0], 2) + math.pow(x[1], 2) / 4) / 2,
        lambda x: -np.sum((x / [1, 2]) ** 2) / 2,
        lambda x: -(x[:, 0] ** 2 + x[:, 1] ** 2 / 4) / 2,
        lambda x: -((x / [1, 2]) ** 2).sum(axis=-1, keepdims=True) / 2,
        lambda x: -(x[..., 0] ** 2 + np.mean(x[..., 1] ** 2) / 4) / 2,  # pools rows, if given any
        overwriting,
    ],
)
def test_any_style_of_function_gives_the_same_run_with_as_many_chains_as_scalars(function):
    settings = {"start": np.zeros((2, 2)), "draws": 50, "warmup": 0, "seed": 0}
    expected = sample(Metropolis(Gaussian([0, 0], np.diag([1, 4])), step=2), **settings)
    np.testing.assert_allclose(flat(sample(Metropolis(function, 2), **settings)), flat(expected))


def test_a_vectorised_function_is_called_once_a_move():
    shapes = []
    target = Density(lambda x: shapes.append(x.shape) or -(x**2).sum(axis=-1), size=3)
    sample(Metropolis(target), draws=20, warmup=0, seed=0)
    assert shapes[-20:] == [(4, 3)] * 20


@pytest.mark.parametrize("gradient", [None, lambda x: -x / [1e-6, 4]])
def test_hmc_samples_a_users_density(gradient):
    target = Density(lambda x: -(x**2 / [1e-6, 4]).sum(axis=-1) / 2, 2, gradient=gradient)
    exact = Gaussian([0, 0], np.diag([1e-6, 4]))
    start = exact.draw(16, seed=1)
    tree = sample(HMC(target, max_steps=16), start=start, draws=200, warmup=300, seed=0)
    assert_follows(flat(tree), exact)


def exponential(x):
    return np.where(x[..., 0] > 0, -x[..., 0], -np.inf)


@pytest.mark.parametrize("kernel", [Metropolis, HMC, ParallelTempering])
def test_chains_start_and_stay_inside_a_bounded_support(kernel):
    draws = flat(sample(kernel(Density(exponential, 1)), draws=50, warmup=20, seed=0))
    assert draws.min() > 0
    assert np.ptp(draws, axis=1).all()


@pytest.mark.parametrize(
    ("target", "start", "message"),
    [
        (exponential, [[1], [-1]], "start of chain 1.*has no density"),
        (lambda x: np.log(x[0]), [[-1]], r"NaN at \[-1"),
        (lambda x: np.log(x[0]) - x[0], [[1]], "NaN at"),
        (lambda x: np.inf, [[1]], r"\+inf at"),
        (lambda x: -(x**2), [[1, 2]], r"returned shape \(2,\)"),
        (exponential, None, "pass `start`"),
        (Density(lambda x: -np.inf, 1), None, "found no start"),
    ],
)
def test_a_bad_density_is_named(target, start, message):
    with pytest.raises(ValueError, match=message):
        sample(Metropolis(target), start=start, seed=0)
