"""A paragraph for a paper's methods, which claims no more than the audit found."""

from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from mcdiag import __version__
from mcdiag.text import counted, listed

if TYPE_CHECKING:
    from mcdiag.auditing import Audit


class Extremes(NamedTuple):
    """The worst diagnostics of a run, as text; None where there is none."""

    rhat: str | None
    ess_bulk: str | None
    ess_tail: str | None
    divergences: str | None


def extremes(audit: "Audit") -> Extremes:
    """Rounded towards the worse, so that "at most" and "at least" are true."""
    table, diverging = audit.summary, audit.evidence.trace.stat("diverging")
    rhat = np.ceil(1000 * table["rhat"].max()) / 1000
    bulk, tail = (np.floor(table[name].min()) for name in ("ess_bulk", "ess_tail"))
    return Extremes(
        None if np.isnan(rhat) else f"{rhat:.3f}" if rhat < 1e3 else f"{rhat:.3g}",
        None if np.isnan(bulk) else f"{bulk:,.0f}",
        None if np.isnan(tail) else f"{tail:,.0f}",
        None if diverging is None else f"{np.sum(diverging > 0):,}",
    )


def paragraph(audit: "Audit") -> str:
    return " ".join(filter(None, [_run(audit), *_diagnostics(audit), *_outcome(audit)]))


def _run(audit: "Audit") -> str:
    trace = audit.evidence.trace
    chains = counted(trace.chains, "ensemble walker" if trace.is_ensemble else "chain")
    dropped = f", after discarding the first {trace.burn_in:,} of each" if trace.burn_in else ""
    return (
        f"We assessed {chains} of {counted(trace.draws, 'draw')}{dropped}, "
        f"with mcdiag {__version__}."
    )


def _diagnostics(audit: "Audit") -> list[str]:
    worst, table, said = extremes(audit), audit.summary, []
    defined = int(table["ess_bulk"].notna().sum())
    if defined:
        over = f"Over {counted(defined, 'scalar')}," if defined > 1 else "For one scalar,"
        said.append(
            f"{over} the rank-normalised split R-hat (Vehtari et al. 2021) was at most "
            f"{worst.rhat}, and the bulk and tail effective sample sizes were at least "
            f"{worst.ess_bulk} and {worst.ess_tail}."
        )
    if undefined := len(table) - defined:
        said.append(f"The effective sample size was undefined for {counted(undefined, 'scalar')}.")
    if worst.divergences is not None:
        count = "none" if worst.divergences == "0" else worst.divergences
        said.append(f"Of the sampler's transitions, {count} diverged.")
    return said


def _outcome(audit: "Audit") -> list[str]:
    faults = [found.title for found in audit.findings if found.severity != "note"]
    problems = "; ".join(title[0].lower() + title[1:] for title in faults)
    said = [
        {
            "pass": "The checks found no problem, which does not prove convergence.",
            "warn": f"The checks gave a warning: {problems}.",
            "fail": f"The run failed the checks: {problems}.",
        }[audit.verdict]
    ]
    if ignored := audit.evidence.settings.ignore:
        said.append(f"We left out the checks for {listed(ignored, most=len(ignored))}.")
    searches = [found for found in audit.findings if found.code == "missed-mode"]
    if not searches:
        said.append("We did not search for modes that no chain visited.")
    elif searches[0].severity == "note":
        said.append("A search of the log density found no unvisited mode of appreciable mass.")
    return said
