"""`rounded`: a scalar that varies only in the last digit that was stored."""

import numpy as np

from mcdiag.checks.common import Outcomes, affected, finding
from mcdiag.evidence import Evidence, lattice_bound
from mcdiag.trace import Bools


def check(evidence: Evidence) -> Outcomes:
    series = evidence.series
    rounded = lattice_bound(series) & ~arithmetic_noise(evidence) & ~evidence.is_direction
    if not (scalars := affected(evidence, rounded, -series["distinct"])):
        return
    worst = scalars.worst
    step = series["smallest_gap"][worst]
    yield finding(
        "rounded",
        "warn",
        f"Too few digits were kept to judge {scalars}: {scalars.worst_name} takes only "
        f"{series['distinct'][worst]:.0f} values, in steps of {step:.3g} near "
        f"{series['mean'][worst]:.9g}.",
        "Write more digits (`sig_figs=12` in CmdStan, float64 in place of float32), or sample the "
        "offset from a round number.",
        scalars,
        distinct=series["distinct"][worst],
        step=step,
    )


def arithmetic_noise(evidence: Evidence) -> Bools:
    """Constants computed with rounding error: in float64's last bits, or about ±1 in float32's."""
    low, high = evidence.series["low"], evidence.series["high"]
    size = np.maximum(-low, high)
    near_one = (np.abs(np.abs(low) - 1) < 1e-6) & (np.abs(np.abs(high) - 1) < 1e-6)
    noise: Bools = lattice_bound(evidence.series) & ((high / 2 - low / 2 < 1e-15 * size) | near_one)
    return noise
