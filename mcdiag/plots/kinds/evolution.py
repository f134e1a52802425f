"""Whether more draws are helping."""

from typing import Any

import numpy as np
from matplotlib import ticker

from mcdiag.numerics.block import Block
from mcdiag.plots.figure import GREY, INK, Figure, counting, line_key, name, remark, sheet, styled
from mcdiag.plots.panels import GUIDE, prefixes
from mcdiag.plots.view import view_of, why_blank
from mcdiag.statistics import Names

STEPS = 16
BULK: dict[str, Any] = {"color": INK, "marker": "o", "markersize": 3, "linewidth": 1.2}
TAIL: dict[str, Any] = {"color": GREY, "marker": "s", "markersize": 3, "linewidth": 1.2}
RHAT: dict[str, Any] = BULK | {"markerfacecolor": "white", "markersize": 3.5}


@styled()
def evolution(
    source: Any, *, var_names: Names = None, burn_in: float | None = None, most: int | None = None
) -> Figure:
    """ESS and R-hat of the first draws, as more and more are counted."""
    view = view_of(source, var_names, burn_in)
    shown, counts = view.choose(most), prefixes(view.trace.draws, STEPS)
    blocks = (Block(shown.draws[..., :count]) for count in counts)
    courses = np.transpose([(b.ess_bulk(), b.ess_tail(), b.rhat()) for b in blocks])
    reading = "In a healthy run ESS grows in a straight line and R-hat sinks to 1."
    keys = [line_key("bulk ESS", **BULK), line_key("tail ESS", **TAIL), line_key("R-hat", **RHAT)]
    keys.append(line_key(f"ESS {view.ess_wanted:,.0f}, R-hat {view.rhat_wanted:g}", **GUIDE))
    figure, grid = sheet(
        "ESS and R-hat as draws accumulate",
        [reading, shown.note],
        keys,
        rows=len(courses),
        widths=(1, 1),
        height=2 if len(courses) == 1 else 1.1,
        gaps=(0.85, 0.52),
    )
    rows = zip(grid, shown.labels, shown.draws, courses, strict=True)
    for (left, right), label, draws, (bulk, tail, rhat) in rows:
        name(left, label, most=70)
        left.set_ylabel("ESS")
        right.set_ylabel("R-hat")
        for axes in (left, right):
            axes.set_xlim(0, 1.03 * counts[-1])
            counting(axes.xaxis, 5)
        if np.isnan(bulk).all():
            remark(left, why_blank(draws))
        else:
            left.axhline(view.ess_wanted, **GUIDE)
            left.plot(counts, tail, **TAIL)
            left.plot(counts, bulk, **BULK)
            top = 1.1 * max(view.ess_wanted, np.nanmax([bulk, tail]))
            left.set_ylim(-0.03 * top, top)
            counting(left.yaxis, 3)
        if not np.isfinite(rhat).any():
            remark(right, "infinite: no chain moves" if np.isinf(rhat).any() else why_blank(draws))
        else:
            right.axhline(view.rhat_wanted, **GUIDE)
            right.plot(counts, np.where(np.isfinite(rhat), rhat, np.nan), **RHAT)
            right.update_datalim([(0, 1)])
            right.margins(y=0.1)
            right.yaxis.set_major_locator(ticker.MaxNLocator(3, steps=[1, 2, 5, 10]))
    for axes in grid[-1]:
        axes.set_xlabel("draws counted in each chain")
    return figure
