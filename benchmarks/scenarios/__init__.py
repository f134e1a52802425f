"""Simulated runs of known health, for the tests and for `benchmarks.verdicts`."""

from benchmarks.scenarios.broken import BROKEN
from benchmarks.scenarios.healthy import HEALTHY

__all__ = ["BROKEN", "HEALTHY"]
