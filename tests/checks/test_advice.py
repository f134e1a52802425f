"""Advice is tested by following it."""

import numpy as np
import pytest

import mcdiag
from benchmarks.timing import ar1
from tests.checks.runs import notes, problems, with_stats

RUNS = 20
STEPS = np.arange(1000)


def transient(seed, height, decay):
    x = ar1(4, 1000, 2, 0.3, seed)
    x[..., 0] += height * decay**STEPS
    return x


@pytest.mark.parametrize(("height", "decay"), [(200, 0.5), (30, 0.97), (3, 0.98)])
def test_the_suggested_burn_in_clears_the_finding_and_wastes_little(height, decay):
    needed = np.log(0.25 / height) / np.log(decay)  # until it is a quarter of an sd
    drops, cleared = [], 0
    for seed in range(RUNS):
        x = transient(seed, height, decay)
        audit = mcdiag.audit(x)
        drops.append(audit.findings[0].evidence["burn_in"])
        cleared += (
            problems(audit) == ["burn-in"] and mcdiag.audit(x, burn_in=drops[-1]).verdict == "pass"
        )
    assert cleared >= 0.9 * RUNS
    assert np.quantile(drops, 0.9) <= 2 * needed


def test_far_first_draws_of_many_chains_are_no_mode():
    x = ar1(200, 60, 2, 0.2)
    x[::2, 0] += 50
    assert problems(mcdiag.audit(x)) == ["burn-in"]


def test_auto_applies_the_burn_in_and_says_so():
    x = transient(0, 50, 0.9)
    audit = mcdiag.audit(x, burn_in="auto")
    assert (audit.verdict, notes(audit)) == ("pass", ["burn-in"])
    assert audit.summary.equals(mcdiag.summary(x, burn_in=audit.findings[0].evidence["burn_in"]))


def test_the_suggestion_counts_from_the_first_stored_draw():
    found = mcdiag.audit(transient(0, 100, 0.97), burn_in=40).findings[0]
    assert (
        mcdiag.audit(transient(0, 100, 0.97), burn_in=found.evidence["burn_in"]).verdict == "pass"
    )


def test_stationary_draws_lose_nothing():
    for seed in range(RUNS):
        assert mcdiag.audit(ar1(4, 1000, 3, 0.8, seed), burn_in="auto").evidence.trace.burn_in == 0


def test_warm_up_left_in_is_one_finding():
    tuning = np.tile(STEPS < 300, (4, 1))
    step_size = np.where(tuning, 1 + ar1(4, 1000, 1)[..., 0] ** 2, 0.5)
    run = with_stats(
        transient(0, 50, 0.9), step_size=step_size, diverging=tuning & (STEPS % 20 == 0)
    )
    (found,) = mcdiag.audit(run).findings
    assert (found.code, found.evidence["burn_in"]) == ("burn-in", 301)
    assert "divergences" in found.symptoms


def test_divergences_that_end_early_belong_to_the_burn_in():
    diverging = np.tile((STEPS <= 200) & (STEPS % 10 == 0), (4, 1))
    (found,) = mcdiag.audit(with_stats(transient(0, 50, 0.9), diverging=diverging)).findings
    assert (found.code, found.evidence["burn_in"]) == ("burn-in", 201)


def test_a_fault_that_outlasts_the_burn_in_follows_it():
    x = transient(0, 50, 0.9)
    x[..., 1] = ar1(4, 1000, 1, 0.95)[..., 0]
    audit = mcdiag.audit(x)
    assert problems(audit) == ["burn-in", "slow-mixing"]
    assert audit.findings[0].evidence["verdict_after"] != "pass"


@pytest.mark.parametrize(("draws", "phi"), [(1000, 0.9), (1000, 0.98), (50, 0.2)])
def test_the_suggested_draws_reach_the_ess(draws, phi):
    reached = 0
    for seed in range(RUNS):
        needed = mcdiag.audit(ar1(4, draws, 3, phi, seed)).findings[0].evidence["draws_needed"]
        table = mcdiag.summary(ar1(4, needed, 3, phi, seed + RUNS))
        reached += table[["ess_bulk", "ess_tail"]].min(axis=None) >= 400
    assert reached >= 0.9 * RUNS
