"""The one figure that shows each finding."""

from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from mcdiag import plots
from mcdiag.errors import InputError
from mcdiag.findings import Finding
from mcdiag.numerics.outlines import most_dependent
from mcdiag.plots.exhibits import bars
from mcdiag.plots.exhibits.copies import copies
from mcdiag.plots.exhibits.joint import chain_by_chain
from mcdiag.plots.figure import Figure
from mcdiag.plots.view import View, series_name, view_of

if TYPE_CHECKING:
    from mcdiag.auditing import Audit

Show = Callable[[View, Finding], Figure | None]


def finding(audit: "Audit", code: str | None = None) -> Figure:
    """The report's figure for the finding with this code, or for the root cause."""
    if not hasattr(audit, "findings"):
        raise InputError(f"finding needs the result of mcdiag.audit, not {type(audit).__name__}")
    found = next((found for found in audit.findings if code in (None, found.code)), None)
    if found is None:
        raise InputError(f"the audit has no finding{f' {code!r}' if code else ''} to show")
    if (figure := figure_for(audit, found)) is None:
        raise InputError(f"the note {found.code!r} has no figure")
    return figure


def figure_for(audit: "Audit", finding: Finding) -> Figure | None:
    """None for a note that has nothing to show."""
    view = view_of(audit, None, None)
    if finding.code != "burn-in":
        view = View(audit.settled.trace, audit.settled, audit.findings, unsettled=0)
    elif audit.settled is audit.evidence:  # the burn-in was dropped: show it all the same
        trace = replace(view.trace, burn_in=0)
        view = View(trace, unsettled=finding.evidence["burn_in"])
    view = replace(view, findings=[finding, *view.findings])
    if named := _named_series(view, finding):
        view = replace(view, only=np.array(named), ordered=True)
    show = SHOWN_BY.get(finding.code)
    return show(view, finding) if show else None


def _named_series(view: View, finding: Finding) -> list[int]:
    """The combination of scalars that the finding speaks of, or else its scalars, lp included."""
    evidence = view.evidence
    directions = np.flatnonzero(evidence.is_direction).tolist()
    spoken_of = [
        series for series in directions if series_name(evidence, series) in finding.message
    ]
    if spoken_of and finding.evidence.get("aspect") != "joint":
        return spoken_of
    return [view.numbers.get(label, view.trace.scalars) for label in finding.scalars]


def _by(kind: str, **options: int) -> Show:
    return lambda view, _: getattr(plots, kind)(view, **options)


def _pair(view: View) -> View:
    """The finding's first scalar and the one that depends on it most; or else the worst two."""
    first, panel = view.worst_first[0], view.evidence.panel
    scalars = [*view.worst_first[:2], *replace(view, only=None, ordered=False).worst_first[:2]]
    if panel and first in panel.scalars and view.evidence.long_enough:
        scores = panel.scores.reshape(len(panel.scalars), -1)
        scalars.insert(
            1, panel.scalars[most_dependent(scores, panel.scalars.tolist().index(first))]
        )
    return replace(view, only=np.array(list(dict.fromkeys(scalars))[:2]), ordered=True)


def _scatter(view: View, finding: Finding) -> Figure:
    return plots.pairs(_pair(view))


def _modes(view: View, finding: Finding) -> Figure | None:
    if finding.code == "missed-mode" and not finding.evidence["modes"]:
        return None
    if finding.code != "missed-mode" and view.evidence.modes is None:
        return plots.trace(view, most=3)
    return plots.modes(replace(view, only=None, ordered=False))


def _disagreement(view: View, finding: Finding) -> Figure:
    if finding.evidence.get("aspect") == "joint" and len(finding.scalars) > 1:
        return chain_by_chain(view)
    return plots.rank_ecdf(view, most=3)


def _transposed(view: View, finding: Finding) -> Figure:
    shown = view.choose(1)
    figure = plots.trace({shown.labels[0]: shown.draws[0].T})
    figure.texts[0].set_text("Trace, with chains and draws swapped")
    return figure


def _depths(view: View, finding: Finding) -> Figure:
    show = _scatter if view.trace.stat("tree_depth") is None else bars.tree_depths
    return show(view, finding)


def _wrong_target(view: View, finding: Finding) -> Figure:
    show = bars.departures if "departures" in finding.evidence else _scatter
    return show(view, finding)


def _too_short(view: View, finding: Finding) -> Figure:
    return (plots.evolution if view.evidence.long_enough else plots.trace)(view, most=2)


SHOWN_BY: dict[str, Show] = {
    "suspect-layout": _transposed,
    "non-finite": _by("trace", most=2),
    "duplicate-chains": copies,
    "stuck": _by("trace", most=2),
    "burn-in": _by("trace", most=2),
    "label-switching": _by("trace", most=3),
    "trapped": _modes,
    "rare-switching": _modes,
    "drift": _by("trace", most=2),
    "divergences": _scatter,
    "tree-depth": _depths,
    "low-bfmi": _by("energy"),
    "periodic": _by("autocorrelation", most=2),
    "slow-mixing": _by("autocorrelation", most=3),
    "too-short": _too_short,
    "not-mixed": _disagreement,
    "heavy-tails": _by("running_mean", most=2),
    "mode-weights": bars.mode_weights,
    "missed-mode": _modes,
    "wrong-target": _wrong_target,
    "rounded": _by("trace", most=2),
    "unequal-chains": bars.chain_lengths,
    "multimodal": _modes,
    "ensemble": _by("autocorrelation", most=3),
    "single-chain": _by("rank_ecdf", most=3),
}
