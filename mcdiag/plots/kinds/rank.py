"""Each chain's histogram of its ranks among all draws (Vehtari et al. 2021)."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes

from mcdiag.numerics.ecdf import rank_ecdfs
from mcdiag.plots.cast import Cast, halves_of
from mcdiag.plots.figure import INK, Figure, line_key, mark_key, name, remark, styled, tiles
from mcdiag.plots.panels import GUIDE
from mcdiag.plots.view import view_of, why_blank
from mcdiag.statistics import Names
from mcdiag.trace import Floats

MOST_BINS, DRAWS_IN_A_BIN = 20, 10
TALLEST = 4  # times the expected height
READING = (
    "Flat if the chains agree. A slope is a shifted chain; a U or a hump, a wide or narrow one."
)


@styled()
def rank(
    source: Any, *, var_names: Names = None, burn_in: float | None = None, most: int | None = None
) -> Figure:
    """A histogram of ranks for each chain, which is flat if the chains agree."""
    view = view_of(source, var_names, burn_in)
    shown = view.choose(most)
    cast, draws = halves_of(view, shown.draws)
    bins = int(np.clip(draws.shape[2] // DRAWS_IN_A_BIN, 4, MOST_BINS))
    edges = np.linspace(0, 1, bins + 1)
    heights = np.array([_heights(cast, scalar, edges) for scalar in draws])

    keys = [*cast.dot_keys() * (view.trace.chains > 1), line_key("expected", **GUIDE)]
    if heights.max() > TALLEST:
        keys.append(mark_key(f"over {TALLEST} times that", INK, "^", markersize=4))
    figure, panels = tiles(
        "Rank histograms",
        [READING, shown.note, cast.note],
        keys,
        len(draws),
        "rank among all draws, as a fraction",
        "draws, by chain",
    )
    for axes, label, scalar, bars in zip(panels, shown.labels, draws, heights, strict=True):
        name(axes, label)
        if np.isnan(scalar).all() or scalar.min() == scalar.max():
            remark(axes, why_blank(scalar))
        else:
            _stack(axes, cast, edges, bars)
    return figure


def _heights(cast: Cast, draws: Floats, edges: Floats) -> Floats:
    """(part, bin), with 1 as the expected height."""
    heights = np.nan_to_num(np.diff(rank_ecdfs(draws, edges))) / np.diff(edges)
    return np.array([heights[part.chains].mean(axis=0) for part in cast])


def _stack(axes: Axes, cast: Cast, edges: Floats, heights: Floats) -> None:
    """One histogram above another. A spike is cut off, lest it flatten all the others."""
    storey = max(1.15 * min(heights.max(), TALLEST), 1.7)
    floors = storey * np.arange(len(cast))[::-1]
    for part, floor, bars in zip(cast, floors, heights, strict=True):
        tops = floor + bars.clip(max=TALLEST)
        axes.stairs(tops, edges, baseline=floor, fill=True, color=part.color, alpha=0.85)
        if (cut := bars > TALLEST).any():
            axes.plot((edges[1:] + edges[:-1])[cut] / 2, tops[cut], "^", color=INK, markersize=3)
    axes.hlines(floors + 1, 0, 1, color=INK, linewidth=0.6, linestyle=GUIDE["linestyle"])
    axes.set(xlim=(0, 1), ylim=(0, storey * len(cast)))
    axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
    axes.set_yticks(floors + storey / 4, [part.tag for part in cast])
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
