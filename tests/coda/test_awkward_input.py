import numpy as np
import pandas as pd
import pytest
import xarray as xr

from mcdiag import InputError, InputWarning, gelman_rubin, geweke, heidelberger_welch, raftery_lewis
from mcdiag.coda import gelman
from mcdiag.coda.heidelberger import cramer_von_mises_p
from tests.coda.inputs import draws_of

MAIN_COLUMN = {
    geweke: "z",
    heidelberger_welch: "p_value",
    raftery_lewis: "total",
    gelman_rubin: "upper",
}
each_diagnostic = pytest.mark.parametrize("diagnostic", MAIN_COLUMN)


@pytest.fixture
def x():
    return draws_of("odd")["slow"].copy()


@each_diagnostic
@pytest.mark.parametrize(("unit", "origin"), [(1e-300, 0), (1e300, 0), (1, 1e8)])
def test_units_change_nothing(diagnostic, unit, origin):
    draws = np.stack([draws_of("odd")[name] for name in ("slow", "sticky")], axis=2)
    plain, moved = diagnostic(draws), diagnostic(draws * unit + origin)
    if diagnostic is heidelberger_welch:
        np.testing.assert_allclose(moved["mean"], plain["mean"] * unit + origin)
        np.testing.assert_allclose(moved["halfwidth"], plain["halfwidth"] * unit, rtol=1e-5)
    columns = plain.columns.difference(["mean", "halfwidth", "precise"])
    pd.testing.assert_frame_equal(moved[columns], plain[columns], rtol=1e-5)


@each_diagnostic
@pytest.mark.parametrize("fault", ["constant", "zero", np.nan, np.inf, -np.inf])
def test_an_undefined_scalar_is_nan_and_leaves_the_others_alone(diagnostic, fault, x):
    bad = x.copy()
    if isinstance(fault, str):
        bad[:] = 0.1 if fault == "constant" else 0
    else:
        bad[:, 3000] = fault
    table, column = diagnostic({"x": x, "bad": bad}), MAIN_COLUMN[diagnostic]
    assert table.loc[["bad"], column].isna().all()
    assert not table.loc[["bad"]].select_dtypes(bool).to_numpy().any()
    np.testing.assert_allclose(table.loc[["x"], column], diagnostic(x)[column])


@each_diagnostic
def test_var_names_and_burn_in_choose_the_draws(diagnostic, x):
    chosen = diagnostic({"x": x, "y": -x}, var_names="x", burn_in=100)
    pd.testing.assert_frame_equal(chosen, diagnostic(x[:, 100:]))
    with pytest.raises(InputError, match=r"needs .* draws"):
        diagnostic(x[:, :3])


@each_diagnostic
def test_unequal_chains_are_cut_to_the_shortest_with_a_warning(diagnostic, x):
    padding = np.arange(4003) >= [[4003], [3900]]
    dims = ("chain", "draw")
    padded = xr.Dataset({"x": (dims, np.where(padding, np.nan, x))}, {"padding": (dims, padding)})
    with pytest.warns(InputWarning, match="leaves out 103 draws"):
        table = diagnostic(padded)
    pd.testing.assert_frame_equal(table, diagnostic(np.array([x[0, 103:], x[1, :3900]])))


def test_rows_carry_the_sources_labels(x):
    coords = {"chain": [3, 7], "draw": range(4003), "school": ["Choate", "Exeter"]}
    theta = xr.DataArray(np.stack([x, -x], axis=2), coords, name="theta")
    z = geweke(theta)["z"]
    assert z["theta[Exeter]", 7] == pytest.approx(-geweke(x[1])["z"].item())


def test_chains_stuck_at_different_values_never_pass():
    stuck = np.repeat([[0.1], [0.7]], 100, axis=1)
    assert np.isinf(gelman_rubin(stuck)[["psrf", "upper"]]).all(axis=None)
    assert np.isinf(geweke(stuck.ravel()[10:])["z"]).all()


def test_copies_of_one_chain_have_no_spread_between_them(x):
    table = gelman_rubin(x[[0, 0]])
    np.testing.assert_allclose(table[["psrf", "upper"]], np.sqrt(2000 / 2001))


@pytest.mark.parametrize("early_spread", [30, 1000, 1e6])
def test_a_gross_transient_is_not_called_stationary(early_spread):
    # coda's truncated series gives a large p-value again for statistics as large as these.
    x = draws_of("long")["independent"][0] + early_spread * (np.arange(5000) < 2400)
    row = heidelberger_welch(x).iloc[0]
    assert (row["stationary"], row["p_value"]) == (False, 0)


def test_cramer_von_mises_p_has_the_published_critical_values_and_only_falls():
    critical = np.array([0.34730, 0.46136, 0.74346, 1.16786])
    np.testing.assert_allclose(cramer_von_mises_p(critical), [0.1, 0.05, 0.01, 0.001], rtol=1e-4)
    assert (np.diff(cramer_von_mises_p(np.geomspace(1e-9, 1e9, 500))) < 1e-14).all()


@pytest.mark.parametrize("chain", [np.arange(4000.0), -np.arange(4000.0), np.arange(4000) % 2])
def test_raftery_lewis_gives_no_length_for_a_one_way_or_clockwork_chain(chain):
    assert raftery_lewis(chain)["total"].isna().all()


def test_mpsrf_is_nan_for_collinear_scalars_and_for_one(x):
    y = draws_of("odd")["sticky"]
    for source in ({"x": x, "y": y, "sum": x + y}, x, x[:, :4000].reshape(2, 10, 400)):
        table = gelman_rubin(source)
        assert table["mpsrf"].isna().all()
        assert table["psrf"].notna().all()


def test_mpsrf_is_the_same_when_read_in_groups(monkeypatch):
    whole = gelman_rubin(draws_of("short"))
    monkeypatch.setattr(gelman, "GROUP_VALUES", 300)
    pd.testing.assert_frame_equal(gelman_rubin(draws_of("short")), whole, rtol=1e-12)


def test_past_its_limit_mpsrf_is_left_out_with_a_warning():
    wide = np.random.default_rng(0).normal(size=(2, 10, 2001))
    with pytest.warns(InputWarning, match="at most 2,000 scalars"):
        assert gelman_rubin(wide)["psrf"].notna().all()
    assert "mpsrf" not in gelman_rubin(wide, multivariate=False)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: gelman_rubin(x[0]), "two or more chains"),
        (lambda x: gelman_rubin(x, confidence=95), "confidence must be"),
        (lambda x: geweke(x, first=0.6), "overlap"),
        (lambda x: heidelberger_welch(x, alpha="5%"), "alpha must be"),
        (lambda x: raftery_lewis(x[:, :1000]), "needs 3,746 draws"),
        (lambda x: raftery_lewis(x, r=0), "r must be"),
    ],
)
def test_bad_settings_are_named(call, message, x):
    with pytest.raises(InputError, match=message):
        call(x)
