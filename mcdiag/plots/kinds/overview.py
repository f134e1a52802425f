"""Every scalar at once."""

from typing import Any

import numpy as np
from matplotlib import ticker
from matplotlib.axes import Axes

from mcdiag.checks.not_mixed import disagreeing
from mcdiag.evidence import Evidence
from mcdiag.numerics.chance import rhats_by_chance
from mcdiag.numerics.mixing import mixing
from mcdiag.plots.figure import (
    ALARM,
    FAINT,
    GREY,
    INK,
    Figure,
    area_key,
    line_key,
    logarithmic,
    mark_key,
    remark,
    sheet,
    shortened,
    styled,
)
from mcdiag.plots.panels import GUIDE
from mcdiag.plots.view import View, view_of
from mcdiag.statistics import Names
from mcdiag.text import counted
from mcdiag.trace import Bools, Floats, Ints

COVERAGE = 0.95
RHAT_TICKS = (1, 1.002, 1.005, 1.01, 1.02, 1.05, 1.1, 1.2, 1.5, 2, 5, 10, 100)


@styled()
def overview(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Figure:
    """R-hat against ESS for all scalars, beside the R-hats that chance alone would give."""
    view = view_of(source, var_names, burn_in)
    evidence, columns = view.evidence, view.evidence.scalars
    defined = ~np.isnan(columns["rhat"] + columns["ess_bulk"]) & evidence.long_enough
    scalars = view.candidates[defined[view.candidates]]
    scalars = scalars[np.argsort(-columns["rhat"][scalars], kind="stable")]
    left_out = len(view.candidates) - len(scalars)
    notes = [
        "Healthy scalars lie low and to the right. Among many, a few pass R-hat's threshold by "
        "chance: what counts is whether they rise above the band.",
        f"Left out: {counted(left_out, 'scalar')} with no R-hat or ESS." if left_out else "",
    ]
    odd = evidence.once(disagreeing)[scalars] if len(scalars) else np.zeros(0, bool)
    keys = [
        mark_key("scalar", INK, "o", markersize=4),
        *([mark_key("chains differ beyond chance", ALARM, "D", markersize=4)] if odd.any() else []),
        line_key(f"R-hat {view.rhat_wanted:g}, ESS {view.ess_wanted:,.0f}", **GUIDE),
        area_key(f"chance alone ({COVERAGE:.0%})", FAINT),
    ]
    title = f"R-hat and ESS of {counted(len(view.candidates), 'scalar')}"
    figure, grid = sheet(title, notes, keys, widths=(1, 1), height=2.6, gaps=(0.8, 0))
    left, right = grid[0]
    left.set(title="R-hat against ESS", xlabel="the smaller of bulk and tail ESS", ylabel="R-hat")
    right.set(
        title="R-hat against chance", xlabel="scalars, from the highest R-hat", ylabel="R-hat"
    )
    if not len(scalars):
        for axes in (left, right):
            remark(axes, "nothing varies" if evidence.long_enough else "too few draws")
        return figure

    rhat = columns["rhat"][scalars].clip(max=RHAT_TICKS[-1])
    highest = _against_chance(right, evidence, scalars, rhat, odd)
    _against_ess(left, view, scalars, rhat, odd)
    for axes in (left, right):
        axes.axhline(view.rhat_wanted, **GUIDE)
        _rhat_axis(axes, min(rhat.min(), 1), max(rhat.max(), highest, view.rhat_wanted))
    return figure


def _against_ess(axes: Axes, view: View, scalars: Ints, rhat: Floats, odd: Bools) -> None:
    columns = view.evidence.scalars
    ess = np.fmin(columns["ess_bulk"], columns["ess_tail"])[scalars]
    low, high = min(ess.min(), view.ess_wanted) / 1.4, max(ess.max(), view.ess_wanted) * 1.4
    axes.set(xscale="log", xlim=(low, high))
    logarithmic(axes.xaxis, low, high)
    axes.axvline(view.ess_wanted, **GUIDE)
    _points(axes, ess, rhat, odd)
    axes.plot(ess[0], rhat[0], "o", color=INK, fillstyle="none", markersize=7, markeredgewidth=0.6)
    inward = 1 if ess[0] ** 2 < low * high else -1
    axes.annotate(
        shortened(view.trace.labels[scalars[0]], 20),
        (ess[0], rhat[0]),
        (5 * inward, 5),
        textcoords="offset points",
        ha="left" if inward > 0 else "right",
    )


def _against_chance(
    axes: Axes, evidence: Evidence, scalars: Ints, rhat: Floats, odd: Bools
) -> float:
    """Returns the top of the band."""
    count, trace = len(scalars), evidence.trace
    places = np.unique(np.geomspace(1, count, 80).round().astype(int))
    chance = rhats_by_chance(_times(evidence)[:, scalars], trace.chains, trace.draws, places - 1)
    ranges = np.quantile(chance, [(1 - COVERAGE) / 2, 0.5, (1 + COVERAGE) / 2], axis=0)
    lower, middle, upper = np.pad(ranges, [(0, 0), (1, 1)], "edge")
    across = np.r_[0.8, places, 1.25 * count]
    axes.fill_between(across, lower, upper, color=FAINT, linewidth=0)
    axes.plot(across, middle, color=GREY, linewidth=0.8)
    axes.set(xscale="log", xlim=across[[0, -1]])
    logarithmic(axes.xaxis, 1, max(count, 10))
    _points(axes, np.arange(1, count + 1), rhat, odd)
    return float(upper.max())


def _times(evidence: Evidence) -> Floats:
    """Autocorrelation times within chains, of the bulk and of the folded scores.

    The folded ones are measured for the panel; elsewhere they follow the survey's in proportion.
    """
    bulk = evidence.scalars["time_within"]
    folded = evidence.trace.chains * evidence.trace.draws / evidence.scalars["ess_within"]
    if panel := evidence.panel:
        measured = np.nan_to_num(mixing(panel.block.folded_scores).time_within, nan=1)
        folded *= np.median(np.nan_to_num(measured / folded[panel.scalars], nan=1))
        folded[panel.scalars] = measured
    return np.asarray(np.nan_to_num([bulk, folded], nan=1))


def _points(axes: Axes, x: Floats | Ints, y: Floats, odd: Bools) -> None:
    size, alpha = (4.5, 0.85) if len(x) < 60 else (3, 0.5) if len(x) < 600 else (2.4, 0.35)
    style: Any = {"markeredgewidth": 0, "rasterized": len(x) > 600}
    axes.plot(x[~odd], y[~odd], "o", color=INK, markersize=size, alpha=alpha, **style)
    axes.plot(x[odd], y[odd], "D", color=ALARM, markersize=4.5 if odd.sum() < 60 else 3, **style)


def _rhat_axis(axes: Axes, low: float, high: float) -> None:
    """Linear near 1 and logarithmic further up, so that both 1.005 and 3 can be read."""
    axes.set_yscale("function", functions=(_bent, _unbent))
    bottom, top = _bent(np.array([low, high]))
    axes.set_ylim(*_unbent(np.array([bottom - 0.05 * (top - bottom), top + 0.12 * (top - bottom)])))
    ticks = [1.0]
    for tick, place in zip(RHAT_TICKS, _bent(np.array(RHAT_TICKS)), strict=True):
        if place - _bent(np.array(ticks[-1])) > (top - bottom) / 9:
            ticks.append(tick)
    axes.yaxis.set_major_locator(ticker.FixedLocator(ticks))
    axes.yaxis.set_major_formatter(
        lambda value, _: f"{'≥ ' * int(value >= RHAT_TICKS[-1])}{value:g}"
    )


def _bent(rhat: Floats) -> Floats:
    return np.arcsinh((rhat - 1) / 0.01)


def _unbent(place: Floats) -> Floats:
    return 1 + 0.01 * np.sinh(place)
