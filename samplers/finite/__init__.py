"""Chains on finitely many states, where convergence can be computed and not just estimated.

Each function takes a transition matrix, whose entry (i, j) is the chance of going from i to j.
"""

from samplers.finite.convergence import (
    autocorrelation_time,
    probability_not_met,
    total_variation,
)
from samplers.finite.simulation import meeting_times, simulate
from samplers.finite.structure import is_irreducible, is_reversible, lazy, period, stationary

__all__ = [
    "autocorrelation_time",
    "is_irreducible",
    "is_reversible",
    "lazy",
    "meeting_times",
    "period",
    "probability_not_met",
    "simulate",
    "stationary",
    "total_variation",
]
