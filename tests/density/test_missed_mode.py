import json

import numpy as np
import pytest

import mcdiag
import samplers
from mcdiag.checks import missed_mode
from samplers.targets import TwoModeMixture
from tests.density.runs import healthy, missed, parts
from tests.density.runs.parts import Run, each


def search(run, **settings):
    (outcome,) = missed_mode.check(run.evidence(**settings))
    return outcome


@each(missed.MISSED)
def test_the_mode_is_found_and_weighed(make):
    run = parts.made(make)
    found = search(run)
    assert found.severity == ("warn" if run.share < 0.05 else "fail")
    assert found.evidence["modes"][0]["share"] == pytest.approx(run.share, abs=0.05, rel=0)


@each(healthy.PARTIAL)
def test_more_of_the_same_mode_is_no_new_mode(make):
    assert search(parts.made(make)).evidence["modes"] == []


def test_a_light_mode_is_a_note_with_its_share():
    found = search(parts.made(healthy.light_mode))
    assert found.severity == "note"
    assert found.evidence["modes"][0]["share"] == pytest.approx(0.004, rel=0.15)


def test_finding_nothing_says_how_hard_it_looked():
    found = search(parts.made(healthy.gaussian))
    assert found.severity == "note"
    assert f"{found.evidence['evaluations']:,} evaluations" in found.message
    assert "no proof" in found.message


def test_the_location_is_right_and_the_result_reproducible():
    far = np.array([30.0, -8, 0])
    density = parts.mixture([0.5, 0.5], [0, far], [np.eye(3)] * 2)
    run = Run(parts.normals(np.random.default_rng(0), 3), density)
    found = search(run)
    assert found.evidence["modes"][0]["location"] == pytest.approx(far, abs=0.05)
    assert found.scalars == ("x[0]", "x[1]")
    assert json.dumps(dict(found.evidence)) == json.dumps(dict(search(run).evidence))


def test_components_are_exchanged_across_variables():
    centre = np.random.default_rng(0).uniform(1, 5, 19)
    image = centre[[0, 1, 5, 3, 4, 2, 6, 7, 8, 12, 10, 11, 9, 13, 14, 15, 16, 17, 18]]
    density = parts.mixture([0.5, 0.5], [centre, image], [0.01 * np.eye(19), 0.001 * np.eye(19)])
    x = centre + 0.01 * parts.normals(np.random.default_rng(1), 19)
    draws = {"mean": x[..., :6], "noise": x[..., 6], "scale": x[..., 7:13], "beta": x[..., 13:]}
    assert search(Run(draws, density)).evidence["modes"][0]["location"] == pytest.approx(
        image, abs=0.001
    )


def test_the_suggested_starts_put_chains_in_the_new_mode():
    target = TwoModeMixture(8, 0.3)
    kernel = samplers.Gibbs(target)
    first = samplers.sample(kernel, start=np.full((4, 2), 8.0), seed=0)
    audit = mcdiag.audit(first, log_density=target, vectorized=True)
    assert (audit.verdict, audit.findings[0].code) == ("fail", "missed-mode")
    second = samplers.sample(kernel, start=audit.findings[0].evidence["starts"], seed=1)
    assert mcdiag.summary(second)["mean"].to_numpy() == pytest.approx([-8, -8], abs=0.2)
