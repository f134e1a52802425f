"""`periodic`: autocorrelation that returns at a fixed lag and does not fade."""

import numpy as np

from mcdiag.checks.common import Outcomes, affected, finding
from mcdiag.evidence import Evidence

FEWEST_MOVES = 30  # that belong to the cycle; a few rare events can be evenly spaced by chance


def check(evidence: Evidence) -> Outcomes:
    series = evidence.series
    beyond_chance = series["echo_z"] > np.sqrt(2 * evidence.needed_surprise())
    recurs = series["moves"] * series["echo"] >= FEWEST_MOVES
    cycling = evidence.moving & (series["period"] > 0) & recurs
    if not (scalars := affected(evidence, cycling & beyond_chance, series["echo"])):
        return
    period, echo = series["period"][scalars.worst], min(series["echo"][scalars.worst], 1)
    yield finding(
        "periodic",
        "warn",
        f"There is a cycle in {scalars}: {scalars.worst_name} repeats every {period} draws, with "
        f"an autocorrelation of {echo:.2f} many periods later. A periodic chain never forgets its "
        "phase, so the ESS and MCSE do not hold, and thinning can hide whole regions.",
        "Make the kernel lazy (stay put on a coin flip, which halves its speed), or randomise the "
        "order of updates or HMC's trajectory length.",
        scalars,
        period=period,
        autocorrelation=echo,
    )
