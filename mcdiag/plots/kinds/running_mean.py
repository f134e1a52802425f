"""Whether the mean is settling, and how well it is known."""

import math
from typing import Any

import numpy as np

from mcdiag.numerics.block import Block
from mcdiag.numerics.outlines import extremes, running_means
from mcdiag.plots.cast import cast_of
from mcdiag.plots.figure import (
    INK,
    Figure,
    area_key,
    counting,
    line_key,
    name,
    remark,
    sheet,
    styled,
)
from mcdiag.plots.panels import prefixes
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import view_of, why_blank
from mcdiag.statistics import Names

COLUMNS, STEPS = 400, 24
SETTLING = 0.04  # the share of the run whose wild first means do not set the scale
BAND: dict[str, Any] = {"alpha": 0.14, "linewidth": 0}


@styled()
def running_mean(
    source: Any, *, var_names: Names = None, burn_in: float | None = None, most: int | None = None
) -> Figure:
    """The mean so far, of each chain and of all, with two Monte Carlo standard errors."""
    view = view_of(source, var_names, burn_in)
    shown, length = view.choose(most), view.trace.draws
    cast, steps = cast_of(view, shown.draws), prefixes(length, STEPS)
    reading = "The means should close in on one value. Late jumps are the mark of heavy tails."
    several = view.trace.chains > 1
    keys = [
        *cast.keys(),
        *[line_key("all chains", INK)] * several,
        area_key("± 2 MCSE", INK, **BAND),
    ]
    figure, grid = sheet(
        "Running mean",
        [reading, shown.note, cast.note],
        keys,
        rows=len(shown.labels),
        height=2.2 if len(shown.labels) == 1 else 1.1,
        gaps=(0, 0.52),
        left=0.95,
    )
    for axes, label, draws in zip(grid[:, 0], shown.labels, shown.draws, strict=True):
        if not np.isfinite(draws).all() or draws.min() == draws.max():
            name(axes, label)
            remark(axes, why_blank(draws))
            continue
        block = Block(draws[None])
        mean, unit = block.mean()[0], block.units[0]
        means = mean + unit * running_means(block.centred[0])
        pooled = mean + unit * running_means(block.centred[0].mean(axis=0))
        errors = np.array([Block(draws[None, :, :count]).mcse_mean()[0] for count in steps])
        band = pooled[steps - 1] + 2 * np.array([-errors, errors])
        late = means[:, int(SETTLING * length) :]
        ruler = Ruler(np.r_[np.linspace(late.min(), late.max()), band.ravel()], compress=False)

        kept = np.union1d(
            extremes(pooled, COLUMNS), np.linspace(0, length - 1, COLUMNS).astype(int)
        )
        axes.fill_between(steps, *ruler(band), color=INK, **BAND)
        cast.lines(axes, kept + 1, ruler(means[:, kept]), 0.9)
        if several:
            axes.plot(kept + 1, ruler(pooled[kept]), color=INK, linewidth=1.4, zorder=4)
        ruler.mark(axes, "y")
        axes.set(xlim=(0, length), ylabel=ruler.label("mean"))
        counting(axes.xaxis, 6)
        name(axes, label, _estimate(mean, errors[-1]))
    grid[-1, 0].set_xlabel("draws counted in each chain")
    return figure


def _estimate(mean: float, error: float) -> str:
    if not 0 < error < math.inf:
        return f"mean {mean:.4g}"
    last = math.floor(math.log10(error)) - 1  # the place of the error's second digit
    if -8 <= last <= 6:
        return "mean {:,.{n}f}, MCSE {:,.{n}f}".format(
            round(mean, -last), round(error, -last), n=max(-last, 0)
        )
    digits = math.floor(math.log10(max(abs(mean), error))) - last
    return f"mean {mean:.{digits}e}, MCSE {error:.1e}"
