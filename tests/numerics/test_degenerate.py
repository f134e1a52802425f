"""Input on which statistics are undefined. A NumPy warning is an error throughout the tests."""

import numpy as np
import pytest

import mcdiag
from benchmarks.timing import ar1

ESS = ["ess_bulk", "ess_tail", "ess_mean", "ess_sd", "mcse_mean", "mcse_sd"]
X = ar1(4, 100, 1)[..., 0]


def everything(x):
    values = {
        name: getattr(mcdiag, name)(x) for name in [*ESS, "rhat", "rhat_basic", "pareto_khat"]
    }
    return values | {
        "ess_quantile": mcdiag.ess_quantile(x, 0.3),
        "mcse_quantile": mcdiag.mcse_quantile(x, 0.3),
    }


@pytest.mark.parametrize("value", [0.0, 0.1, -1e300, 5e-324])
def test_a_constant_has_estimates_and_no_diagnostics(value):
    x = np.full((4, 100), value)
    assert np.isnan(list(everything(x).values())).all()
    assert np.isnan(mcdiag.autocorrelation(x)).all()
    assert np.isnan(mcdiag.rhat_nested(x, [0, 0, 1, 1]))
    assert mcdiag.summary(x).iloc[0, :5].tolist() == [value, 0, value, value, value]


@pytest.mark.parametrize("value", [np.nan, np.inf, -np.inf])
def test_a_non_finite_draw_spoils_only_its_scalar(value):
    x = np.dstack([X, X])
    x[1, 50, 0] = value
    for name, (spoiled, other) in everything(x).items():
        assert np.isnan(spoiled)
        assert other == everything(X)[name]
    assert mcdiag.summary(x).iloc[0].isna().all()


@pytest.mark.parametrize("chains", [1, 4])
@pytest.mark.parametrize("draws", range(1, 14))
def test_short_chains(chains, draws):
    x = X[:chains, :draws]
    values = everything(x)
    assert np.isnan(values["rhat"]) == np.isnan(values["rhat_basic"]) == (draws < 4)
    assert all(np.isnan(values[name]) == (draws < 12) for name in ESS)
    assert mcdiag.summary(x)["q50"].item() == pytest.approx(np.median(x))
    assert mcdiag.autocorrelation(x).shape == x.shape
    assert mcdiag.bfmi(x).shape == (chains,)
    assert mcdiag.audit(x).verdict == "fail"


def test_chains_constant_at_different_values():
    x = np.c_[[0.1, 0.7, 0.3, 0.3]] * np.ones(100)
    assert mcdiag.rhat(x) == mcdiag.rhat_basic(x) == np.inf
    assert mcdiag.ess_bulk(x) < 10


def test_binary_draws_use_the_side_that_is_defined():
    balanced, rare = np.median(X) < X, X > 2.3
    assert mcdiag.rhat(balanced) == pytest.approx(mcdiag.rhat_basic(balanced))
    assert mcdiag.ess_tail(balanced) == pytest.approx(mcdiag.ess_quantile(balanced, 0.05))
    assert np.isnan(mcdiag.ess_quantile(~rare, 0.05))
    assert mcdiag.ess_tail(~rare) == mcdiag.ess_bulk(~rare)


def test_alternating_chains_reach_the_cap():
    x = np.tile([1.0, -1], (4, 50))
    assert mcdiag.ess_bulk(x) == pytest.approx(400 * np.log10(400))


def test_quantiles_at_the_ends():
    assert mcdiag.summary(X, quantiles=[0, 1])[["q0", "q100"]].iloc[0].tolist() == [
        X.min(),
        X.max(),
    ]
    assert np.isfinite([mcdiag.mcse_quantile(X, p) for p in (0, 1)]).all()
