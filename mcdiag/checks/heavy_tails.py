"""`heavy-tails`: a Pareto k-hat at which the mean and its MCSE lose their meaning."""

import numpy as np
from scipy.special import ndtri

from mcdiag.checks.common import Outcomes, affected, finding
from mcdiag.evidence import Evidence
from mcdiag.findings import Severity

NO_VARIANCE, NO_USEFUL_MEAN = 0.5, 0.75
HARMLESS_SHAPE = 0.35  # k-hat's null: about Student's t with 3 degrees of freedom
LIGHT_END = 0.25  # Hill's index of the furthest draws; a gap before a far mode also raises k-hat


def check(evidence: Evidence) -> Outcomes:
    series, total = evidence.series, evidence.trace.chains * evidence.trace.draws
    judged = evidence.moving & ~evidence.is_direction & ~series["discrete"]
    judged &= np.isfinite(series["hill"])  # else the tail begins on a spike at the median
    khat = np.where(judged & (series["hill_furthest"] > LIGHT_END), series["khat"], np.nan)
    root_n = np.sqrt(series["tail_length"] * np.fmin(series["ess_tail"] / total, 1))
    z = -ndtri(np.exp(-evidence.needed_surprise()))
    by_khat = khat > np.maximum(NO_USEFUL_MEAN, HARMLESS_SHAPE + z * (1 + HARMLESS_SHAPE) / root_n)
    # Hill's index has half the error, but only for a power law, so the other two must agree.
    by_hill = series["hill"] > np.maximum(NO_USEFUL_MEAN + 0.12, NO_VARIANCE * (1 + z / root_n))
    by_hill &= (khat > NO_USEFUL_MEAN - 0.05) & (series["hill_furthest"] > NO_VARIANCE)

    severity: Severity = "warn"
    scalars = affected(evidence, by_khat | by_hill, khat)
    if not scalars:
        severity, scalars = "note", affected(evidence, khat > NO_VARIANCE, khat)
    if not scalars:
        return
    meaning = (
        "A few draws dominate the mean, so it, the sd and their MCSE mean little."
        if severity == "warn"
        else "A few draws dominate the variance, so the sd and the MCSE of the mean are rough."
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
