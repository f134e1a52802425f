"""How well each part of the distribution is known."""

from typing import Any

import numpy as np

from mcdiag.evidence.survey import SHORTEST_CHAIN
from mcdiag.numerics.block import Block
from mcdiag.plots.figure import (
    ALARM,
    INK,
    Figure,
    counting,
    line_key,
    mark_key,
    name,
    remark,
    styled,
    tiles,
)
from mcdiag.plots.panels import GUIDE
from mcdiag.plots.view import view_of, why_blank
from mcdiag.statistics import Names

LEVELS = np.r_[0.01, 0.025, np.arange(1, 20) / 20, 0.975, 0.99]


@styled()
def ess(
    source: Any, *, var_names: Names = None, burn_in: float | None = None, most: int | None = None
) -> Figure:
    """The effective sample size of each quantile."""
    view = view_of(source, var_names, burn_in)
    shown, wanted = view.choose(most), view.ess_wanted
    block = Block(shown.draws)
    sizes = np.transpose([block.ess_quantile(level) for level in LEVELS])
    reading = "A dip marks a region that the chains enter and leave too seldom."
    keys = [mark_key("ESS", INK, "o", markersize=4), line_key(f"{wanted:,.0f} wanted", **GUIDE)]
    if (sizes < wanted).any():
        keys.append(mark_key("too few", ALARM, "v"))
    figure, panels = tiles(
        "Effective sample size by quantile",
        [reading, shown.note],
        keys,
        len(sizes),
        "quantile",
        "ESS",
    )
    for axes, label, draws, size in zip(panels, shown.labels, shown.draws, sizes, strict=True):
        name(axes, label)
        if np.isnan(size).all():
            long_enough = block.length >= SHORTEST_CHAIN
            remark(axes, why_blank(draws, "nearly constant") if long_enough else why_blank(draws))
            continue
        few = size < wanted
        axes.axhline(wanted, **GUIDE)
        axes.plot(LEVELS, size, color=INK, linewidth=0.7)
        axes.plot(LEVELS[~few], size[~few], "o", color=INK, markersize=3)
        axes.plot(LEVELS[few], size[few], "v", color=ALARM, markersize=4)
        top = 1.1 * max(wanted, np.nanmax(size))
        axes.set(xlim=(-0.03, 1.03), ylim=(-0.02 * top, top))
        axes.set_xticks([0, 0.25, 0.5, 0.75, 1], ["0", "0.25", "0.5", "0.75", "1"])
        counting(axes.yaxis)
    return figure
