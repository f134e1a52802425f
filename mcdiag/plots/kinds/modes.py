"""Which chain is in which mode, and when."""

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array

from mcdiag.errors import InputError
from mcdiag.evidence import Evidence, Settings
from mcdiag.findings import Finding, Skipped
from mcdiag.numerics.outlines import in_columns
from mcdiag.plots.cast import Cast, cast_of
from mcdiag.plots.figure import (
    ALARM,
    FAINT,
    INK,
    Figure,
    counting,
    mark_key,
    sheet,
    shortened,
    styled,
)
from mcdiag.plots.panels import cloud, densities
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import Shown, View, view_of
from mcdiag.statistics import Names
from mcdiag.text import counted
from mcdiag.trace import Floats, Ints

COLUMNS, MOST_MISSED = 300, 3
TAG: dict[str, Any] = {
    "boxstyle": "circle,pad=0.2",
    "facecolor": "white",
    "edgecolor": INK,
    "linewidth": 0.6,
    "alpha": 0.9,
}


@styled()
def modes(
    source: Any,
    *,
    var_names: Names = None,
    burn_in: float | None = None,
    log_density: Callable[[Any], Any] | None = None,
    density_vars: Names = None,
) -> Figure:
    """The modes, and each chain's stays in them. An audit or `log_density` adds missed modes."""
    view = view_of(source, var_names, burn_in)
    if log_density is not None:
        picked = [density_vars] if isinstance(density_vars, str) else density_vars
        _search(view, Settings(log_density=log_density, density_vars=picked))
    found = view.evidence.modes
    missed = next(
        (f for f in view.findings if f.code == "missed-mode" and f.evidence["modes"]), None
    )
    unvisited = missed.evidence["modes"][:MOST_MISSED] if missed else []
    shown = _telling(view, missed)
    assignment = found.assignment if found else np.zeros(shown.draws.shape[1:], int)
    cast = cast_of(view, np.concatenate([shown.draws, assignment[None]]))

    said = "No separate modes were found in the draws."
    if found:
        crossings = counted(int(found.crossings.sum()), "crossing")
        said = f"The draws show {found.count} modes, with {crossings} between them."
    if unvisited:
        said += " The log density has mass where no chain went."
    keys = cast.dot_keys()
    keys += [mark_key("missed mode", ALARM, "*", markersize=9)] if unvisited else []
    blocks = assignment.max() + 1 + len(unvisited)
    figure, grid = sheet(
        "Modes",
        [said, "Every chain should visit every mode often.", cast.note],
        keys,
        widths=(1, 1.15),
        height=max(2.7, 0.36 * blocks),
        gaps=(1.15, 0),
    )
    where, when = grid[0]
    locations = [
        dict(zip(missed.evidence["labels"], mode["location"], strict=True))
        for mode in unvisited
        if missed
    ]
    stars = np.array([[place.get(label, np.nan) for place in locations] for label in shown.labels])
    _where(where, cast, shown, assignment, stars)
    _when(
        when, cast, assignment, [mode["share"] for mode in unvisited], int(view.trace.starts.min())
    )
    return figure


def _search(view: View, settings: Settings) -> None:
    """Put the outcome of a search for missed modes in place of the view's findings."""
    from mcdiag.checks import missed_mode

    view.surveyed = Evidence(view.trace, settings)
    outcome = next(missed_mode.check(view.surveyed))
    if isinstance(outcome, Skipped):
        raise InputError(f"the search for missed modes needs {outcome.needs}")
    view.findings = [outcome]


def _telling(view: View, missed: Finding | None) -> Shown:
    """The two scalars that best tell the modes apart."""
    found = view.evidence.modes
    order = [view.numbers[label] for label in missed.scalars[: 1 if found else 2]] if missed else []
    order += [*(found.scalars if found else ()), *view.worst_first[:2]]
    allowed = [scalar for scalar in dict.fromkeys(order) if scalar in view.candidates]
    return view.show(np.sort(allowed[:2]))


def _where(axes: Axes, cast: Cast, shown: Shown, assignment: Ints, stars: Floats) -> None:
    rulers = [
        Ruler(np.r_[draws.ravel(), star], compress=not len(star) and not assignment.any())
        for draws, star in zip(shown.draws, stars, strict=True)
    ]
    named = [r.label(shortened(label, 30)) for r, label in zip(rulers, shown.labels, strict=True)]
    named += ["density"]
    axes.set(title="Where", xlabel=named[0].replace("\n", ", "), ylabel=named[1])
    if len(rulers) == 2:
        cloud(axes, cast, rulers, shown.draws)
    else:
        densities(axes, cast, rulers[0], shown.draws[0])
        rulers[0].mark(axes, "x")

    def place(values: Floats) -> list[Any]:
        floor = np.full(values.shape[1:], 0.08 * axes.get_ylim()[1])
        return [*(ruler(value) for ruler, value in zip(rulers, values, strict=True)), floor][:2]

    axes.plot(*place(stars), "*", color=ALARM, markersize=13, markeredgewidth=0, clip_on=False)
    for mode in range(assignment.max() + 1 if assignment.any() else 0):
        x, y = place(np.median(shown.draws[:, assignment == mode], axis=1))
        axes.text(x, y, str(mode + 1), ha="center", va="center", fontsize=8, bbox=TAG)


def _when(axes: Axes, cast: Cast, assignment: Ints, missed: list[float], first: int) -> None:
    """A block for each mode, with a strip for each chain that is filled while it is there."""
    visited, length = int(assignment.max()) + 1, assignment.shape[1]
    names, across = [], (first, first + length)
    for mode in range(visited):
        inside = assignment == mode
        strips = np.array([inside[part.chains].mean(axis=0) for part in cast])
        shares = np.nanmean(in_columns(strips, COLUMNS)[1], axis=2)
        colors = to_rgba_array([part.color for part in cast])
        image = np.zeros((2 * len(cast) + 1, shares.shape[1], 4))  # a gap around every strip
        image[1::2] = colors[:, None]
        image[1::2, :, 3] = np.where(shares > 0, 0.3 + 0.7 * shares, 0)  # so that no visit is lost
        extent = (*across, mode + 0.45, mode - 0.45)
        axes.imshow(image, extent=extent, aspect="auto", interpolation="nearest", zorder=2)
        names.append(f"mode {mode + 1}\n{_percent(inside.mean())} of draws")
    for row, share in enumerate(missed, visited):
        axes.text(first + length / 2, row, "not visited", ha="center", va="center", color=ALARM)
        names.append(f"missed mode\n{_percent(share)} of mass")
    for row in range(len(names)):
        axes.axhspan(row - 0.45, row + 0.45, color=FAINT, alpha=0.5, linewidth=0)
    axes.set(title="When", xlabel="draw", xlim=across, ylim=(len(names) - 0.55, -0.45))
    axes.set_yticks(range(len(names)), names)
    axes.tick_params(left=False)
    axes.spines["left"].set_visible(False)
    counting(axes.xaxis)


def _percent(share: float) -> str:
    return f"{share:.0%}" if share >= 0.01 else f"{100 * share:.1g}%"
