"""Whether the stored lp and the log density are one function, up to a constant."""

from dataclasses import dataclass

import numpy as np

from mcdiag.density import columns
from mcdiag.density.function import Unavailable
from mcdiag.density.sample import Sample
from mcdiag.density.target import sample_of
from mcdiag.evidence import Evidence
from mcdiag.trace import Bools, Floats

TOLERANCE = 0.02  # in log density: 2% of the density, beyond what rounding explains


@dataclass(frozen=True)
class Mismatch:
    """`size` is the range of the difference, leaving out 1% of the draws at each end."""

    size: float
    slope: float | None  # if the stored lp is this multiple of the density
    jacobians: list[str]  # if it exceeds the density by the logs of these scalars


def mismatch(evidence: Evidence) -> Mismatch | None:
    sample = sample_of(evidence)
    stored = evidence.stored_lp
    if stored is None or np.isfinite(stored[sample.where]).sum() < 2:
        raise Unavailable("a stored lp")
    finite = np.isfinite(stored[sample.where])
    # Beside the edge of its support a density can be too steep for a rounded draw.
    x = np.nan_to_num(sample.points, posinf=0, neginf=0)
    room = np.minimum(x - x.min(0), x.max(0) - x)
    clear = finite & ~((room < 20 * sample.grain) & sample.used & columns.continuous(x)).any(1)
    finite = clear if clear.sum() > finite.sum() / 2 else finite
    theirs, ours = stored[sample.where][finite], sample.lp[finite]
    storage = np.median(columns.grains(np.column_stack([theirs, ours])), axis=0).sum()
    tolerance = TOLERANCE + 2 * (storage + 2 * sample.lp_noise)

    def size(difference: Floats) -> float:
        return float(np.diff(np.quantile(difference, [0.01, 0.99]))[0])

    if size(theirs - ours) <= tolerance:
        return None
    if evidence.lp is not None and (evidence.lp[sample.where][finite] == -theirs).all():
        theirs = -theirs  # the run stores the potential energy
        if size(theirs - ours) <= tolerance:
            return None
    slope = float(np.cov(theirs, ours)[0, 1] / ours.var(ddof=1)) if ours.var() else 0.0
    close = min(tolerance, size(theirs - ours) / 10)
    scalars, jacobian = _log_jacobian(sample, finite, theirs - ours)
    return Mismatch(
        size(theirs - ours),
        slope if size(theirs - slope * ours) <= close else None,
        scalars if size(theirs - ours - jacobian) <= close else [],
    )


def _log_jacobian(sample: Sample, finite: Bools, difference: Floats) -> tuple[list[str], Floats]:
    """The scalars whose log or logit transform would best explain the difference, and their sum."""
    x = sample.points[finite]
    positive = np.flatnonzero(sample.used & (x > 0).all(0))
    shares = positive[(x[:, positive] < 1).all(0)]
    terms = np.log(np.column_stack([x[:, positive], 1 - x[:, shares]]))
    chosen = np.linalg.lstsq(terms - terms.mean(0), difference - difference.mean())[0] > 0.5
    scalars = np.unique(np.append(positive, shares)[chosen])
    return [sample.labels[scalar] for scalar in scalars], terms @ chosen
