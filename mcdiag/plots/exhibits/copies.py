"""`duplicate-chains`."""

import numpy as np

from mcdiag.findings import Finding
from mcdiag.numerics.outlines import lag_between
from mcdiag.plots.cast import color_of
from mcdiag.plots.figure import Figure, counting, line_key, mark_key, name, sheet, styled
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import View
from mcdiag.text import counted

WINDOW = 120


@styled()
def copies(view: View, finding: Finding) -> Figure:
    """The last draws of a chain, with its copy drawn on top."""
    first, second = finding.evidence["groups"][0][:2]
    shown = view.show(np.nanargmax(view.evidence.scalars["distinct"], keepdims=True))
    places = np.searchsorted(view.trace.chain_ids, [first, second])
    original, copy = shown.draws[0, places]
    lag = lag_between(original, copy)
    draws = np.arange(max(-lag, 0), len(original) - max(lag, 0))[-WINDOW:]
    moved = f", moved {'back' if lag > 0 else 'on'} {counted(abs(lag), 'draw')}" if lag else ""
    keys = [
        line_key(f"chain {first}", color_of(first)),
        mark_key(f"chain {second}{moved}", color_of(second), "o"),
    ]
    reading = "Independent chains would go their own ways. These take the same steps."
    figure, grid = sheet("Copied chains", [reading], keys, height=1.9, left=0.95)
    axes, values = grid[0, 0], np.array([original[draws], copy[draws + lag]])
    ruler = Ruler(values)
    numbers = view.trace.starts[places[0]] + draws
    axes.plot(numbers, ruler(values[0]), color=color_of(first))
    axes.plot(numbers, ruler(values[1]), "o", color=color_of(second), markersize=3.2)
    name(axes, shown.labels[0])
    ruler.mark(axes, "y")
    counting(axes.xaxis, 6)
    axes.set(xlabel="draw", ylabel=ruler.label(), xmargin=0.01)
    return figure
