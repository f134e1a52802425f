"""The user's log density behind its guards and its budget."""

import warnings
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcdiag.progress import progress
from mcdiag.trace import Floats

# Each job has a fixed share of `max_evaluations`, so that no result depends on their order.
# The rest pays for the one batch of a vectorised function that may be lost to an exception.
SHARES = {
    "Reading the log density": 0.13,
    "Testing the draws against the log density": 0.26,
    "Weighing the modes": 0.04,
    "Searching for missed modes": 0.56,
}
READING, TESTING, WEIGHING, SEARCHING = SHARES


class Unavailable(Exception):
    """A check cannot run. The message says what it needs."""


class OutOfBudget(Unavailable):
    def __init__(self) -> None:
        super().__init__("a larger max_evaluations")


@dataclass
class LogDensity:
    """Maps rows of points to log densities: -inf wherever the function gives no finite number."""

    function: Callable[[Floats], Any]
    vectorized: bool
    max_evaluations: int
    lower: Floats  # limits that the function may take for granted
    upper: Floats
    raised: Exception | None = None  # the first exception, kept for the error message

    def __call__(self, points: Floats) -> Floats:
        inside = ~((points < self.lower) | (points > self.upper)).any(1)
        values = np.full(len(points), -np.inf)
        values[inside] = self._evaluate(points[inside])
        return np.where(np.isfinite(values), values, -np.inf)

    @property
    def batch(self) -> int:
        return int(np.clip(self.max_evaluations * (1 - sum(SHARES.values())), 1, 4096))

    @contextmanager
    def job(self, name: str) -> Iterator["Allowance"]:
        limit = int(SHARES[name] * self.max_evaluations)
        with (
            progress(name, limit) as advance,
            warnings.catch_warnings(action="ignore"),
            np.errstate(all="ignore"),
        ):
            yield Allowance(self, limit, advance)

    def _evaluate(self, points: Floats) -> Floats:
        # An exception in a batch does not say which row is at fault, so it ends the batches.
        if self.vectorized and self.raised is None and len(points):
            try:
                return np.asarray(self.function(points.copy()), float).reshape(len(points))
            except Exception as error:
                self.raised = error
        rows = points[:, None] if self.vectorized else points
        return np.array([self._one(row) for row in rows], float)

    def _one(self, point: Floats) -> float:
        try:
            value = self.function(point)
            return value if isinstance(value, float) else np.asarray(value, float).item()
        except Exception as error:
            self.raised = self.raised or error
            return -np.inf


@dataclass
class Allowance:
    """The log density with one job's budget. Points lie along the last axis."""

    density: LogDensity
    limit: int
    advance: Callable[[float], None]
    spent: int = 0

    @property
    def left(self) -> int:
        return self.limit - self.spent

    def __call__(self, points: Floats) -> Floats:
        rows = points.reshape(-1, points.shape[-1])
        if len(rows) > self.left:
            raise OutOfBudget
        self.spent += len(rows)
        values = np.empty(len(rows))
        step = self.density.batch if self.density.vectorized else 64
        for start in range(0, len(rows), step):
            batch = rows[start : start + step]
            values[start : start + step] = self.density(batch)
            self.advance(len(batch))
        return values.reshape(points.shape[:-1])
