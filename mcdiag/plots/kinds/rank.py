"""Each chain's histogram of its ranks among all draws (Vehtari et al. 2021)."""

from typing import Any

import numpy as np

from mcdiag.numerics.ecdf import rank_ecdfs
from mcdiag.plots.cast import halves_of
from mcdiag.plots.figure import INK, Figure, line_key, name, remark, styled, tiles
from mcdiag.plots.panels import GUIDE
from mcdiag.plots.view import view_of, why_blank
from mcdiag.statistics import Names

MOST_BINS, DRAWS_IN_A_BIN = 20, 10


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
    reading = (
        "Flat if the chains agree. A slope is a shifted chain; a U or a hump, a wide or narrow one."
    )
    figure, panels = tiles(
        "Rank histograms",
        [reading, shown.note, cast.note],
        [*cast.keys(), line_key("expected", **GUIDE)],
        len(draws),
        "rank among all draws, as a fraction",
        "draws, by chain",
    )
    for axes, label, scalar in zip(panels, shown.labels, draws, strict=True):
        name(axes, label)
        if np.isnan(scalar).all() or scalar.min() == scalar.max():
            remark(axes, why_blank(scalar))
            continue
        shares = np.nan_to_num(np.diff(rank_ecdfs(scalar, edges)))
        heights = np.array([shares[part.chains].mean(axis=0) for part in cast]) * bins
        storey = max(1.12 * heights.max(), 1.7)
        floors = storey * np.arange(len(cast))[::-1]
        for part, floor, height in zip(cast, floors, heights, strict=True):
            alpha = 0.85 if part.dash == "solid" else 0.5
            axes.stairs(
                floor + height, edges, baseline=floor, fill=True, color=part.color, alpha=alpha
            )
        axes.hlines(floors + 1, 0, 1, **GUIDE | {"color": INK, "linewidth": 0.6})
        axes.set(xlim=(0, 1), ylim=(0, storey * len(cast)))
        axes.set_xticks([0, 0.5, 1], ["0", "0.5", "1"])
        axes.set_yticks(
            floors + storey / 3,
            [
                part.label.removeprefix("chain ").split()[0] if not part.is_rest else "rest"
                for part in cast
            ],
        )
        axes.tick_params(left=False)
        axes.spines["left"].set_visible(False)
    return figure
