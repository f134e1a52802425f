"""`not-mixed`, where only the joint distribution differs."""

import numpy as np

from mcdiag.plots.cast import Cast, Part, cast_of
from mcdiag.plots.figure import GREY, Figure, name, shortened, styled, tiles
from mcdiag.plots.panels import cloud
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import View


@styled()
def chain_by_chain(view: View) -> Figure:
    """A pair of scalars, with each chain in its own panel over all the others."""
    shown = view.choose(2, constants=True)
    cast, rulers = cast_of(view, shown.draws), [Ruler(draws) for draws in shown.draws]
    x, y = (r.label(shortened(label, 24)) for r, label in zip(rulers, shown.labels, strict=True))
    notes = ["Each chain should cover the same cloud as the others, which are grey.", cast.note]
    coloured = [part for part in cast if not part.is_rest]
    figure, panels = tiles("Chain by chain", notes, [], len(coloured), x.replace("\n", ", "), y)
    for axes, part in zip(panels, coloured, strict=True):
        others = np.setdiff1d(np.arange(view.trace.chains), part.chains)
        cloud(axes, Cast([part, Part("others", others, GREY)]), rulers, shown.draws, ticks=4)
        name(axes, part.label)
    return figure
