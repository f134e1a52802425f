import numpy as np
import pytest
from scipy import stats

from mcdiag.checks import wrong_target
from mcdiag.density.stationarity import departures
from mcdiag.density.target import target_of
from tests.density.runs import buggy, parts
from tests.density.runs.parts import Run, each


def finding(run):
    (found,) = wrong_target.check(run.evidence())
    return found


@each(buggy.BUGGY)
def test_a_sampler_bug_fails(make):
    assert finding(parts.made(make)).severity == "fail"


def test_the_scalar_and_the_direction_are_named():
    found = finding(parts.made(buggy.lost_jacobian))
    assert found.scalars == ("x[0]",)
    assert "x[0] is too low" in found.message
    assert "too spread out" in finding(parts.made(buggy.unadjusted_langevin)).message


@pytest.mark.parametrize(
    ("shift", "stretch", "aspect", "size"),
    [([0.3, 0, 0], 1, "centre", 0.3), (0, [0.8, 1, 1], "spread", -0.2), (0, 1.1, "spread", 0.1)],
)
def test_the_size_is_estimated(shift, stretch, aspect, size):
    x = shift + parts.normals(np.random.default_rng(0), 3) * stretch
    first = finding(Run(x, parts.standard)).evidence["departures"][0]
    assert (first["aspect"], first["size"]) == (aspect, pytest.approx(size, rel=0.35))


def test_the_p_value_is_not_too_small_on_healthy_runs():
    p = []
    for seed in range(40):
        run = Run(parts.normals(np.random.default_rng(seed), 2, 0.7, draws=500), parts.standard)
        p.append(departures(target_of(run.evidence(max_evaluations=15_000)), 40)[0].p)
    assert (np.array(p) < 0.1).sum() <= stats.binom.ppf(0.999, len(p), 0.1)


def test_a_few_draws_outside_the_support_are_a_finding():
    x = np.abs(parts.normals(np.random.default_rng(0), 2))
    x[0, :30, 1] *= -1
    run = Run(x, lambda x: np.where(x[..., 1] > 0, parts.standard(x), -np.inf))
    assert finding(run).evidence == {"impossible": 30, "tried": 4000}


def test_coarse_rounding_is_a_skip():
    root = np.array([[1], [1], [0.02]]) * parts.rotation(np.random.default_rng(0), 3)
    x = (parts.normals(np.random.default_rng(0), 3) @ root).round(2)
    assert "more digits" in finding(Run(x, parts.mixture([1], [0], [root]))).needs
