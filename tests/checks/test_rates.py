"""A quick, seeded sample of `benchmarks.verdicts`, held to the rates that the audit promises."""

import numpy as np
import pytest
from scipy.stats import binom

from benchmarks.scenarios import BROKEN, HEALTHY
from benchmarks.timing import ar1
from benchmarks.verdicts import first_code

FALSE_ALARMS = 0.01


def most_by_chance(runs, rate):
    return binom.ppf(0.999, runs, rate)


def test_healthy_runs_pass():
    rng = np.random.default_rng(0)
    alarms = {
        name: code for name, make in HEALTHY.items() if (code := first_code(make(rng))) != "pass"
    }
    assert len(alarms) <= most_by_chance(len(HEALTHY), FALSE_ALARMS), alarms


@pytest.mark.parametrize("shape", [(1, 2000, 3), (4, 500, 5), (64, 40, 3)])
def test_the_false_alarm_rate(shape):
    alarms = sum(first_code(ar1(*shape, 0.4, seed)) != "pass" for seed in range(100))
    assert alarms <= most_by_chance(100, FALSE_ALARMS)


@pytest.mark.parametrize(("code", "name"), BROKEN)
def test_a_fault_is_flagged_and_named(code, name):
    """A right name is promised in 90% of runs, so a scenario may take a second run to get it."""
    rng = np.random.default_rng(0)
    first = first_code(BROKEN[code, name](rng))
    assert first != "pass"
    assert first == code or first_code(BROKEN[code, name](rng)) == code
