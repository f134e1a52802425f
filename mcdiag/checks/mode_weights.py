"""The chains cross between modes but spend the wrong time in them."""

from collections.abc import Iterator

import numpy as np
from scipy import special

from mcdiag.density.masses import Masses, mode_masses, readings
from mcdiag.evidence import Evidence, Modes
from mcdiag.findings import Finding, Skipped
from mcdiag.statistics import ess_mean
from mcdiag.trace import Floats

CODE = "mode-weights"
FALSE_ALARMS = 0.001
SMALLEST = 0.03  # share of the mass that is misplaced
SERIOUS = 0.1


def check(evidence: Evidence) -> Iterator[Finding | Skipped]:
    modes = evidence.modes
    if modes is None:
        if evidence.settings.log_density is None and evidence.stored_lp is None:
            yield Skipped(CODE, "log_density")
        return
    possible = evidence.once(readings)
    if isinstance(possible, Skipped):
        yield possible
        return
    times = modes.shares
    effective = _effective_draws(modes, evidence.trace.is_ensemble)
    if not all(_misplaced(times, effective, masses).any() for masses in possible):
        if isinstance(undecided := evidence.once(mode_masses), Skipped):
            yield undecided
        return
    masses = possible[0]
    gaps = _misplaced(times, effective, masses)
    worst = int(np.argmax(gaps * (1 + 1e-6 * masses.shares)))  # of two modes, the heavier
    source = "the stored lp" if masses.source == "lp" else "log_density"
    if len(possible) > 1:
        source += ", taken to include no Jacobian (none of the usual ones would close the gap)"
    yield Finding(
        CODE,
        "fail" if gaps[worst] > SERIOUS else "warn",
        f"The chains spend {times[worst]:.0%} of their time in a mode that holds "
        f"{masses.shares[worst]:.1%} ± {masses.errors[worst]:.1%} of the mass by {source}. "
        "They cross often enough for chance not to explain that, so the moves between modes do "
        "not preserve the density.",
        "Check the acceptance ratio of the jumps between modes for a missing Hastings term or "
        "Jacobian, and that only the cold chain of a tempered run was kept; then run again. "
        "Meanwhile, weight each draw by its mode's mass over its mode's share of the time.",
        scalars=tuple(evidence.trace.labels[scalar] for scalar in modes.scalars[:5]),
        evidence={
            "times": times.tolist(),
            "masses": masses.shares.tolist(),
            "mass_errors": masses.errors.tolist(),
            "source": masses.source,
        },
    )


def _misplaced(times: Floats, effective: Floats, masses: Masses) -> Floats:
    """Each mode's gap between time and mass, or 0 where that is small or within chance."""
    # The larger of the two binomial variances, since either figure may be the small one.
    variance = np.maximum(times * (1 - times), masses.shares * (1 - masses.shares)) / effective
    gaps = np.abs(times - masses.shares)
    t = gaps / np.sqrt(variance + masses.errors**2)
    p = 2 * len(times) * special.stdtr(np.maximum(effective / 4, 1), -t)
    return np.where((p < FALSE_ALARMS) & (gaps > SMALLEST), gaps, 0.0)


def _effective_draws(modes: Modes, ensemble: bool) -> Floats:
    """How many independent draws the time in each mode is worth."""
    effective = np.nan_to_num(modes.share_ess, nan=1.0)
    if ensemble:  # walkers may move between modes together
        share, together = modes.shares, modes.membership.mean(axis=1).T[None]
        variance = together.var((0, 1)) / np.nan_to_num(ess_mean(together), nan=1.0)
        effective = np.minimum(effective, share * (1 - share) / np.maximum(variance, 1e-300))
    return np.asarray(effective)
