"""The compiled engine against the naive definitions, on inputs that take each of its paths."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcdiag
from benchmarks.timing import ar1
from mcdiag.numerics import ranks
from mcdiag.numerics.block import Block
from tests.numerics import naive

NAMES = ["rhat", "rhat_basic", "ess_bulk", "ess_tail", "ess_mean", "ess_sd", "mcse_mean", "mcse_sd"]
SEEDED = settings(derandomize=True, deadline=None, max_examples=60, database=None)


def one(chains, draws, phi, seed=0):
    return ar1(chains, draws, 1, phi, seed)[..., 0]


CASES = {
    "ordinary": one(4, 500, 0.5),
    "odd length": one(3, 333, 0.7),
    "one chain": one(1, 400, 0.3),
    "twelve draws": one(2, 12, 0.2),
    "antithetic": one(4, 300, -0.8),
    "slow, by FFT": one(4, 2000, 0.995),
    "long keys": one(2, 10_000, 0.9),
    "never mixing": one(4, 3000, 0.1) + np.c_[[0, 0, 0, 1.0]],
    "never mixing, restless indicator": one(2, 3000, 0) + np.c_[[0, 0.5]],
    "many chains": one(200, 20, 0.4),
    "ties": one(4, 500, 0.6).round(),
    "binary": 1.0 * (one(4, 500, 0.6) > 1),
    "crowded keys": np.exp(12 * one(4, 500, 0.4)),
}


@pytest.mark.parametrize("case", CASES)
def test_statistics_follow_their_definitions(case):
    x = CASES[case]
    for name in NAMES:
        assert getattr(mcdiag, name)(x) == pytest.approx(getattr(naive, name)(x), rel=1e-8), name
    for p in (0.1, 0.5):
        expected = pytest.approx(naive.ess_quantile(x, p), rel=1e-8, nan_ok=True)
        assert mcdiag.ess_quantile(x, p) == expected


@SEEDED
@given(st.integers(1, 5), st.integers(12, 90), st.floats(-0.95, 0.99), st.integers(0, 999))
def test_any_shape_follows_the_definitions(chains, draws, phi, seed):
    x = one(chains, draws, phi, seed)
    for name in ("rhat", "ess_bulk", "ess_mean"):
        assert getattr(mcdiag, name)(x) == pytest.approx(getattr(naive, name)(x), rel=1e-8), name


@SEEDED
@given(st.lists(st.floats(allow_nan=False, allow_infinity=False), min_size=2, max_size=60))
def test_sorting_and_folding_any_floats(values):
    x = np.array(values[: len(values) // 2 * 2])
    order = Block(x[None, None]).order
    assert order.values[0].tolist() == x[order.positions[0]].tolist() == sorted(x)
    median = ranks.quantile(order.values, 0.5)
    folded = ranks.fold(order, median)
    distances = np.abs(x / 2 - median / 2)
    assert folded.values[0].tolist() == distances[folded.positions[0]].tolist() == sorted(distances)
    assert sorted(folded.positions[0]) == list(range(len(x)))
