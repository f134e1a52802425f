"""Run the checks, try the burn-in that they suggest, put root causes first, give the verdict."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, replace
from os import PathLike
from pathlib import Path
from typing import Any, Literal

import pandas as pd

from mcdiag import checks
from mcdiag.checks.burn_in import MOST_DROPPED
from mcdiag.checks.causes import root_causes_first
from mcdiag.checks.mode_facts import poorly_weighed
from mcdiag.checks.notes import without_stubs
from mcdiag.evidence import Evidence, Settings
from mcdiag.evidence.settings import USUAL_EVALUATIONS
from mcdiag.evidence.survey import SHORTEST_CHAIN
from mcdiag.findings import TITLES, Finding, Skipped, Verdict, verdict_of
from mcdiag.readers import trace_of
from mcdiag.report import data, terminal
from mcdiag.statistics import Names
from mcdiag.text import counted
from mcdiag.trace import Trace

MOST_BURN_IN_ROUNDS = 3


@dataclass(frozen=True, eq=False, repr=False)
class Audit:
    """The verdict on a run. `evidence` is of the draws summarised, `settled` of those after
    the suggested burn-in, to which the findings that follow `burn-in` refer."""

    findings: tuple[Finding, ...]
    skipped: tuple[Skipped, ...]
    evidence: Evidence
    settled: Evidence

    @property
    def verdict(self) -> Verdict:
        return verdict_of(self.findings)

    @property
    def summary(self) -> pd.DataFrame:
        return self.evidence.summary

    @property
    def notices(self) -> list[str]:
        """What was left out of the source."""
        return self.evidence.trace.notices

    @property
    def checked(self) -> list[str]:
        skipped = {skip.code for skip in self.skipped}
        every = (*checks.OF_THE_DRAWS, *checks.OF_THE_MODES, *checks.OF_THE_DENSITY)
        ran = {code for check in every for code in check.codes} - skipped
        return [code for code in TITLES if code in ran]

    def to_dict(self) -> dict[str, Any]:
        return data.audit_data(self)

    def to_html(self, path: str | PathLike[str] | None = None) -> str:
        """The report as one self-contained page, also written to `path` if there is one."""
        from mcdiag.report import html

        page = html.page(self)
        if path is not None:
            Path(path).write_text(page, encoding="utf-8")
        return page

    def _repr_html_(self) -> str:
        from mcdiag.report import html

        return html.card(self)

    def __repr__(self) -> str:
        return terminal.audit_text(self).plain


def audit(
    source: Any,
    log_density: Callable[[Any], Any] | None = None,
    *,
    var_names: Names = None,
    burn_in: float | Literal["auto"] | None = None,
    rhat_max: float | None = None,
    ess_min: float | None = None,
    ignore: str | Iterable[str] = (),
    density_vars: Names = None,
    vectorized: bool = False,
    max_evaluations: int = USUAL_EVALUATIONS,
) -> Audit:
    """Say whether a run can be trusted, what went wrong if not, and what to do.

    `burn_in` is a count, a fraction, or "auto" to drop what the audit finds. `rhat_max` and
    `ess_min` impose fixed limits, and `ignore` takes codes of findings to leave out.
    `log_density` takes one flat vector (a row each if `vectorized`) of all scalars or those of
    `density_vars`, and is called at up to `max_evaluations` points.
    """
    ignored, picked = tuple(_several(ignore)), density_vars and _several(density_vars)
    settings = Settings(
        rhat_max, ess_min, ignored, log_density, picked, vectorized, max_evaluations
    )
    trace = without_stubs(trace_of(source, var_names))
    automatic = burn_in == "auto"
    evidence = Evidence(trace.after(None if burn_in == "auto" else burn_in), settings)

    first = _run(checks.OF_THE_DRAWS, evidence)
    settled, outcomes = _after_burn_in(evidence, first)
    outcomes = outcomes + _run(checks.OF_THE_MODES + checks.OF_THE_DENSITY, settled)
    findings = _findings(outcomes)
    if settled is not evidence:
        start = _burn_in_finding(first, findings, settled.trace, automatic)
        findings = [*findings, start] if automatic else [start, *findings]
    skipped = [outcome for outcome in outcomes if isinstance(outcome, Skipped)]
    skipped += [Skipped(code, "to be taken out of `ignore`") for code in ignored]
    return Audit(tuple(findings), tuple(skipped), settled if automatic else evidence, settled)


def _several(names: str | Iterable[str]) -> list[str]:
    return [names] if isinstance(names, str) else list(names)


def _run(these: Sequence[checks.Check], evidence: Evidence) -> list[Finding | Skipped]:
    outcomes: list[Finding | Skipped] = []
    for check in these:
        if check.codes and set(check.codes) <= set(evidence.settings.ignore):
            continue
        if check.any_length or evidence.long_enough:
            outcomes += check.run(evidence)
        else:
            outcomes += [Skipped(code, f"{SHORTEST_CHAIN} draws a chain") for code in check.codes]
    return [outcome for outcome in outcomes if outcome.code not in evidence.settings.ignore]


def _findings(outcomes: Iterable[Finding | Skipped]) -> list[Finding]:
    return root_causes_first(outcome for outcome in outcomes if isinstance(outcome, Finding))


def _one(code: str, outcomes: Iterable[Finding | Skipped]) -> Finding | None:
    return next((o for o in outcomes if isinstance(o, Finding) and o.code == code), None)


def _after_burn_in(
    evidence: Evidence, first: list[Finding | Skipped]
) -> tuple[Evidence, list[Finding | Skipped]]:
    """Drop what `burn-in` suggests until it clears. If the scalars then drift, it was drift."""
    start = _one("burn-in", first)
    without_start = [outcome for outcome in first if outcome is not start]
    if start is None or _one("suspect-layout", first):
        return evidence, without_start
    settled, outcomes, trace = evidence, first, evidence.trace
    for _ in range(MOST_BURN_IN_ROUNDS):
        room = settled.trace.draws - max(round((1 - MOST_DROPPED) * trace.draws), 1)
        if room <= 0 or not (again := _one("burn-in", outcomes)):
            break
        settled = Evidence(
            settled.trace.after(min(again.evidence["burn_in"], room)), evidence.settings
        )
        outcomes = _run(checks.OF_THE_DRAWS, settled)

    drift = None if poorly_weighed(settled) else _one("drift", _findings(outcomes))
    unsettled = _one("burn-in", outcomes) or (drift and drift.involved & set(start.scalars[:1]))
    if unsettled and _one("drift", first):
        return evidence, without_start
    if again := _one("burn-in", outcomes):
        never = "They still have not after most of the run, so more is needed than can be dropped."
        advice = "Start nearer the posterior, or run a far longer warm-up."
        still = replace(again, code="drift", message=f"{again.message} {never}", advice=advice)
        outcomes = [
            still if o is again else o for o in outcomes if not (drift and o.code == "drift")
        ]
    return settled, outcomes


def _burn_in_finding(
    first: list[Finding | Skipped], remaining: list[Finding], trace: Trace, applied: bool
) -> Finding:
    """The first audit's `burn-in`, with all that dropping it cures folded in."""
    start = _one("burn-in", first)
    assert start
    verdict, drop = verdict_of(remaining), trace.burn_in
    left = {code for found in remaining for code in (found.code, *found.symptoms)}
    cured = [o.code for o in first if isinstance(o, Finding) and o.severity != "note"]
    after = "no problem is found" if verdict == "pass" else f'the verdict is "{verdict}"'
    advice = (
        f"Drop the first {counted(drop, 'draw')} of each chain (`burn_in={drop}`, or "
        f"`--burn-in {drop}`), which leaves {trace.draws:,}. Without them {after}"
        + ("." if verdict == "pass" else ", for the reasons that follow.")
    )
    if applied:
        advice = f"The first {counted(drop, 'draw')} of each chain were dropped. Drop them too."
    return replace(
        start,
        severity="note" if applied else start.severity,
        advice=advice,
        evidence={**start.evidence, "burn_in": drop, "verdict_after": verdict},
        symptoms=tuple(code for code in cured if code not in {*left, "burn-in"}),
    )
