import numpy as np
import pytest

from mcdiag.checks import mode_weights
from mcdiag.density.masses import mode_masses
from mcdiag.findings import Skipped
from tests.density.runs import parts, weighed
from tests.density.runs.parts import Run, each


def outcomes(run):
    return list(mode_weights.check(run.evidence()))


@each(weighed.WEIGHTED_RIGHTLY)
def test_right_weights_are_checked_and_quiet(make):
    assert outcomes(parts.made(make)) == []


@each(weighed.WEIGHTED_WRONGLY)
def test_wrong_weights_fail_from_the_lp_alone(make):
    (found,) = outcomes(parts.made(make))
    assert (found.severity, found.evidence["source"]) == ("fail", "lp")


@each(weighed.OTHER_LP)
def test_an_lp_of_other_scalars_is_skipped(make):
    (outcome,) = outcomes(parts.made(make))
    assert "the density of the stored scalars" in outcome.needs


@pytest.mark.parametrize("spread", [0.003, 0.05, 0.4])
def test_no_masses_are_quoted_where_lp_holds_a_jacobian(spread):
    run = weighed.unconstrained_scale(np.random.default_rng(0), spread)
    assert isinstance(mode_masses(run.evidence()), Skipped)


@pytest.mark.parametrize("source", ["log_density", "lp", "potential energy"])
def test_chains_split_evenly_between_unequal_modes(source):
    centres, roots = np.array([[-9.0, 4], [9, -4]]), np.array([np.eye(2), 0.3 * np.eye(2)])
    density = parts.mixture([0.99, 0.01], centres, roots)
    mode = [0, 0, 1, 1]
    x = centres[mode, None] + parts.normals(np.random.default_rng(0), 2) @ roots[mode]
    lp = density(x) * (1 if source == "lp" else -1)
    masses = mode_masses((Run(x, density) if source == "log_density" else Run(x, lp=lp)).evidence())
    assert masses.shares.min() == pytest.approx(0.01, abs=3 * masses.errors[0])
    assert masses.errors[0] < 0.002


def test_a_discrete_scalar_that_varies_in_one_mode_counts_in_its_mass():
    rng = np.random.default_rng(0)
    mode = rng.integers(2, size=(4, 1000))
    x = np.dstack(
        [parts.normals(rng, 1)[..., 0] + 20 * mode, mode * rng.integers(3, size=mode.shape)]
    )

    def density(x):
        first = np.where(x[..., 1] == 0, -0.5 * x[..., 0] ** 2, -np.inf)
        return np.logaddexp(first, -0.5 * (x[..., 0] - 20) ** 2)

    masses = mode_masses(Run(x, density).evidence())
    assert masses.shares.max() == pytest.approx(0.75, abs=0.04)
