"""`periodic`: autocorrelation that returns at a fixed lag and does not fade."""

import numpy as np

from mcdiag.checks.common import Outcomes, affected, finding
from mcdiag.checks.duplicates import copies
from mcdiag.evidence import Evidence
from mcdiag.trace import Floats

FEWEST_MOVES = 30  # that belong to the cycle; a few rare events can be evenly spaced by chance


def check(evidence: Evidence) -> Outcomes:
    series = evidence.series
    counted_over = evidence.trace.chains if len(evidence.once(copies)) else 1  # at most
    beyond_chance = series["echo_z"] > np.sqrt(2 * evidence.needed_surprise() * counted_over)
    recurs = series["moves"] * series["echo"] >= FEWEST_MOVES
    cycling = evidence.moving & (series["period"] > 0) & recurs
    exact = np.zeros(len(cycling), np.int64)
    restless = np.flatnonzero(evidence.moving & series["discrete"] & (series["hold_length"] == 1))
    exact[restless[:8]] = [_period(draws) for draws in evidence.fetch(restless[:8])]
    if not (scalars := affected(evidence, cycling & beyond_chance | (exact > 1), series["echo"])):
        return
    period, echo = series["period"][scalars.worst], min(series["echo"][scalars.worst], 1)
    seen = f"repeats every {period} draws, with an autocorrelation of {echo:.2f} many periods later"
    if exact[scalars.worst] > 1:
        period = exact[scalars.worst]
        seen = f"returns to a value only after a multiple of {period} draws"
    yield finding(
        "periodic",
        "warn",
        f"There is a cycle in {scalars}: {scalars.worst_name} {seen}. A periodic chain never "
        "forgets its phase, so the ESS and MCSE do not hold, and thinning can hide whole regions.",
        "Make the kernel lazy (stay put on a coin flip, which halves its speed), or randomise the "
        "order of updates or HMC's trajectory length.",
        scalars,
        period=period,
        autocorrelation=echo,
    )


def _period(draws: Floats) -> int:
    """The greatest common divisor of the times that chains take to return to a value."""
    order = np.argsort(draws, kind="stable")
    returns = np.diff(order)[np.diff(np.take_along_axis(draws, order, 1)) == 0]
    return int(np.gcd.reduce(returns)) if len(returns) >= FEWEST_MOVES else 0
