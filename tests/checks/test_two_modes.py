"""The showcase: how the first finding changes with the two-mode mixture's mu and rho."""

import itertools

import numpy as np
import pytest

import mcdiag
import samplers
from benchmarks.verdicts import first_code
from samplers.targets import TwoModeMixture


def gibbs(mu, rho, draws=1000, seed=0):
    start = mu * np.c_[[1, 1, -1, -1]] * np.ones(2)
    kernel = samplers.Gibbs(TwoModeMixture(mu, rho))
    return samplers.sample(kernel, start=start, draws=draws, warmup=50, seed=seed)


def stages(codes):
    return [code for code, _ in itertools.groupby(codes)]


@pytest.mark.parametrize("rho", [0, 0.3])
def test_a_growing_mu_goes_from_rare_switching_to_trapped(rho):
    codes = [first_code(gibbs(mu, rho)) for mu in (0, 0.5, 1, 2, 2.4, 2.8, 5, 10)]
    assert stages(codes) == ["pass", "rare-switching", "trapped"]


@pytest.mark.parametrize("sign", [1, -1])
def test_a_growing_rho_goes_to_slow_mixing_and_names_the_pair(sign):
    audits = [mcdiag.audit(gibbs(0, sign * rho)) for rho in (0, 0.6, 0.95, 0.98)]
    assert [audit.verdict == "pass" for audit in audits] == [True, True, False, False]
    for audit in audits[2:]:
        assert audit.findings[0].code == "slow-mixing"
        assert "x[0] and x[1] correlate at" in audit.findings[0].message
        assert np.sign(audit.findings[0].evidence["correlation"]) == sign


def test_trapped_says_who_is_where_and_that_draws_will_not_help():
    (found,) = mcdiag.audit(gibbs(6, 0.3)).findings
    modes = sorted(found.evidence["modes"], key=lambda mode: mode["chains"])
    assert [mode["chains"] for mode in modes] == [[0, 1], [2, 3]]
    assert [mode["centre"]["x[0]"] for mode in modes] == pytest.approx([6, -6], abs=0.2)
    assert [mode["mass"] for mode in modes] == pytest.approx([0.5, 0.5], abs=0.05)
    assert found.evidence["mirror_image"]
    assert "More draws will not help" in found.advice


def test_overlapping_tails_are_no_crossings():
    x = gibbs(0, 0)["posterior"]["x"].values + np.c_[[0, 0, 3.5, 3.5]][..., None] + [1, 5]
    assert first_code(x) == "trapped"


def test_the_draws_that_rare_switching_asks_for_are_enough():
    needed = mcdiag.audit(gibbs(2.1, 0)).findings[0].evidence["draws_needed"]
    audit = mcdiag.audit(gibbs(2.1, 0, needed, seed=1))
    assert audit.verdict == "pass"
    assert [found.code for found in audit.findings] == ["multimodal"]


def test_tempering_passes_where_gibbs_fails():
    assert first_code(gibbs(5, 0.3, 4000)) == "trapped"
    kernel = samplers.ParallelTempering(TwoModeMixture(5, 0.3))
    assert first_code(samplers.sample(kernel, draws=4000, seed=0)) == "pass"
