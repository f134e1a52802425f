"""Scalars against each other."""

from typing import Any, NamedTuple

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes

from mcdiag.plots.cast import Cast, cast_of
from mcdiag.plots.figure import ALARM, Figure, mark_key, sheet, shortened, styled
from mcdiag.plots.panels import DIVERGENT, cloud, densities, divergences
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import view_of
from mcdiag.statistics import Names
from mcdiag.trace import Bools, Floats

USUAL, MOST = 4, 10


class Scene(NamedTuple):
    cast: Cast
    labels: list[str]
    rulers: list[Ruler]
    draws: Floats
    diverging: Bools

    def scatter(self, axes: Axes, x: int, y: int, ticks: int) -> None:
        rulers = [self.rulers[x], self.rulers[y]]
        cloud(axes, self.cast, rulers, self.draws[[x, y]], self.diverging, ticks)

    def margin(self, axes: Axes, scalar: int, ticks: int) -> None:
        densities(axes, self.cast, self.rulers[scalar], self.draws[scalar])
        self.rulers[scalar].mark(axes, "x", ticks)

    def label(self, scalar: int, most: int) -> str:
        return self.rulers[scalar].label(shortened(self.labels[scalar], most))


@styled()
def pairs(
    source: Any, *, var_names: Names = None, burn_in: float | None = None, most: int | None = None
) -> Figure:
    """Scatter plots by chain, with divergences. A lone scalar is set against its next draw."""
    view = view_of(source, var_names, burn_in)
    shown, diverging = view.choose(USUAL if most is None else most, limit=MOST), divergences(view)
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
    scene = Scene(cast, labels, rulers, draws, diverging)
    return (_one_pair if len(labels) == 2 else _triangle)(scene, notes, keys)


def _one_pair(scene: Scene, notes: list[str], keys: list[Artist]) -> Figure:
    figure, grid = sheet("Pairs", notes, keys, widths=(1.7, 1), height=3.4, gaps=(0.5, 0))
    joint, side = grid[0]
    scene.scatter(joint, 0, 1, ticks=5)
    joint.set(xlabel=scene.label(0, 40).replace("\n", ", "), ylabel=scene.label(1, 40))
    margins = side.get_subplotspec().subgridspec(2, 1, hspace=0.45).subplots()
    side.remove()
    for scalar, axes in enumerate(margins):
        scene.margin(axes, scalar, ticks=3)
        axes.set(xlabel=scene.label(scalar, 22).replace("\n", ", "), ylabel="density")
    return figure


def _triangle(scene: Scene, notes: list[str], keys: list[Artist]) -> Figure:
    count = len(scene.labels)
    size: Any = {"height": 5.4 / count, "gaps": (0.14, 0.12), "left": 0.95, "bottom": 0.8}
    figure, grid = sheet("Pairs", notes, keys, rows=count, widths=[1] * count, **size)
    for (row, column), axes in np.ndenumerate(grid):
        if column > row:
            axes.remove()
            continue
        if column == row:
            scene.margin(axes, row, ticks=3)
        else:
            scene.scatter(axes, column, row, ticks=3)
        axes.tick_params(labelleft=column == 0, labelbottom=row == count - 1)
        if column == 0:
            axes.set_ylabel(scene.label(row, 72 // count) if row else "density")
        if row == count - 1:
            axes.set_xlabel(scene.label(column, 72 // count))
    return figure
