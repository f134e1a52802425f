"""How long each chain remembers."""

from numbers import Integral
from typing import Any

import numpy as np

from mcdiag.errors import InputError
from mcdiag.numerics.block import Block
from mcdiag.plots.cast import cast_of
from mcdiag.plots.figure import Figure, counting, name, remark, styled, tiles
from mcdiag.plots.panels import GUIDE
from mcdiag.plots.view import view_of, why_blank
from mcdiag.statistics import Names
from mcdiag.text import counted
from mcdiag.trace import Floats

FORGOTTEN, FEWEST_LAGS, MOST_POINTS = 0.1, 20, 400


@styled()
def autocorrelation(
    source: Any,
    *,
    var_names: Names = None,
    burn_in: float | None = None,
    most: int | None = None,
    max_lag: int | None = None,
) -> Figure:
    """Each chain's autocorrelation, out to where it has died away or to `max_lag`."""
    if max_lag is not None and not (isinstance(max_lag, Integral) and max_lag >= 1):
        raise InputError(f"max_lag must be a whole number from 1, not {max_lag!r}")
    view = view_of(source, var_names, burn_in)
    shown = view.choose(most)
    cast = cast_of(view, shown.draws)
    reading = "The sooner it falls to zero, the more each draw is worth."
    notes = [reading, shown.note, cast.note]
    figure, panels = tiles(
        "Autocorrelation", notes, cast.keys(), len(shown.labels), "lag", "autocorrelation"
    )
    for axes, label, draws in zip(panels, shown.labels, shown.draws, strict=True):
        values = Block(draws[None]).autocorrelation()[0]
        still = np.isnan(values[:, 0])
        if still.all():
            name(axes, label)
            remark(axes, why_blank(draws, "no chain moves"))
            continue
        name(axes, label, f"{counted(still.sum(), 'chain')} still" if still.any() else "")
        last = min(max_lag or _lags_worth_showing(values[~still]), draws.shape[1] - 1)
        lags = np.arange(0, last + 1, last // MOST_POINTS | 1)
        axes.axhline(0, **GUIDE)
        cast.lines(axes, lags, values[:, lags])
        axes.set(xlim=(0, last), ylim=(min(-0.2, np.nanmin(values[:, lags]) - 0.05), 1.03))
        axes.locator_params("y", nbins=4, steps=[1, 5, 10])
        counting(axes.xaxis)
    return figure


def _lags_worth_showing(values: Floats) -> int:
    """Four times as far as it takes to fade, which also shows a cycle's return."""
    faded = np.flatnonzero(values.mean(axis=0) < FORGOTTEN)
    half = values.shape[1] // 2
    return max(FEWEST_LAGS, min(4 * int(faded[0]), half) if len(faded) else half)
