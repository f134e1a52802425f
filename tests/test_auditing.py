import dataclasses
import json
import pickle

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import mcdiag
from benchmarks.timing import ar1
from tests.checks.runs import notes, problems, with_stats

HEALTHY = ar1(4, 1000, 3)
SHIFTED = HEALTHY + np.c_[[0, 0, 0, 0.8]][..., None]


def test_a_pass_claims_no_convergence_and_lists_what_was_skipped():
    audit = mcdiag.audit(HEALTHY)
    assert (audit.verdict, audit.findings) == ("pass", ())
    assert "No problem found" in repr(audit)
    assert "converged" not in repr(audit)
    assert {"divergences", "missed-mode", "wrong-target"} <= {skip.code for skip in audit.skipped}
    assert audit.summary.equals(mcdiag.summary(HEALTHY))


def test_fixed_rules():
    table = mcdiag.summary(HEALTHY)
    rhat, ess = table["rhat"].max(), table[["ess_bulk", "ess_tail"]].min(axis=None)
    assert problems(mcdiag.audit(HEALTHY, rhat_max=rhat - 1e-6)) == ["not-mixed"]
    assert problems(mcdiag.audit(HEALTHY, ess_min=ess + 1)) == ["too-short"]
    assert mcdiag.audit(HEALTHY, rhat_max=rhat, ess_min=ess).verdict == "pass"
    assert mcdiag.audit(ar1(4, 1000, 3, 0.9), ess_min=100).verdict == "pass"


def test_an_ignored_code_is_listed_as_skipped():
    audit = mcdiag.audit(ar1(4, 1000, 3, 0.9), ignore="slow-mixing")
    assert audit.verdict == "pass"
    assert "slow-mixing" in [skip.code for skip in audit.skipped]


def test_ignoring_a_cause_brings_out_its_symptoms():
    trapped = HEALTHY + np.c_[[0, 0, 0, 20]][..., None]
    assert problems(mcdiag.audit(trapped, ignore=["trapped"])) == ["not-mixed"]


@pytest.mark.parametrize(
    "options", [{"ignore": ["typo"]}, {"rhat_max": 0.5}, {"ess_min": -1}, {"burn_in": "all"}]
)
def test_bad_settings(options):
    with pytest.raises(mcdiag.InputError, match=next(iter(options))):
        mcdiag.audit(HEALTHY, **options)


def test_a_second_audit_after_the_burn_in_spends_no_evaluations_twice():
    x = HEALTHY + np.c_[[0, 0, 20, 20]][..., None] + 300 * 0.8 ** np.arange(1000)[:, None]
    evaluated = []

    def log_density(points):
        evaluated.append(len(points))
        return np.logaddexp(-np.sum(points**2, 1) / 2, -np.sum((points - 20) ** 2, 1) / 2)

    audit = mcdiag.audit(x, log_density, vectorized=True, max_evaluations=10_000)
    assert problems(audit) == ["burn-in", "trapped"]
    assert sum(evaluated) <= 10_000


def test_findings_are_frozen_data():
    found = mcdiag.audit(SHIFTED).findings[0]
    assert pickle.loads(pickle.dumps(found)) == found
    assert dataclasses.asdict(found)["evidence"] == json.loads(json.dumps(found.evidence))
    with pytest.raises(dataclasses.FrozenInstanceError):
        found.code = "other"
    with pytest.raises(TypeError):
        found.evidence["rhat"] = 1


def test_the_same_input_gives_the_same_valid_json():
    x = np.dstack([SHIFTED, np.zeros((4, 1000)), np.c_[[0, 1, 1, 1]] * np.ones(1000)])
    data = mcdiag.audit(x).to_dict()
    assert data == mcdiag.audit(x).to_dict() == json.loads(json.dumps(data, allow_nan=False))
    assert data["schema_version"] == 1
    assert [data["summary"][f"x[{i}]"]["rhat"] for i in (3, 4)] == [None, "Infinity"]


@pytest.mark.parametrize("unit", [1e-200, 1e200])
@pytest.mark.parametrize("shift", [0, 0.8, 20])
def test_units_change_no_finding(unit, shift):
    x = HEALTHY + np.c_[[0, 0, 0, shift]][..., None]
    plain, scaled = mcdiag.audit(x), mcdiag.audit(x * unit)
    assert (problems(scaled), notes(scaled)) == (problems(plain), notes(plain))


DAMAGE = [
    lambda x: x.round(),
    lambda x: x > 1,
    lambda x: x.cumsum(axis=1),
    lambda x: np.exp(np.minimum(40 * x, 600)),
    lambda x: x * 1e-250,
    lambda x: np.where(x > 2.5, np.nan, x),
    lambda x: np.where(x < -2.5, np.inf, x),
    lambda x: x[:, :1] + 0 * x,
    lambda x: x[:1] + 0 * x,
    lambda x: x[..., :1] + 0 * x,
    lambda x: np.sort(x, axis=1),
    lambda x: x + 30 * np.sign(x[:, :1]),
    lambda x: x + 30 * (x > 1),
    lambda x: x + 99 * 0.8 ** np.arange(x.shape[1])[:, None],
    lambda x: np.repeat(x, 30, axis=1)[:, : x.shape[1]],
]


@settings(derandomize=True, deadline=None, max_examples=250, database=None)
@given(
    st.sampled_from([1, 2, 3, 8, 40]),
    st.sampled_from([1, 3, 12, 13, 17, 25, 60, 151, 400]),
    st.integers(1, 4),
    st.lists(st.tuples(st.sampled_from(DAMAGE), st.integers(0, 3)), max_size=3),
    st.integers(0, 999),
)
def test_any_run_gets_a_verdict(chains, draws, scalars, damages, seed):
    x = ar1(chains, draws, scalars + 2, 0.4, seed)
    with np.errstate(all="ignore"):
        for damage, first in damages:
            x[..., first:] = damage(x[..., first:])
    stats = {"lp": x[..., -1], "energy": x[..., -2], "diverging": x[..., 0] > 2}
    audit = mcdiag.audit(with_stats(x[..., :-2], **stats) if seed % 2 else x)
    json.dumps(audit.to_dict(), allow_nan=False)
    assert audit.verdict.upper() in repr(audit)
    assert audit.verdict != "pass" or np.isfinite(x[..., :scalars]).all()
