"""Scalars against each other."""

from typing import Any

import numpy as np
from matplotlib.artist import Artist

from mcdiag.plots.cast import Cast, cast_of
from mcdiag.plots.figure import ALARM, Figure, mark_key, sheet, shortened, styled
from mcdiag.plots.panels import DIVERGENT, cloud, densities, divergences
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import view_of
from mcdiag.statistics import Names
from mcdiag.trace import Bools, Floats

USUAL = 4


@styled()
def pairs(
    source: Any, *, var_names: Names = None, burn_in: float | None = None, most: int | None = None
) -> Figure:
    """Scatter plots by chain, with divergences. A lone scalar is set against its next draw."""
    view = view_of(source, var_names, burn_in)
    shown, diverging = view.choose(USUAL if most is None else most), divergences(view)
    cast, labels, draws = cast_of(view, shown.draws), shown.labels, shown.draws
    if len(labels) == 1:
        labels = [labels[0], f"next {labels[0]}"]
        draws = np.array([draws[0], np.c_[draws[0, :, 1:], np.full(view.trace.chains, np.nan)]])
    rulers = [Ruler(scalar, log=bool(diverging.any())) for scalar in draws]

    notes = ["The chains' colours should mingle everywhere.", shown.note, cast.note]
    keys = cast.dot_keys()
    if diverging.any():
        notes.insert(
            1, "Divergences that gather in one place mark a region the sampler cannot enter."
        )
        keys.append(
            mark_key(f"divergence ({diverging.sum():,})", ALARM, **DIVERGENT | {"markersize": 5})
        )
    if any(ruler.levels is not None for ruler in rulers):
        notes.append("Discrete values are jittered.")
    layout = _one_pair if len(labels) == 2 else _triangle
    return layout(notes, keys, cast, labels, rulers, draws, diverging)


def _one_pair(
    notes: list[str],
    keys: list[Artist],
    cast: Cast,
    labels: list[str],
    rulers: list[Ruler],
    draws: Floats,
    diverging: Bools,
) -> Figure:
    figure, grid = sheet("Pairs", notes, keys, widths=(1.7, 1), height=3.4, gaps=(0.5, 0))
    joint, side = grid[0]
    cloud(joint, cast, rulers, draws, diverging)
    named = [ruler.label(shortened(label, 40)) for ruler, label in zip(rulers, labels, strict=True)]
    joint.set(xlabel=named[0].replace("\n", ", "), ylabel=named[1])
    margins = side.get_subplotspec().subgridspec(2, 1, hspace=0.45).subplots()
    side.remove()
    for axes, ruler, scalar, label in zip(margins, rulers, draws, named, strict=True):
        densities(axes, cast, ruler, scalar)
        ruler.mark(axes, "x")
        axes.set(xlabel=label.replace("\n", ", "), ylabel="density")
    return figure


def _triangle(
    notes: list[str],
    keys: list[Artist],
    cast: Cast,
    labels: list[str],
    rulers: list[Ruler],
    draws: Floats,
    diverging: Bools,
) -> Figure:
    count = len(labels)
    figure, grid = sheet(
        "Pairs",
        notes,
        keys,
        rows=count,
        widths=[1] * count,
        height=5.4 / count,
        gaps=(0.14, 0.12),
        left=0.95,
        bottom=0.8,
    )
    named = [
        r.label(shortened(label, 72 // count)) for r, label in zip(rulers, labels, strict=True)
    ]
    for (row, column), axes in np.ndenumerate(grid):
        if column > row:
            axes.remove()
            continue
        if column == row:
            densities(axes, cast, rulers[row], draws[row])
            rulers[row].mark(axes, "x", 3)
        else:
            cloud(axes, cast, [rulers[column], rulers[row]], draws[[column, row]], diverging, 3)
        axes.tick_params(labelleft=column == 0, labelbottom=row == count - 1)
        if column == 0:
            axes.set_ylabel(named[row] if row else "density")
        if row == count - 1:
            axes.set_xlabel(named[column])
    return figure
