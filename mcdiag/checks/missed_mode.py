"""`log_density` has a mode with real mass that no chain visited."""

from collections.abc import Iterator
from typing import Any

import numpy as np
from scipy import special

from mcdiag.density.function import Unavailable
from mcdiag.density.search import MissedMode, Search, search
from mcdiag.density.target import Target, target_of
from mcdiag.evidence import Evidence
from mcdiag.findings import Finding, Severity, Skipped
from mcdiag.text import counted, listed

CODE = "missed-mode"
MATTERS = 0.01  # share of the mass; a lighter mode is a note
SERIOUS = 0.05


def check(evidence: Evidence) -> Iterator[Finding | Skipped]:
    try:
        target = target_of(evidence)
        scalars = target.sample.scalars[target.free]
        result = search(target, np.searchsorted(evidence.trace.offsets, scalars, side="right"))
    except Unavailable as obstacle:
        yield Skipped(CODE, str(obstacle))
        return
    yield _found(target, result) if result.modes else _nothing_found(target, result)


def _found(target: Target, result: Search) -> Finding:
    modes, first = result.modes, result.modes[0]
    shares = special.softmax([0, *(mode.log_mass for mode in modes)])[1:]
    severity: Severity = "note"
    if shares[0] * np.exp(-2 * min(first.error, 0.5)) > MATTERS:
        severity = "fail" if shares.sum() > SERIOUS else "warn"
    moved = np.argsort(-np.abs(first.offset))[:5]
    moved = moved[np.abs(first.offset[moved]) > 0.1 * np.abs(first.offset).max()]
    place = listed(f"{target.labels[j]} = {first.location[target.free[j]]:.4g}" for j in moved)
    others = ""
    if len(modes) > 1:
        others = f" The search found {len(modes) - 1} more, with {_percent(shares[1:].sum())}."
    message = (
        f"A mode with {_percent(shares[0])} of the mass lies at {place}, {first.distance:,.0f} sd "
        f"from the draws and beyond a valley. {_visits(first)}, so R-hat and ESS cannot see it."
        f"{others}{_held(target)}"
    )
    advice = (
        'Start some chains at the points in this finding\'s evidence, under "starts" (`--json` '
        "prints them), and use a sampler that crosses between modes, such as parallel tempering, "
        "at several times the cost. Longer runs from the same starts are unlikely to help. If the "
        "mode is outside the model's support or only relabels it, have log_density return -inf "
        "there."
        if severity != "note"
        else "It matters only to estimates of events about as rare. The search is no proof that "
        "there are no other modes."
    )
    starts = [
        start.tolist()
        for mode, share in zip(modes, shares, strict=True)
        if mode is first or share > MATTERS
        for start in mode.starts
    ]
    described = [
        {"location": mode.location.tolist(), "share": float(share), "distance": mode.distance}
        for mode, share in zip(modes, shares, strict=True)
    ]
    return Finding(
        CODE,
        severity,
        message,
        advice,
        scalars=tuple(target.labels[j] for j in moved),
        evidence=_effort(target, result) | {"modes": described, "starts": starts},
    )


def _nothing_found(target: Target, result: Search) -> Finding:
    return Finding(
        CODE,
        "note",
        f"A search in {counted(target.frame.dimension, 'dimension')} found no unvisited mode, "
        f"with {counted(result.evaluations, 'evaluation')} of log_density and "
        f"{counted(result.climbs, 'climb')}. That is no proof: a mode narrower than the visited "
        f"one can escape any search, the more easily the more dimensions there are.{_held(target)}",
        "Raise max_evaluations to look harder, and start chains from dispersed points.",
        evidence=_effort(target, result) | {"modes": [], "starts": []},
    )


def _effort(target: Target, result: Search) -> dict[str, Any]:
    labels = target.sample.labels
    return {"labels": labels, "evaluations": result.evaluations, "climbs": result.climbs}


def _visits(mode: MissedMode) -> str:
    return "Hardly any draws lie in it" if mode.draws else "No chain visited it"


def _held(target: Target) -> str:
    labels = [target.sample.labels[column] for column in target.given]
    return f" The search held {listed(labels)} fixed." if labels else ""


def _percent(share: float) -> str:
    if share > 0.995:
        return "nearly all"
    return f"about {share:.0%}" if share > 0.095 else f"about {100 * share:.2g}%"
