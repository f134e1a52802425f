"""What the checks and the plots know about a run."""

from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, TypeVar, cast

import numpy as np

from mcdiag import blocks
from mcdiag.evidence.modes import Modes, find_modes
from mcdiag.evidence.orientation import oriented
from mcdiag.evidence.panel import Panel, choose
from mcdiag.evidence.settings import Settings
from mcdiag.evidence.survey import SHORTEST_CHAIN, Columns, merge, stack, survey
from mcdiag.numerics.block import Block
from mcdiag.numerics.significance import needed_surprise
from mcdiag.numerics.valleys import CLEAR_VALLEY
from mcdiag.statistics import as_table
from mcdiag.trace import Bools, Floats, Ints, Trace

__all__ = ["Evidence", "Modes", "Settings"]

Value = TypeVar("Value")


class Evidence:
    """The survey of a trace, and access to the draws of a few scalars.

    `scalars` has a column for each thing that the survey measures. `series` has the same columns,
    with further rows for lp and for the panel's directions, which are checked like any scalar.
    """

    def __init__(self, trace: Trace, settings: Settings | None = None) -> None:
        self.trace, self.settings = trace, settings or Settings()
        surveyed = merge(blocks.map_blocks(trace, survey, merge))
        self.summary = as_table(trace, surveyed.summary)
        self.scalars: Columns = surveyed.summary | surveyed.measures
        self.sums = surveyed.sums
        self.finite: Bools = self.scalars["finite"]
        self.constant: Bools = self.scalars["constant"]
        self.long_enough = trace.draws >= SHORTEST_CHAIN
        lp = trace.stat("lp")
        self.stored_lp = None if lp is None or np.isnan(lp).all() else lp
        self._memo: dict[object, Any] = {}

    def once(self, function: Callable[["Evidence"], Value]) -> Value:
        """`function(self)`, remembered: for what several checks share."""
        if function not in self._memo:
            self._memo[function] = function(self)
        return cast(Value, self._memo[function])

    @cached_property
    def panel(self) -> Panel | None:
        """None if no scalar moves."""
        trace = self.trace
        chosen = choose(self.scalars, _moving(self.scalars), trace.chains * trace.draws)
        if not len(chosen):
            return None
        return Panel(chosen, Block(blocks.fetch(trace, chosen)), ~self.scalars["discrete"][chosen])

    @cached_property
    def _further(self) -> Floats:
        """The draws of the series that are not scalars."""
        parts = [np.empty((0, self.trace.chains, self.trace.draws))]
        if self.stored_lp is not None:
            parts.append(self.stored_lp[None])
        if self.panel and self.long_enough:
            parts.append(self.panel.project(self.panel.directions))
        return np.concatenate(parts)

    @cached_property
    def series(self) -> Columns:
        further = self._further
        spans = blocks.spans(len(further), self.trace.chains * self.trace.draws)
        parts = blocks.in_threads(lambda span: survey(further[span.start : span.stop], 0), spans)
        return stack([self.scalars, *(part.summary | part.measures for part in parts)])

    @cached_property
    def moving(self) -> Bools:
        """The series that can be judged: finite, and varying by more than rounding."""
        return _moving(self.series)

    @cached_property
    def is_direction(self) -> Bools:
        return np.arange(len(self.moving)) >= self._first_direction

    @property
    def _first_direction(self) -> int:
        return self.trace.scalars + (self.stored_lp is not None)

    def needed_surprise(self, tests_each: float = 1) -> float:
        """The threshold for a check that makes this many tests of every series."""
        return needed_surprise(tests_each * self.moving.sum())

    def fetch(self, series: Sequence[int] | Ints) -> Floats:
        """The draws of a few series, as (series, chain, draw)."""
        numbers = np.asarray(series, np.int64)
        out = np.empty((len(numbers), self.trace.chains, self.trace.draws))
        further = numbers >= self.trace.scalars
        out[~further] = blocks.fetch(self.trace, numbers[~further])
        if further.any():
            out[further] = self._further[numbers[further] - self.trace.scalars]
        return out

    def labels(self, series: Sequence[int] | Ints) -> list[str]:
        """The scalars behind some series, in their order; a direction gives its main ones."""
        labels: dict[str, None] = {}
        for number in series:
            if number < self.trace.scalars:
                labels[self.trace.labels[number]] = None
            elif number < self._first_direction:
                labels["lp"] = None
            elif self.panel:
                weights = self.panel.directions[number - self._first_direction]
                labels |= dict.fromkeys(self.labels(self.panel.main_scalars(weights)))
        return list(labels)

    @cached_property
    def lp(self) -> Floats | None:
        """The stored lp with its sign verified."""
        if self.stored_lp is None or self.panel is None:
            return None
        modes = self.modes.assignment if self.modes else np.zeros(self.stored_lp.shape, np.int64)
        return oriented(self.stored_lp, self.trace.stat("energy"), self.panel.standard, modes)

    @cached_property
    def modes(self) -> Modes | None:
        """None unless the draws show two or more."""
        if not self.long_enough or self.panel is None or not self.panel.continuous.any():
            return None
        series = self.series
        hints = series["valley_depth"] >= CLEAR_VALLEY
        hints |= series["disagreement"][:, 0] > self.needed_surprise()
        hints |= series["ess_bulk"] < self.settings.ess_wanted
        if not hints.any():
            return None
        columns = (series[name][self.panel.scalars] for name in ("valley_depth", "smallest_gap"))
        return find_modes(self.panel, *columns)


def lattice_bound(columns: Columns) -> Bools:
    """Series whose few values are neighbours in the last digit kept, decimal or binary."""
    gap, size = columns["smallest_gap"], np.maximum(-columns["low"], columns["high"])
    with np.errstate(invalid="ignore", over="ignore"):
        steps = size / gap
        narrow = (columns["high"] - columns["low"]) / gap < 12
        decimal = np.abs(np.log10(gap) - np.round(np.log10(gap))) < 0.01
    # Whole numbers are counts, years or states until they have six digits.
    bound: Bools = narrow & (steps >= np.where(decimal & (gap < 0.5), 30, 1e5)) & np.isfinite(gap)
    return bound


def _moving(columns: Columns) -> Bools:
    moving: Bools = columns["finite"] & ~columns["constant"] & ~lattice_bound(columns)
    return moving
