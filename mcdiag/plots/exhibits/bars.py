"""Findings whose evidence is a handful of numbers."""

import numpy as np
from matplotlib import ticker

from mcdiag.findings import Finding
from mcdiag.plots.cast import cast_of, color_of
from mcdiag.plots.figure import (
    ALARM,
    GREY,
    INK,
    Figure,
    area_key,
    counting,
    line_key,
    sheet,
    shortened,
    styled,
)
from mcdiag.plots.panels import GUIDE
from mcdiag.plots.view import View

MOST_DEPARTURES = 10


@styled()
def mode_weights(view: View, finding: Finding) -> Figure:
    """Each mode's share of the draws beside its share of the mass."""
    times, masses, errors = (
        np.array(finding.evidence[k]) for k in ("times", "masses", "mass_errors")
    )
    keys = [area_key("share of the draws", INK), area_key("share of the mass, ± 2 errors", GREY)]
    reading = "A correct sampler spends time in each mode in proportion to its mass."
    figure, grid = sheet(
        "Time and mass by mode", [reading], keys, height=max(1.5, 0.45 * len(times))
    )
    axes, rows = grid[0, 0], np.arange(len(times))
    axes.barh(rows - 0.19, times, 0.36, color=INK)
    axes.barh(rows + 0.19, masses, 0.36, color=GREY, xerr=2 * errors, ecolor=INK)
    axes.set_yticks(rows, [f"mode {row + 1}" for row in rows])
    axes.xaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    axes.set(xlabel="share", xlim=(0, None), ylim=(len(rows) - 0.5, -0.5))
    axes.grid(axis="x")
    return figure


@styled()
def departures(view: View, finding: Finding) -> Figure:
    """How far the draws lie from the log density, in centre and in spread."""
    found = finding.evidence["departures"][:MOST_DEPARTURES]
    sizes, t = (np.array([departure[key] for departure in found]) for key in ("size", "t"))
    keys = [
        line_key("the draws, ± 2 standard errors", ALARM, marker="o", markersize=5),
        line_key("log_density", **GUIDE),
    ]
    reading = "Draws from the right target would lie on the dashed line."
    figure, grid = sheet(
        "Departures from the log density", [reading], keys, height=0.5 + 0.3 * len(found), left=2.1
    )
    axes, rows = grid[0, 0], np.arange(len(found))
    axes.axvline(0, **GUIDE)
    axes.errorbar(sizes, rows, xerr=2 * np.abs(sizes / t), fmt="o", color=ALARM, markersize=5)
    names = [f"{d['aspect']} of {shortened(d['scalar'] or 'all scalars', 20)}" for d in found]
    reach = 1.1 * np.max(np.abs(sizes) * (1 + 2 / np.abs(t)))
    axes.set_yticks(rows, names)
    axes.set(xlim=(-reach, reach), ylim=(len(rows) - 0.4, -0.6))
    axes.set_xlabel(
        "too low or narrow  ←  centre in sd, spread as a log ratio  →  too high or wide"
    )
    return figure


@styled()
def tree_depths(view: View, finding: Finding) -> Figure:
    """How often each chain's trajectories reached each depth."""
    depths = view.trace.stat("tree_depth")
    assert depths is not None
    cast, levels = cast_of(view, depths[None]), np.unique(depths[np.isfinite(depths)])
    reading = "Trajectories should end by turning round, not pile up at the greatest depth."
    keys = [area_key(part.label, part.color) for part in cast]
    figure, grid = sheet("Tree depth", [reading, cast.note], keys, height=1.8)
    axes, each = grid[0, 0], 0.8 / len(cast)
    for number, part in enumerate(cast):
        shares = [(depths[part.chains] == level).mean() for level in levels]
        axes.bar(levels - 0.4 + each * (number + 0.5), shares, each, color=part.color)
    axes.yaxis.set_major_formatter(ticker.PercentFormatter(1, decimals=0))
    axes.set(xlabel="tree depth", ylabel="share of transitions", xlim=(0.4, levels[-1] + 0.6))
    counting(axes.xaxis, 15)
    return figure


@styled()
def chain_lengths(view: View, finding: Finding) -> Figure:
    """Each chain's stored draws, and those of them that were audited."""
    lengths, trace = np.array(finding.evidence["lengths"]), view.trace
    reading = "The draws in colour were audited, and those in grey left out."
    figure, grid = sheet("Chain lengths", [reading], height=min(0.3 + 0.25 * len(lengths), 3))
    axes, colors = grid[0, 0], [color_of(chain) for chain in trace.chain_ids]
    axes.barh(range(len(lengths)), lengths, 0.7, color=GREY)
    axes.barh(trace.chain_ids, trace.draws, 0.7, left=trace.starts, color=colors)
    axes.set(xlabel="draw", ylabel="chain", ylim=(len(lengths) - 0.5, -0.5))
    counting(axes.xaxis, 6)
    counting(axes.yaxis, 8)
    return figure
