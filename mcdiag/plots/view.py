"""What a plot is to show: a run, and which of its scalars and chains."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from numbers import Integral
from typing import Any

import numpy as np

from mcdiag import blocks
from mcdiag.checks.common import Affected
from mcdiag.errors import InputError
from mcdiag.evidence import Evidence
from mcdiag.evidence.settings import USUAL_ESS
from mcdiag.evidence.survey import Columns, stack
from mcdiag.findings import Finding
from mcdiag.numerics.block import Block
from mcdiag.plots.figure import shortened
from mcdiag.readers import load
from mcdiag.statistics import Names, open_trace
from mcdiag.text import counted, listed
from mcdiag.trace import Floats, Ints, Trace

USUAL_RHAT = 1.01
ALL_UP_TO, WORST_FEW = 8, 6


@dataclass(eq=False)
class View:
    """Work is done only when a plot asks for it, and an audit's evidence is reused."""

    trace: Trace
    surveyed: Evidence | None = None
    findings: Sequence[Finding] = ()
    only: Ints | None = None  # the scalars to choose from, if not all
    ordered: bool = False  # whether `only` is a finding's own list, the worst first
    unsettled: int | None = None  # the draws that an audit would drop

    @cached_property
    def evidence(self) -> Evidence:
        self.surveyed = self.surveyed or Evidence(self.trace)
        return self.surveyed

    @cached_property
    def candidates(self) -> Ints:
        return np.arange(self.trace.scalars) if self.only is None else self.only

    @cached_property
    def numbers(self) -> dict[str, int]:
        return {label: number for number, label in enumerate(self.trace.labels)}

    @property
    def ess_wanted(self) -> float:
        return self.surveyed.settings.ess_wanted if self.surveyed else USUAL_ESS

    @property
    def rhat_wanted(self) -> float:
        return (self.surveyed and self.surveyed.settings.rhat_max) or USUAL_RHAT

    @cached_property
    def worst_first(self) -> Ints:
        """Those that the findings name, and then the others by R-hat and ESS."""
        if self.ordered:
            return self.candidates
        if self.surveyed:
            columns = self.surveyed.scalars
        else:
            columns = stack(list(blocks.map_blocks(self.trace, _diagnostics)))
        excess = (columns["rhat"] - 1) / (USUAL_RHAT - 1)
        badness = np.fmax(excess, USUAL_ESS / np.fmin(columns["ess_bulk"], columns["ess_tail"]))
        badness = np.where(columns["finite"], np.nan_to_num(badness, nan=-1), np.inf)
        named = np.zeros(len(badness), bool)
        for finding in self.findings:
            if finding.severity != "note" and len(finding.involved) < self.trace.scalars:
                named[[self.numbers[s] for s in finding.scalars[:3] if s in self.numbers]] = True
        order = np.lexsort((-badness, ~named))
        return order[np.isin(order, self.candidates)]

    def choose(self, most: int | None, constants: bool = False, limit: int = 100) -> "Shown":
        """Every candidate if there are few, else the worst."""
        count = len(self.candidates)
        if most is None:
            most = count if count <= ALL_UP_TO else WORST_FEW
        if not isinstance(most, Integral) or not 1 <= most <= limit:
            raise InputError(f"most must be a whole number from 1 to {limit}, not {most!r}")
        if count <= most:
            shown = self.show(self.candidates)
        else:
            among = "those affected" if self.ordered else counted(count, "scalar")
            note = f"The worst {most} of {among}."
            shown = self.show(self.worst_first[:most], note)
        return shown if constants else shown.without_constants()

    def show(self, scalars: Ints, note: str = "") -> "Shown":
        if self.surveyed:  # which also knows the series after the scalars: lp and directions
            labels = [series_name(self.surveyed, scalar) for scalar in scalars]
            return Shown(scalars, labels, self.surveyed.fetch(scalars), note)
        labels = [self.trace.labels[scalar] for scalar in scalars]
        return Shown(scalars, labels, blocks.fetch(self.trace, scalars), note)


@dataclass(frozen=True)
class Shown:
    scalars: Ints
    labels: list[str]
    draws: Floats  # (scalar, chain, draw)
    note: str  # how they were chosen

    def without_constants(self) -> "Shown":
        """They would be empty panels; but where all are constant, those say so."""
        varies = self.draws.min(axis=(1, 2)) != self.draws.max(axis=(1, 2))
        if varies.all() or not varies.any():
            return self
        labels = np.array(self.labels, object)
        left_out = listed((shortened(label, 30) for label in labels[~varies]), most=3)
        note = f"{self.note} Constant, and left out: {left_out}.".strip()
        return Shown(self.scalars[varies], labels[varies].tolist(), self.draws[varies], note)


def view_of(source: Any, var_names: Names, burn_in: float | None) -> View:
    """From anything that `load` reads, an audit, or a view that the report has prepared."""
    if isinstance(source, View):
        return source
    if not isinstance(evidence := getattr(source, "evidence", None), Evidence):
        return View(open_trace(source, var_names, burn_in))
    if burn_in:
        view = View(evidence.trace.after(burn_in), None, source.findings)
    else:
        unsettled = source.settled.trace.burn_in - evidence.trace.burn_in
        view = View(evidence.trace, evidence, source.findings, unsettled=unsettled)
    if var_names is not None:
        wanted = Trace.of(load(view.trace.tree, var_names=var_names)).labels
        view.only = np.array([view.numbers[label] for label in wanted])
    return view


def series_name(evidence: Evidence, series: int) -> str:
    """As the findings name it."""
    further = series >= evidence.trace.scalars and bool(evidence.is_direction[series])
    return str(Affected(np.array([series]), evidence.labels([series]), further))


def why_blank(draws: Floats, otherwise: str = "too few draws") -> str:
    """Why a scalar's (chain, draw) values have no diagnostics."""
    if not np.isfinite(draws).all():
        return "undefined: some draws\nare NaN or infinite"
    return f"constant at {draws.flat[0]:.6g}" if draws.min() == draws.max() else otherwise


def _diagnostics(draws: Floats, _: int) -> Columns:
    block = Block(draws)
    ess = {"ess_bulk": block.ess_bulk(), "ess_tail": block.ess_tail()}
    return {**ess, "rhat": block.rhat(), "finite": block.finite}
