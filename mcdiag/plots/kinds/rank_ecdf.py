"""How far each chain's distribution lies from that of all chains, against chance."""

from typing import Any

import numpy as np
from matplotlib import ticker

from mcdiag.numerics.ecdf import COVERAGE, band, rank_ecdfs
from mcdiag.numerics.mixing import SHORTEST_FOR_ESS
from mcdiag.plots.cast import halves_of
from mcdiag.plots.figure import FAINT, Figure, area_key, name, remark, styled, tiles
from mcdiag.plots.view import view_of, why_blank
from mcdiag.statistics import Names

LEVELS = np.linspace(0, 1, 41)


@styled()
def rank_ecdf(
    source: Any, *, var_names: Names = None, burn_in: float | None = None, most: int | None = None
) -> Figure:
    """Each chain's ECDF of ranks less the uniform, in a band that allows for autocorrelation."""
    view = view_of(source, var_names, burn_in)
    shown = view.choose(most)
    cast, draws = halves_of(view, shown.draws)
    # The worst of many would leave a band that was drawn for one.
    among = view.trace.scalars if view.ordered else len(view.candidates)
    reading = "Chains that agree stay inside the band. A curve above it has too many low draws."
    scope = f"all chains{f' and {among:,} scalars' if among > 1 else ''} at once"
    figure, panels = tiles(
        "Rank ECDF differences",
        [reading, shown.note, cast.note],
        [*cast.keys(), area_key(f"{COVERAGE:.0%} band, for {scope}", FAINT)],
        len(draws),
        "rank among all draws, as a fraction",
        "ECDF − uniform",
    )
    for axes, label, scalar in zip(panels, shown.labels, draws, strict=True):
        name(axes, label)
        too_short = scalar.shape[1] < 2 * SHORTEST_FOR_ESS
        if too_short or np.isnan(scalar).all() or scalar.min() == scalar.max():
            remark(axes, why_blank(scalar))
            continue
        lower, upper = np.pad(band(scalar, LEVELS[1:-1], among), [(0, 0), (1, 1)])
        axes.fill_between(LEVELS, lower, upper, color=FAINT, linewidth=0)
        cast.lines(axes, LEVELS, rank_ecdfs(scalar, LEVELS) - LEVELS)
        axes.set_xlim(0, 1)
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.yaxis.set_major_locator(ticker.MaxNLocator(4, steps=[1, 2, 5, 10]))
    return figure
