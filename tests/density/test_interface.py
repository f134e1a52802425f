import math

import numpy as np
import pytest

import mcdiag
from tests.density.runs import missed, parts

CODES = {"missed-mode", "mode-weights", "wrong-target", "lp-mismatch"}
Z = parts.normals(np.random.default_rng(0), 3)
DRAWS = {"mu": Z[..., 0], "noise": Z[..., 2], "sigma": np.exp(Z[..., 1] / 4)}


def density(theta):
    """Raises where sigma is not positive, and overflows far out."""
    sigma, mu = theta
    return -math.log(math.exp(mu**2 / 2)) - 8 * math.log(sigma) ** 2 - math.log(sigma)


def test_without_a_density_the_checks_are_skipped():
    assert {skip.code for skip in mcdiag.audit(DRAWS).skipped} >= CODES


def test_density_vars_sets_the_order_and_exceptions_outside_the_support_are_harmless():
    audit = mcdiag.audit(DRAWS, density, density_vars=["sigma", "mu"])
    assert audit.verdict == "pass"
    assert audit.findings[0].evidence["labels"] == ["sigma", "mu"]
    assert "wrong-target" not in {skip.code for skip in audit.skipped}


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (density, "ValueError: math domain error"),
        (lambda theta: np.nan, "NaN"),
        (lambda theta: -(theta**2), "one number"),
        (lambda theta: None, "NaN"),
    ],
)
def test_failing_on_the_draws_is_an_error_with_the_order(function, cause):
    with pytest.raises(mcdiag.InputError, match=f"{cause}.*order: mu=.* and sigma="):
        mcdiag.audit(DRAWS, function, density_vars=["mu", "sigma"])


def test_an_unknown_variable_is_an_error():
    with pytest.raises(mcdiag.InputError, match=r"'tau'.*mu, noise and sigma"):
        mcdiag.audit(DRAWS, density, density_vars=["mu", "tau"])


@pytest.mark.parametrize("budget", [1, 600, 3000, 20_000])
@pytest.mark.parametrize("raises", [False, True])
def test_max_evaluations_is_never_exceeded(budget, raises):
    run, points = parts.made(missed.third_mode), []

    def counting(x):
        points.append(len(x))
        if raises and np.abs(x).max() > 500:
            raise OverflowError
        return run.density(x)

    audit = mcdiag.audit(run.tree(), counting, vectorized=True, max_evaluations=budget)
    assert sum(points) <= budget
    assert "missed-mode" in {outcome.code for outcome in (*audit.findings, *audit.skipped)}


def test_a_vectorised_function_gets_batches_and_gives_the_same_audit():
    run, points = parts.made(missed.two_mode_mixture), []

    def spoiling(x):
        points.append(len(x))
        values = run.density(x)
        x[:] = 0
        return values

    batched = mcdiag.audit(run.tree(), spoiling, vectorized=True, max_evaluations=10_000)
    assert len(points) < sum(points) / 10
    single = mcdiag.audit(run.tree(), run.density, max_evaluations=10_000)
    assert single.findings[0].message == batched.findings[0].message


def test_a_nan_draw_leaves_the_rest_to_be_checked():
    run = parts.made(missed.two_mode_mixture)
    run.draws[1, 500, 0] = np.nan
    audit = mcdiag.audit(run.tree(), run.density, vectorized=True)
    assert [found.code for found in audit.findings][:2] == ["non-finite", "missed-mode"]


@pytest.mark.parametrize(
    ("draws", "needs"),
    [((Z > 0) * 1.0, "continuous scalar"), (Z[:1, :20], "distinct draws")],
)
def test_what_cannot_be_moved_is_skipped(draws, needs):
    skipped = {skip.code: skip.needs for skip in mcdiag.audit(draws, parts.standard).skipped}
    assert needs in skipped["missed-mode"]
