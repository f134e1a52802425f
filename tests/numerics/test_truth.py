"""The statistics against what is known exactly, and under changes that must not matter."""

import numba
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import stats

import mcdiag
from benchmarks.timing import ar1

SCALARS = 400
UNITLESS = ["rhat", "ess_bulk", "ess_tail"]
SEEDED = settings(derandomize=True, deadline=None, max_examples=25, database=None)


def chains_for(phi):
    """Long enough for an ESS of 400, below which the estimators are known to be biased."""
    scalars = SCALARS if phi < 0.95 else SCALARS // 4
    return ar1(4, max(1000, int(100 * (1 + phi) / (1 - phi))), scalars, phi)


@pytest.mark.parametrize("phi", [-0.7, -0.3, 0, 0.5, 0.9, 0.99])
def test_ess_and_mcse_on_autoregressive_chains(phi):
    x = chains_for(phi)
    total, table = x[..., 0].size, mcdiag.summary(x, quantiles=[0.1, 0.5])
    exact = min(total * (1 - phi) / (1 + phi), total * np.log10(total))
    assert table["ess_bulk"].median() == pytest.approx(exact, rel=0.05)
    assert np.median(mcdiag.ess_mean(x)) == pytest.approx(exact, rel=0.05)

    errors = {
        "mean": table["mean"] / table["mcse_mean"],
        "sd": (table["sd"] - 1) / table["mcse_sd"],
    }
    for p in (0.1, 0.5):
        errors[p] = (table[f"q{100 * p:g}"] - stats.norm.ppf(p)) / mcdiag.mcse_quantile(x, p)
    chance = 3.5 * np.sqrt(0.954 * 0.046 / len(table))
    for name, z in errors.items():
        assert np.mean(np.abs(z) < 2) == pytest.approx(0.954, abs=chance), name


@pytest.mark.parametrize("shape", [0.2, 0.5, 1.0])
def test_khat_recovers_a_pareto_shape(shape):
    x = stats.genpareto(shape).rvs((4, 5000, 40), random_state=0)
    assert mcdiag.pareto_khat(x).mean() == pytest.approx(shape, abs=0.05)


def test_autocorrelation_and_bfmi_of_autoregressive_chains():
    x = ar1(4, 50_000, 1, 0.8)[..., 0]
    lags = np.arange(10)
    assert mcdiag.autocorrelation(x)[:, lags].mean(axis=0) == pytest.approx(0.8**lags, abs=0.02)
    assert mcdiag.bfmi(x) == pytest.approx(2 * (1 - 0.8), abs=0.02)


def test_nested_rhat_of_one_draw_a_chain():
    x = ar1(16 * 8, 1, 2000, 0)
    squared = mcdiag.rhat_nested(x, np.repeat(np.arange(16), 8)) ** 2
    assert squared.mean() == pytest.approx(1 + 1 / 8, abs=0.01)


@SEEDED
@given(st.integers(-290, 290), st.permutations(range(3)), st.integers(0, 999))
def test_units_and_chain_order_change_nothing(exponent, order, seed):
    # An odd total has one middle draw. With two, rounding decides whether they tie once folded.
    x, unit = ar1(3, 201, 3, 0.5, seed), 10.0**exponent
    before, after = mcdiag.summary(x), mcdiag.summary(x[order] * unit)
    for name, column in before.items():
        assert after[name].to_numpy() == pytest.approx(
            column.to_numpy() * (1 if name in UNITLESS else unit), rel=1e-9, abs=0
        )
    assert mcdiag.pareto_khat(x * unit) == pytest.approx(mcdiag.pareto_khat(x), abs=1e-9)


@pytest.mark.parametrize(
    "change",
    [lambda x: x + 1e9, lambda x: x * 3e307, lambda x: x * 1e-305, lambda x: np.float32(x * 6e37)],
)
def test_extreme_scales(change):
    x = ar1(4, 500, 3)
    for name in [*UNITLESS, "rhat_basic", "ess_mean", "ess_sd"]:
        statistic = getattr(mcdiag, name)
        assert statistic(change(x)) == pytest.approx(statistic(x), rel=1e-4), name
    assert np.isfinite(mcdiag.summary(change(x)).to_numpy()).all()


def test_thread_count_changes_nothing(monkeypatch):
    x, tables = ar1(4, 200, 900), []
    for threads in (1, 5):
        monkeypatch.setattr(numba.config, "NUMBA_NUM_THREADS", threads)
        tables.append(mcdiag.summary(x))
    assert tables[0].equals(tables[1])
