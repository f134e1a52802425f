"""What several plots draw."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.markers import MarkerStyle

from mcdiag.numerics.outlines import density
from mcdiag.plots.cast import Cast
from mcdiag.plots.figure import ALARM, MUTED
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import View
from mcdiag.trace import Bools, Floats, Ints

MOST_POINTS, MOST_DIVERGENCES = 4000, 2000
GUIDE: dict[str, Any] = {"color": MUTED, "linewidth": 0.8, "linestyle": (0, (4, 3))}
DIVERGENT: dict[str, Any] = {
    "marker": "D",
    "markersize": 3.8,
    "markeredgecolor": "white",
    "mew": 0.3,
}


def divergences(view: View) -> Bools:
    """(chain, draw)."""
    diverging = view.trace.stat("diverging")
    return (
        np.zeros((view.trace.chains, view.trace.draws), bool)
        if diverging is None
        else diverging > 0
    )


def densities(axes: Axes, cast: Cast, ruler: Ruler, draws: Floats, upright: bool = True) -> None:
    """Each part's density along the ruler, or a bar for each value if they are few."""
    peaks = []
    for number, part in enumerate(cast):
        own = draws[part.chains]
        if ruler.levels is not None:
            at, heights = ruler(ruler.levels), np.array([(own == v).mean() for v in ruler.levels])
            room = min(np.diff(at).min(initial=np.inf) * 0.8, np.ptp(ruler.limits) / 4)
            each = max(room, np.ptp(ruler.limits) / 25) / len(cast)
            bars: Any = axes.bar if upright else axes.barh
            bars(at + each * (number - (len(cast) - 1) / 2), heights, each, color=part.color)
        else:
            at, heights = density(ruler(own), *ruler.limits)
            x, y = (at, heights) if upright else (heights, at)
            width = 2.5 if part.is_rest else 1.5 - 0.7 * number / len(cast)
            axes.plot(x, y, color=part.color, ls=part.dash, lw=width, zorder=3 - part.is_rest)
        peaks.append(heights.max(initial=0))
    # A stuck chain is one tall spike, which must not flatten the others.
    tallest = max(peaks) if ruler.levels is not None else min(max(peaks), 3 * np.median(peaks))
    (axes.set_ylim if upright else axes.set_xlim)(0, 1.06 * tallest or 1)
    (axes.set_yticks if upright else axes.set_xticks)([])


def cloud(
    axes: Axes,
    cast: Cast,
    rulers: Sequence[Ruler],
    pair: Floats,
    marked: Bools | None = None,
    ticks: int = 5,
) -> None:
    """Scatter two scalars by chain, shuffled so that none is on top, and flag `marked` draws."""
    rng = np.random.default_rng(0)
    x, y = (_jittered(ruler, draws, rng) for ruler, draws in zip(rulers, pair, strict=True))
    owners = np.empty(pair.shape[1:], int)
    for number, part in enumerate(cast):
        owners[part.chains] = number
    owners, kept = owners.ravel(), _representative(x, y, rulers, owners.ravel(), rng)
    rest = np.array([part.is_rest for part in cast])[owners[kept]]
    kept = kept[np.argsort(~rest, kind="stable")]
    flagged = np.flatnonzero([] if marked is None else marked)
    colors = to_rgba_array([part.color for part in cast], 0.3 if len(flagged) else 0.55)[
        owners[kept]
    ]
    size = (7 if axes.get_position().width > 0.3 else 3.5) * (3 if len(kept) < 400 else 1)
    dots = axes.scatter(x[kept], y[kept], size, colors, linewidths=0, rasterized=True)
    if any(part.marker != "o" for part in cast):
        styles = [MarkerStyle(part.marker) for part in cast]
        shapes = [style.get_path().transformed(style.get_transform()) for style in styles]
        dots.set_paths([shapes[owner] for owner in owners[kept]])
    if len(flagged):
        marks = rng.permutation(flagged)[:MOST_DIVERGENCES]
        axes.plot(x[marks], y[marks], color=ALARM, linestyle="", **DIVERGENT)
    rulers[0].mark(axes, "x", ticks)
    rulers[1].mark(axes, "y", ticks)


def prefixes(draws: int, count: int, shortest: int = 12) -> Ints:
    """Evenly growing lengths, up to all the draws."""
    return np.unique(np.linspace(0, draws, count + 1).clip(min(shortest, draws))[1:].astype(int))


def _jittered(ruler: Ruler, draws: Floats, rng: np.random.Generator) -> Floats:
    places = ruler(draws).ravel()
    if ruler.levels is None:
        return places
    gap = np.diff(ruler(ruler.levels)).min(initial=np.ptp(ruler.limits) / 3)
    return places + 0.3 * gap * rng.uniform(-1, 1, len(places))


def _representative(
    x: Floats, y: Floats, rulers: Sequence[Ruler], owners: Ints, rng: np.random.Generator
) -> Ints:
    """An even sample of each part, and a point from every cell of a grid that has any."""
    order = rng.permutation(np.flatnonzero(~np.isnan(x + y)))
    if len(order) <= MOST_POINTS:
        return order
    column, row = (
        ((places[order] - ruler.limits[0]) / np.ptp(ruler.limits) * 40).astype(int)
        for places, ruler in zip((x, y), rulers, strict=True)
    )
    kept = np.zeros(len(order), bool)
    kept[np.unique(column * 64 + row, return_index=True)[1]] = True
    for owner in range(parts := owners.max() + 1):
        kept[np.flatnonzero(owners[order] == owner)[: MOST_POINTS // parts]] = True
    return rng.permutation(order[kept])
