import numpy as np
import pytest
from scipy import stats

from mcdiag.checks import lp_mismatch
from tests.density.runs import parts

X = parts.following(stats.gamma(4), parts.normals(np.random.default_rng(0), 3))
DENSITY = parts.gammas(4)


def outcomes(lp, x=X):
    return list(lp_mismatch.check(parts.Run(x, DENSITY, lp).evidence()))


def test_a_constant_rounding_and_the_potential_energy_are_no_mismatch():
    assert outcomes(DENSITY(X) + 100) == []
    assert outcomes(parts.to_digits(DENSITY(X) - 1e5, 6), parts.to_digits(X, 3)) == []
    assert outcomes(-DENSITY(X)) == []


def test_a_jacobian_is_recognised():
    (found,) = outcomes(DENSITY(X) + np.log(X[..., 1]))
    assert (found.severity, found.scalars) == ("note", ("x[1]",))


def test_tempering_is_recognised():
    (found,) = outcomes(DENSITY(X) / 2)
    assert found.evidence["slope"] == pytest.approx(0.5)


def test_another_prior_is_a_mismatch():
    (found,) = outcomes(DENSITY(X) - X[..., 0] ** 2 / 200)
    assert (found.evidence["slope"], found.evidence["jacobians"]) == (None, [])
