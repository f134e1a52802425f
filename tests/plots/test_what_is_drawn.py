"""The marks on a figure against the statistics and the faults that they stand for."""

import numpy as np
import pytest

import mcdiag
from mcdiag import plots
from mcdiag.findings import TITLES
from mcdiag.plots.exhibits.choice import SHOWN_BY
from mcdiag.plots.kinds.ess import LEVELS
from mcdiag.plots.ruler import Ruler
from samplers.targets import TwoModeMixture
from tests.plots.helpers import chains, layout_faults, titles, with_stats, words


def spans(axes):
    return [(patch.get_x(), patch.get_x() + patch.get_width()) for patch in axes.patches]


def test_a_long_trace_is_reduced_but_keeps_its_spikes():
    draws = chains(1, 2, 50_000)[..., 0]
    draws[1, 12_345], draws[1, 12_346] = 9, -8
    first, second = (axes.lines[0].get_xydata() for axes in plots.trace(draws).axes[:2])
    assert len(second) < 1500
    assert {(12_345, 9), (12_346, -8)} <= set(map(tuple, second))
    assert first[:, 1].max() == draws[0].max()


def test_a_trace_marks_burn_in_holds_and_divergences_where_they_are():
    draws = chains(draws=1000)[..., 0]
    draws[:, :100] += 30
    draws[2, 500:700] = draws[2, 500]
    diverging = np.zeros(draws.shape, bool)
    diverging[3, 800] = True
    audit = mcdiag.audit(with_stats(draws, diverging=diverging))
    dropped = next(f.evidence["burn_in"] for f in audit.findings if f.code == "burn-in")
    lanes = plots.trace(audit).axes
    assert spans(lanes[0]) == [(0, dropped)]
    assert spans(lanes[2]) == [(0, dropped), (500, 700)]
    marks = [[line.get_xdata().tolist() for line in lane.lines[1:]] for lane in lanes[:4]]
    assert marks == [[], [], [], [[800]]]


def test_curves_are_the_public_statistics():
    draws = chains()[..., 0]
    by_quantile = plots.ess(draws).axes[0].lines[1].get_ydata()
    assert by_quantile == pytest.approx([mcdiag.ess_quantile(draws, p) for p in LEVELS])

    left, right = plots.evolution(draws).axes
    count, bulk = left.lines[2].get_xydata()[7]
    assert bulk == pytest.approx(mcdiag.ess_bulk(draws[:, : int(count)]))
    assert right.lines[1].get_ydata()[-1] == pytest.approx(mcdiag.rhat(draws))

    lags = plots.autocorrelation(draws, max_lag=9).axes[0].lines[3].get_ydata()
    assert lags == pytest.approx(mcdiag.autocorrelation(draws)[2, :10])

    axes = plots.running_mean(draws).axes[0]
    assert axes.lines[-1].get_ydata()[-1] == pytest.approx(draws.mean())
    band = axes.collections[0].get_paths()[0].vertices
    assert np.ptp(band[band[:, 0] == 400, 1]) == pytest.approx(4 * mcdiag.mcse_mean(draws))

    energy = words(plots.energy(with_stats(draws, energy=draws)))
    assert all(f"E-BFMI {fraction:.2f}" in energy for fraction in mcdiag.bfmi(draws))


def test_pairs_keep_an_outlier_and_every_divergence_of_a_long_run():
    draws = chains(2, draws=20_000)
    draws[1, 777] = 7, -7
    diverging = draws[..., 0] < -3.3
    axes = plots.pairs(with_stats(draws, diverging=diverging)).axes[0]
    points = axes.collections[0].get_offsets().tolist()
    assert len(points) < 6000
    assert [7, -7] in points
    assert sorted(axes.lines[0].get_xdata()) == sorted(draws[diverging, 0])


def test_modes_show_who_is_where_and_the_mode_that_was_missed():
    draws = chains(2) + 6
    figure = plots.modes(draws, log_density=TwoModeMixture(6, 0))
    assert figure.axes[0].lines[0].get_xydata() == pytest.approx(np.array([[-6, -6]]), abs=0.2)
    assert "missed mode 50% of mass" in words(figure)

    draws[2] -= 12
    filled = [
        image.get_array()[1::2, :, 3].mean(axis=1) for image in plots.modes(draws).axes[1].images
    ]
    assert np.array(filled).tolist() == [[1, 1, 0, 1], [0, 0, 1, 0]]


def test_the_overview_flags_the_shifted_scalar_and_no_other():
    draws = chains(300, draws=1000)
    draws[0, :, 123] += 1
    figure = plots.overview(draws)
    flagged = [line for line in figure.axes[0].lines if line.get_marker() == "D"]
    assert flagged[0].get_ydata() == pytest.approx([mcdiag.rhat(draws[..., 123])])
    assert "x[123]" in words(figure)


@pytest.mark.parametrize(
    ("transform", "label"),
    [
        (lambda z: z, "value"),
        (lambda z: 1e-18 * z, "value\nin units of 1e−18"),
        (lambda z: z - 1e9, "value + 1e9"),
        (lambda z: 1.7e308 * np.tanh(z), "value\nin units of 1e308"),
        (lambda z: z**9, "value\ntails compressed"),
        (lambda z: np.exp(40 * z), "value\nlog scale"),
    ],
)
def test_a_ruler_keeps_order_holds_every_draw_and_says_what_it_did(transform, label):
    values = np.sort(transform(chains().ravel()))
    ruler = Ruler(values)
    places = ruler(values)
    assert ruler.label() == label
    assert (np.diff(places) >= 0).all()
    assert ruler.limits[0] < places[0] < places[-1] < ruler.limits[1]


def test_every_finding_has_a_figure_but_two_notes():
    assert set(TITLES) - set(SHOWN_BY) == {"constant", "lp-mismatch"}


def test_a_copy_is_shown_on_top_of_its_original_despite_a_lag():
    draws = chains()[..., 0]
    draws[3, 25:] = draws[1, :-25]
    figure = plots.finding(mcdiag.audit(draws), "duplicate-chains")
    original, copy = (line.get_ydata() for line in figure.axes[0].lines)
    assert (original == copy).all()
    assert "chain 3, moved back 25 draws" in words(figure)


def test_a_burn_in_that_was_dropped_is_still_shown():
    draws = chains()[..., 0]
    draws[:, :30] += 50
    audit = mcdiag.audit(draws, burn_in="auto")
    assert spans(plots.finding(audit, "burn-in").axes[0]) == [(0, audit.evidence.trace.burn_in)]


def test_a_joint_difference_is_shown_chain_by_chain():
    draws = chains(3, draws=1000)
    rho = np.c_[[0.7, 0.7, 0.7, -0.7]]
    draws[..., 1] = rho * draws[..., 0] + np.sqrt(1 - rho**2) * draws[..., 1]
    figure = plots.finding(mcdiag.audit(draws), "not-mixed")
    assert layout_faults(figure) == []
    assert titles(figure)[-1] == "chain 3" or "a combination of" in titles(figure)[0]


def test_a_finding_that_is_not_there_is_refused():
    with pytest.raises(mcdiag.InputError, match="no finding 'stuck'"):
        plots.finding(mcdiag.audit(chains()), "stuck")
