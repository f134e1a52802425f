"""`heavy-tails`: a Pareto k-hat at which the mean and its MCSE lose their meaning."""

import numpy as np

from mcdiag.checks.common import Outcomes, affected, finding
from mcdiag.evidence import Evidence
from mcdiag.findings import Severity

NO_VARIANCE, NO_USEFUL_MEAN = 0.5, 0.75
HARMLESS_SHAPE = 0.35  # the null: about Student's t with 3 degrees of freedom
LIGHT_END = 0.25  # Hill's index of the furthest draws; a gap before a far mode also raises k-hat


def check(evidence: Evidence) -> Outcomes:
    series, total = evidence.series, evidence.trace.chains * evidence.trace.draws
    judged = evidence.moving & ~evidence.is_direction & ~series["discrete"]
    khat = np.where(judged & (series["hill"] > LIGHT_END), series["khat"], np.nan)
    independent = series["tail_length"] * np.fmin(series["ess_tail"] / total, 1)
    z = (khat - HARMLESS_SHAPE) * np.sqrt(independent) / (1 + HARMLESS_SHAPE)
    # Minus the log of a normal tail beyond z is at least z^2 / 2 + 2, from z = 3.
    beyond_chance = z**2 / 2 + 2 > evidence.needed_surprise()

    severity: Severity = "warn"
    scalars = affected(evidence, (khat > NO_USEFUL_MEAN) & beyond_chance, khat)
    if not scalars:
        severity, scalars = "note", affected(evidence, khat > NO_VARIANCE, khat)
    if not scalars:
        return
    meaning = (
        "The mean may not exist, so it, the sd and their MCSE mean little."
        if severity == "warn"
        else "The variance may be infinite, so the sd and the MCSE of the mean are rough."
    )
    yield finding(
        "heavy-tails",
        severity,
        f"The tails of {scalars} are heavy: {scalars.worst_name} has a Pareto k-hat of "
        f"{khat[scalars.worst]:.2f}. {meaning}",
        "Report the median and quantiles, or the mean of a transform such as the logarithm. More "
        "draws hardly help.",
        scalars,
        khat=khat[scalars.worst],
    )
