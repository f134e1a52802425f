"""What goes into the public statistics and what comes out, and their agreement with ArviZ."""

import arviz
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import mcdiag
from benchmarks.timing import ar1, as_tree

X = ar1(4, 200, 6).reshape(4, 200, 2, 3)
LABELLED = xr.DataArray(
    X, dims=("chain", "draw", "row", "school"), coords={"school": ["A", "B", "C"]}, name="theta"
)
ARVIZ_1 = not arviz.__version__.startswith("0.")


def test_arrays_give_arrays():
    assert isinstance(mcdiag.rhat(X[..., 0, 0]), float)
    assert mcdiag.rhat(X).shape == (2, 3)
    assert mcdiag.rhat(X)[1, 2] == mcdiag.rhat(X[..., 1, 2]) == mcdiag.rhat(X[..., 1, 2].tolist())
    assert mcdiag.ess_bulk(X[0, :, 0, 0]) == mcdiag.ess_bulk(X[:1, :, 0, 0])
    assert mcdiag.autocorrelation(X).shape == X.shape
    assert mcdiag.autocorrelation(X[0, :, 0, 0]).shape == (200,)


@pytest.mark.parametrize("name", ["rhat", "mcse_sd", "autocorrelation", "bfmi"])
def test_a_small_array_gives_what_its_labelled_form_does(name):
    statistic = getattr(mcdiag, name)
    assert np.array_equal(statistic(X), statistic(LABELLED).values)


def test_labels_are_kept_in_any_dimension_order():
    result = mcdiag.ess_tail(LABELLED.transpose("school", "draw", "row", "chain"))
    assert result.name == "theta"
    assert result.sel(school="C", row=1) == mcdiag.ess_tail(X[..., 1, 2])
    both = mcdiag.rhat(
        xr.Dataset({"theta": LABELLED, "mu": LABELLED[..., 0, 0].drop_vars("school")})
    )
    assert both["mu"].item() == both["theta"].sel(school="A", row=0).item()
    assert mcdiag.autocorrelation({"theta": X})["theta"].dims[:2] == ("chain", "lag")


def test_summary_rows_and_columns():
    table = mcdiag.summary(LABELLED)
    assert table.index.tolist()[:4] == ["theta[0,A]", "theta[0,B]", "theta[0,C]", "theta[1,A]"]
    assert " ".join(table) == "mean sd q2.5 q50 q97.5 mcse_mean mcse_sd ess_bulk ess_tail rhat"
    assert table["q2.5"].to_numpy() == pytest.approx(np.quantile(X, 0.025, axis=(0, 1)).ravel())
    assert table["sd"].to_numpy() == pytest.approx(X.std(axis=(0, 1), ddof=1).ravel())
    for name in table.columns[5:]:
        assert table[name].tolist() == getattr(mcdiag, name)(X).ravel().tolist()
    assert list(mcdiag.summary(X, quantiles=(0.055, 0.9)))[2:4] == ["q5.5", "q90"]


@pytest.mark.parametrize(
    ("index", "labels"),
    [
        (["a", "a", "b"], ["a", "a (2)", "b"]),
        (np.float32([0.1, 0.2, 1]), ["0.1", "0.2", "1.0"]),
        (pd.date_range("2020", periods=3, unit="ns"), [f"2020-01-0{day}" for day in "123"]),
    ],
)
def test_every_scalar_gets_its_own_readable_label(index, labels):
    table = mcdiag.summary(LABELLED.isel(row=0).assign_coords(school=index))
    assert table.index.tolist() == [f"theta[{label}]" for label in labels]


@pytest.mark.parametrize("dtype", ["f2", "f4", ">f8", "g", "i1", "u8", "?"])
def test_any_real_dtype_and_the_input_untouched(dtype):
    x = np.abs(3 * X).round().astype(dtype)
    before = x.copy()
    x.flags.writeable = False
    pd.testing.assert_frame_equal(mcdiag.summary(x), mcdiag.summary(x.astype(float)))
    assert np.array_equal(x, before)


def test_burn_in_is_a_count_or_a_fraction():
    expected = mcdiag.summary(X[:, 58:])
    assert mcdiag.summary(X, burn_in=58).equals(expected)
    assert mcdiag.summary(X, burn_in=0.29).equals(expected)


def test_unequal_chains_use_their_last_draws_and_say_so():
    x = X[..., 0, 0]
    with pytest.warns(mcdiag.InputWarning, match="last 150 draws"):
        table = mcdiag.summary({"x": [x[0], x[1, :150]]})
    assert table["rhat"].item() == mcdiag.rhat(np.array([x[0, 50:], x[1, :150]]))
    assert "leaves out 50 draws" in table.attrs["notices"][0]


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: mcdiag.summary(X, burn_in=200), "leaves none"),
        (lambda: mcdiag.summary(X, burn_in=-1), "count or a fraction"),
        (lambda: mcdiag.summary(X, burn_in=2.5), "neither"),
        (lambda: mcdiag.summary(X, burn_in=1.0), "neither"),
        (lambda: mcdiag.summary(X, burn_in=np.inf), "neither"),
        (lambda: mcdiag.summary(X, quantiles=[95]), "from 0 to 1"),
        (lambda: mcdiag.ess_quantile(X, np.nan), "from 0 to 1"),
        (lambda: mcdiag.rhat_nested(X, [0, 1, 1, 1]), "equal groups"),
        (lambda: mcdiag.rhat_nested(X, [0, 1]), "2 labels for 4 chains"),
        (lambda: mcdiag.bfmi({"x": X}), "no `energy`"),
    ],
)
def test_bad_arguments_name_their_cause(call, cause):
    with pytest.raises(mcdiag.InputError, match=cause):
        call()


def test_bfmi_reads_the_samplers_energy():
    run, energy = as_tree(X[..., 0]), X[..., 1, 1]
    run["sample_stats"] = xr.Dataset({"energy": (("chain", "draw"), energy)})
    assert mcdiag.bfmi(run).values.tolist() == mcdiag.bfmi(energy).tolist()


@pytest.mark.parametrize("phi", [-0.4, 0.5, 0.95])
def test_agreement_with_arviz(phi):
    x = np.exp(ar1(4, 400, 3, phi))
    data = as_tree(x)["posterior"].to_dataset()
    pairs = [
        (mcdiag.rhat(x), arviz.rhat(data)),
        (mcdiag.ess_bulk(x), arviz.ess(data)),
        (mcdiag.ess_tail(x), arviz.ess(data, method="tail", prob=(0.05, 0.95))),
        (mcdiag.mcse_mean(x), arviz.mcse(data)),
        (mcdiag.mcse_quantile(x, 0.3), arviz.mcse(data, method="quantile", prob=0.3)),
    ]
    for ours, theirs in pairs:
        assert ours == pytest.approx(theirs["x"].values, rel=1e-8)


@pytest.mark.skipif(not ARVIZ_1, reason="ArviZ 0.x has no pareto_khat")
@pytest.mark.parametrize(("draws", "phi"), [(1000, 0.0), (1000, 0.9), (50, 0.3), (333, 0.99)])
def test_khat_autocorrelation_and_bfmi_agree_with_arviz(draws, phi):
    from arviz_stats.base import array_stats

    x = np.sinh(2 * ar1(4, draws, 1, phi)[..., 0])
    assert mcdiag.pareto_khat(x) == pytest.approx(array_stats.pareto_khat(x), rel=1e-8)
    assert mcdiag.autocorrelation(x) == pytest.approx(array_stats.autocorr(x), abs=1e-10)
    assert mcdiag.bfmi(x) == pytest.approx(array_stats.bfmi(x), rel=1e-10)
