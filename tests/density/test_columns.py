import numpy as np
import pytest

from mcdiag.density import columns
from tests.density.runs.parts import to_digits

X = np.random.default_rng(0).standard_normal((2000, 1))


@pytest.mark.parametrize(
    ("values", "grain"),
    [(X.round(2), 0.01), (to_digits(500 + X, 6), 0.001), (X.round(3).astype(np.float32), 0.001)],
)
def test_rounding_is_measured(values, grain):
    assert np.median(columns.grains(values.astype(float))) == pytest.approx(grain)


def test_values_near_a_round_number_are_not_taken_for_rounded():
    assert columns.grains(1e9 + X).max() < 1e-4


def test_which_scalars_are_continuous():
    counts = np.random.default_rng(0).poisson(5e6, X.shape)
    moving = [X, X.round(2), np.repeat(X[:40], 50, 0), to_digits(1e8 * (9 + X), 6)]
    held = [0 * X, X > 0, counts, X * (X > -2), 0.3 * X.round()]
    assert columns.continuous(np.hstack(moving + held)).tolist() == [True] * 4 + [False] * 5
