"""Each chain's draws in order, beside their density."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mcdiag.checks import burn_in as burn_in_check
from mcdiag.checks import stuck
from mcdiag.evidence.survey import Columns
from mcdiag.numerics.outlines import envelope, extremes
from mcdiag.plots.cast import Part, cast_of
from mcdiag.plots.figure import (
    ALARM,
    FAINT,
    INK,
    Figure,
    area_key,
    counting,
    mark_key,
    name,
    sheet,
    styled,
)
from mcdiag.plots.panels import densities, divergences
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import view_of
from mcdiag.statistics import Names
from mcdiag.trace import Bools, Floats

COLUMNS = 1200  # across all the chains' lanes: about one a pixel
CROWDED = 12  # draws in a column, from which a line would be a solid block
BURN_IN: dict[str, Any] = {"alpha": 0.13, "linewidth": 0}
STUCK: dict[str, Any] = {"alpha": 0.14, "linewidth": 0}
NOT_FINITE = (
    ("+inf", np.isposinf, "^", 0.97),
    ("−inf", np.isneginf, "v", 0.03),
    ("NaN", np.isnan, "x", 0.97),
)


@styled()
def trace(
    source: Any, *, var_names: Names = None, burn_in: float | None = None, most: int | None = None
) -> Figure:
    """The chains side by side on one scale, with burn-in, divergences and holds marked."""
    view = view_of(source, var_names, burn_in)
    evidence = view.evidence
    shown = view.choose(most, constants=True)
    dropped = burn_in_check.suggested(evidence) if view.unsettled is None else view.unsettled
    held = [_held(evidence.once(stuck.stretches), draws) for draws in shown.draws]
    cast = cast_of(view, shown.draws, [chain for own in held for chain, _, _ in own])
    columns, length, diverging = COLUMNS // len(cast), view.trace.draws, divergences(view)

    notes = ["Healthy chains look alike: level, evenly fuzzy bands.", shown.note, cast.note]
    if any(_crowded(part, length, columns) for part in cast):
        notes.append(
            "Where draws crowd, the light band is their range and the dark their middle half."
        )
    keys = _keys(dropped, any(held), diverging, shown.draws)
    figure, grid = sheet(
        "Trace",
        notes,
        keys,
        rows=len(shown.labels),
        widths=[4.8 / len(cast)] * len(cast) + [0.8],
        height=1.7 if len(shown.labels) == 1 else 1.05,
        gaps=(0.09, 0.4),
        left=0.95,
    )
    rows = zip(grid, held, shown.scalars, shown.labels, shown.draws, strict=True)
    for row, stretches, scalar, label, draws in rows:
        ruler = Ruler(draws)
        _share_scale(row, ruler)
        for axes, part in zip(row, cast, strict=False):
            first = int(view.trace.starts[part.chains].min())
            _lane(axes, part, ruler(draws[part.chains]), first, columns)
            _marks(axes, draws[part.chains], diverging[part.chains], first, columns)
            if dropped:
                _shade(axes, first, dropped, length, INK, BURN_IN)
            for chain, start, count in stretches:
                if not part.is_rest and chain in part.chains:
                    _shade(axes, first + start, count, length, ALARM, STUCK)
            axes.set_xlim(first - 0.015 * length, first + 1.015 * length)
            axes.xaxis.set_visible(False)
        densities(row[-1], cast, ruler, draws, upright=False)
        name(row[0], label, _detail(evidence.series, scalar, draws), most=40)
        row[0].set_ylabel(ruler.label())
    for axes, part in zip(grid[-1], cast, strict=False):
        _label_lane(axes, part, len(cast), int(view.trace.starts[part.chains].min()))
    grid[-1, -1].set_xlabel("density", labelpad=17)
    return figure


def _detail(columns: Columns, scalar: int, draws: Floats) -> str:
    rhat, bulk, tail = (columns[key][scalar] for key in ("rhat", "ess_bulk", "ess_tail"))
    if not columns["finite"][scalar]:
        return f"{np.sum(~np.isfinite(draws)):,} of {draws.size:,} draws not finite"
    if np.isnan(bulk):
        return "constant" if columns["constant"][scalar] else "too few draws for an ESS"
    digits = ".3f" if rhat < 1.1 else ".3g"
    return f"R-hat {rhat:{digits}} · bulk ESS {bulk:,.0f} · tail ESS {tail:,.0f}"


def _held(stretches: list[stuck.Stretch], draws: Floats) -> list[tuple[int, int, int]]:
    """The (chain, start, length) of the stuck stretches in which this scalar, too, holds still."""
    if draws.min() == draws.max():
        return []
    return [
        (chain, start, length)
        for chain, start, length in dict.fromkeys(stretch[1:] for stretch in stretches)
        if (draws[chain, start : start + length] == draws[chain, start]).all()
    ]


def _share_scale(row: Sequence[Axes], ruler: Ruler) -> None:
    """Only the first panel has ticks, which are most of the time that a panel takes."""
    ruler.mark(row[0], "y")
    levels = row[0].yaxis.get_majorticklocs()
    for axes in row:
        axes.set_ylim(ruler.limits)
        axes.yaxis.set_visible(axes is row[0])
        rules = [[(0, level), (1, level)] for level in levels]
        across = axes.get_yaxis_transform()
        grid = LineCollection(rules, colors=FAINT, linewidths=0.6, transform=across, zorder=0)
        axes.add_collection(grid, autolim=False)


def _crowded(part: Part, length: int, columns: int) -> bool:
    return part.is_rest or length >= CROWDED * columns


def _lane(axes: Axes, part: Part, places: Floats, first: int, columns: int) -> None:
    length = places.shape[1]
    crowded = _crowded(part, length, columns)
    if crowded:
        middles, (low, lower, upper, high) = envelope(places, columns)
        axes.fill_between(first + middles, lower, upper, color=part.color, lw=0.6, zorder=3)
    if part.is_rest:
        axes.fill_between(first + middles, low, high, color=part.color, alpha=0.4, lw=0.6)
        return
    kept = extremes(places[0], columns)
    axes.plot(
        first + kept,
        places[0, kept],
        color=part.color,
        linewidth=0.55 if length > columns / 2 else 0.9,
        alpha=0.45 if crowded else 1,
        marker="." if length < 30 else "",
    )


def _marks(axes: Axes, draws: Floats, diverging: Bools, first: int, columns: int) -> None:
    """Divergences along the floor, and draws that have no place on the scale at its edges."""
    kinds = [(diverging, "|", 0.03, ALARM)]
    kinds += [(test(draws), marker, height, INK) for _, test, marker, height in NOT_FINITE]
    for happened, marker, height, color in kinds:
        when = np.flatnonzero(happened.any(axis=0))
        when = when[np.unique(when * columns // draws.shape[1], return_index=True)[1]]
        if len(when):
            style: Any = {"transform": axes.get_xaxis_transform(), "clip_on": False, "zorder": 4}
            axes.plot(
                first + when, [height] * len(when), marker, color=color, ms=5, mew=0.7, **style
            )


def _shade(axes: Axes, start: int, count: int, length: int, color: str, style: Any) -> None:
    """Wide enough to be seen, however brief."""
    spare = max(0.03 * length - count, 0) / 2
    axes.axvspan(start - spare, start + count + spare, color=color, **style)


def _label_lane(axes: Axes, part: Part, lanes: int, first: int) -> None:
    axes.xaxis.set_visible(True)
    counting(axes.xaxis, 5 if lanes < 3 else 3)
    low, high = axes.get_xlim()
    # A tick at the far end would run into the next lane's first.
    last = low + (0.86 if lanes < 6 else 0.7) * (high - low) if lanes > 1 else high
    ticks = [tick for tick in axes.get_xticks() if low <= tick <= last]
    if len(ticks) < 2 and lanes < 6:  # one tick is no scale
        step = 10 ** max(len(str(int(high - low))) - 2, 0)
        ticks = sorted({first, (first + 0.6 * (high - low)) // step * step})
    axes.set_xticks(ticks if lanes < 6 else ticks[:: max(len(ticks) - 1, 1)])
    axes.set_xlabel(f"draw, {part.label}" if lanes < 7 else f"draw\n{part.label}", linespacing=0.9)


def _keys(dropped: int, held: bool, diverging: Bools, draws: Floats) -> list[Artist]:
    keys: list[Artist] = []
    if dropped:
        keys.append(area_key(f"burn-in: drop the first {dropped:,}", INK, **BURN_IN))
    if held:
        keys.append(area_key("stuck", ALARM, **STUCK))
    if diverging.any():
        keys.append(mark_key(f"divergence ({diverging.sum():,})", ALARM, "|", markersize=7))
    keys += [
        mark_key(text, INK, marker) for text, test, marker, _ in NOT_FINITE if test(draws).any()
    ]
    return keys
