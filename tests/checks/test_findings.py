"""What each finding says, and the details that decide whether it is made."""

import emcee
import numpy as np
import pytest

import mcdiag
import samplers
from benchmarks.timing import ar1
from samplers.targets import BloodPressure
from tests.checks.runs import notes, problems, with_stats


@pytest.fixture
def x():
    return ar1(4, 1000, 4, 0.3)


def only(source, **options):
    audit = mcdiag.audit(source, **options)
    assert len(problems(audit)) == 1, problems(audit)
    return audit.findings[0]


def test_non_finite_says_where_and_the_rest_is_audited(x):
    x[2, 17, 1], x[0, :, 3] = np.nan, x[0, :, 3] + 1
    audit = mcdiag.audit(x)
    assert problems(audit) == ["non-finite", "not-mixed"]
    found = audit.findings[0]
    assert (found.scalars, found.chains, found.evidence["first_draw"]) == (("x[1]",), (2,), 17)


@pytest.mark.parametrize("value", [3.0, np.nan])
def test_a_posterior_without_any_statistic_is_no_pass(value):
    assert mcdiag.audit(np.full((4, 1000, 2), value)).verdict == "fail"


def test_constants_copies_and_rounding_noise_are_only_noted(x):
    one = np.sin(x[..., 0]) ** 2 + np.cos(x[..., 0]) ** 2
    audit = mcdiag.audit({"x": x, "copy": 2 * x, "sum": x.sum(axis=2), "zero": 0 * one, "one": one})
    assert audit.verdict == "pass"
    assert [(found.code, found.scalars) for found in audit.findings] == [
        ("constant", ("zero", "one"))
    ]


def test_duplicates_count_the_ess_once(x):
    x[3] = x[1]
    found = only(x)
    assert found.chains == (1, 3)
    assert found.evidence["ess_counted_once"] == mcdiag.ess_bulk(x[:3]).min()


def test_one_seed_from_different_starts_is_found(x):
    x[0] = x[2] + 2 * 0.999 ** np.arange(1000)[:, None]
    assert "duplicate-chains" in problems(mcdiag.audit(x))


def test_stuck_says_from_when_to_when(x):
    x[2, 400:480] = x[2, 400]
    assert only(x, burn_in=100).evidence["stretches"] == [{"chain": 2, "start": 400, "length": 80}]


def test_generated_quantities_do_not_hide_a_frozen_sampler(x):
    x[..., :2] = 0.3
    assert only(with_stats(x, lp=np.full((4, 1000), -3.2))).code == "stuck"
    assert mcdiag.audit(with_stats(x, lp=np.zeros((4, 1000)))).verdict == "pass"


def test_a_search_that_finds_nothing_is_not_headed_as_a_miss(x):
    (note,) = mcdiag.audit(x[..., 0], lambda theta: -(theta[0] ** 2) / 2).findings
    assert (note.code, note.title) == ("missed-mode", "The search found no other mode")


def test_rounded_is_not_stuck(x):
    x[..., 0] = (1234.567 + 0.002 * ar1(4, 1000, 1, 0.99)[..., 0]).round(2)
    assert (only(x).code, only(x).scalars) == ("rounded", ("x[0]",))


def test_label_switching_gives_the_symmetry_and_the_rhat_without_it(x):
    x += [-10, 10, 3, 50]
    x[1] = x[1][:, [1, 0, 2, 3]]
    found = only(x)
    assert (found.code, found.chains) == ("label-switching", (1,))
    assert "x[0] and x[1] are swapped" in found.message
    assert found.evidence["rhat_undone"] < 1.01


def test_modes_with_different_lp_are_no_relabelling(x):
    lp = -0.5 * np.sum(x**2, axis=2) - np.c_[[0, 20, 0, 0]]
    x += [-10, 10, 3, 50]
    x[1] = x[1][:, [1, 0, 2, 3]]
    assert only(with_stats(x, lp=lp)).code == "trapped"


@pytest.mark.parametrize("sign", [1, -1])
def test_the_sign_of_lp_is_verified_before_it_ranks_modes(x, sign):
    lp = -0.5 * np.sum(x**2, axis=2) - np.c_[[0, 0, 0, 30]]
    x[3] += 20
    main, minor = only(with_stats(x, lp=sign * lp)).evidence["modes"]
    assert main["lp"] - minor["lp"] == pytest.approx(30, abs=0.5)


@pytest.mark.parametrize("sign", [1, -1])
def test_the_sign_of_lp_is_verified_in_chains_that_hop_between_unlike_modes(x, sign):
    narrow = np.random.default_rng(1).random((4, 1000)) < 0.2
    lp = -0.5 * np.sum(x**2, axis=2) + np.log(np.where(narrow, 0.2 / 0.1**4, 0.8))
    x[narrow] = 20 + 0.1 * x[narrow]
    main, minor = mcdiag.audit(with_stats(x, lp=sign * lp)).findings[0].evidence["modes"]
    assert minor["lp"] - main["lp"] == pytest.approx(np.log(2500), abs=0.3)


def test_a_tail_that_begins_on_a_spike_is_not_heavy():
    rng = np.random.default_rng(0)
    x = rng.standard_normal((4, 1000, 600)) * (rng.random((4, 1000, 600)) < 0.075)
    assert mcdiag.audit(x).findings == ()


def test_a_rounded_simplex_has_one_mode(x):
    shares = np.exp(x / 3) / np.exp(x / 3).sum(axis=2, keepdims=True)
    assert mcdiag.audit(shares.round(4)).findings == ()


def test_drift_names_the_identified_combination(x):
    walk = np.random.default_rng(0).standard_normal((4, 1000)).cumsum(axis=1)
    x[..., :2] += walk[..., None] * [3, -6]
    found = only(x)
    assert (found.code, found.evidence["identified"]) == ("drift", "x[0] + 0.5 x[1]")
    assert "More draws will not help" in found.advice


def test_periodic_gives_the_period(x):
    x[..., 1] += 2 * np.sin(2 * np.pi * np.arange(1000) / 7)
    assert (only(x).code, only(x).evidence["period"]) == ("periodic", 7)


@pytest.mark.parametrize(("step", "cause"), [(0.3, "too small"), (50, "too large")])
def test_slow_mixing_reads_the_acceptance_rate(step, cause):
    run = samplers.sample(samplers.Metropolis(BloodPressure(), step), draws=2000, seed=0)
    assert cause in only(run).message


def test_many_affected_scalars_are_one_finding():
    x = ar1(4, 300, 520, 0.2)
    x[1, :, 20:] *= 4
    found = only(x)
    assert (found.code, found.chains, found.evidence["scalars_affected"]) == (
        "not-mixed",
        (1,),
        500,
    )
    assert len(found.scalars) == 10


def test_lp_is_checked_and_the_step_size_is_not(x):
    offset = ar1(4, 1000, 1, seed=1)[..., 0] + np.c_[[0, 0, 0, 1]]
    assert only(with_stats(x, lp=offset)).scalars == ("lp",)
    assert mcdiag.audit(with_stats(x, step_size=offset)).verdict == "pass"


def test_divergences_name_the_region_they_favour(x):
    found = only(with_stats(x, diverging=x[..., 2] < -2.3))
    assert (found.code, found.scalars) == ("divergences", ("x[2]",))
    assert "low values of x[2]" in found.message


@pytest.mark.parametrize(
    ("stats", "attrs", "flagged"),
    [
        (lambda hit: {"tree_depth": 5 + hit}, {"max_tree_depth": 6}, True),
        (lambda hit: {"tree_depth": 9 + hit}, {"max_tree_depth": 12}, False),
        (lambda hit: {"reached_max_treedepth": hit}, None, True),
        (lambda hit: {"reached_max_tree_depth": hit}, None, True),
        (lambda hit: {"tree_depth": 9 + hit, "reached_max_treedepth": hit & False}, None, False),
        (lambda hit: {"tree_depth": 9 + hit}, None, True),
        (lambda hit: {"tree_depth": 12 - hit}, None, True),
        (lambda hit: {"tree_depth": 4 + hit}, None, False),
    ],
)
def test_tree_depth_from_each_source(x, stats, attrs, flagged):
    audit = mcdiag.audit(with_stats(x, attrs, **stats(x[..., 0] > 1.5)))
    assert problems(audit) == ["tree-depth"] * flagged


def test_low_bfmi_names_the_chain(x):
    energy = np.concatenate([ar1(3, 1000, 1, 0.5), ar1(1, 1000, 1, 0.95)])[..., 0]
    found = only(with_stats(x, energy=energy))
    assert (found.code, found.chains) == ("low-bfmi", (3,))


def test_a_far_shorter_chain_is_set_aside_and_shortens_no_other(x):
    audit = mcdiag.audit({"x": [x[0], x[1, :40], x[2], x[3]]})
    assert (problems(audit), audit.findings[0].chains) == (["unequal-chains"], (1,))
    assert audit.summary.equals(mcdiag.summary(x[[0, 2, 3]]))


def test_slightly_unequal_and_single_chains_are_notes(x):
    assert notes(mcdiag.audit({"x": [x[0], x[1, :900], x[2]]})) == ["unequal-chains"]
    assert notes(mcdiag.audit(x.reshape(1, 4000, 4))) == ["single-chain"]


def test_walkers_are_judged_by_their_autocorrelation_time():
    sampler = emcee.EnsembleSampler(16, 2, lambda x: -0.5 * np.sum(x**2, axis=1), vectorize=True)
    start = np.random.default_rng(0).standard_normal((16, 2))
    sampler.run_mcmc(emcee.State(start, random_state=np.random.RandomState(0).get_state()), 3000)
    audit = mcdiag.audit(sampler)
    assert (audit.verdict, notes(audit)) == ("pass", ["ensemble"])
    assert "where 50 are needed" in only(sampler, burn_in=2200).message
