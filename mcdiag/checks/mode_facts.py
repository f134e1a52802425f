"""What the checks on modes all need to know and to say."""

from typing import Any

import numpy as np

from mcdiag.checks.common import ess_wanted
from mcdiag.density.masses import mode_masses
from mcdiag.evidence import Evidence
from mcdiag.evidence.profiles import differing, mode_profiles
from mcdiag.findings import Skipped
from mcdiag.text import listed
from mcdiag.trace import Floats, Ints

DWELL_ESS = 3  # with fewer effective draws a visit, the chain is slow within modes too


def poorly_weighed(evidence: Evidence) -> bool:
    """Whether there are modes, and moving between them is what holds the chains back."""
    if (modes := evidence.modes) is None:
        return False
    visits = modes.crossings.sum() + evidence.trace.chains
    too_few = np.fmin.reduce(modes.share_ess) < ess_wanted(evidence)
    return not modes.connected or bool(too_few and modes.ess_within >= DWELL_ESS * visits)


def mode_scalars(evidence: Evidence) -> list[str]:
    """Every scalar that differs between the modes, the clearest first."""
    assert evidence.modes
    return evidence.labels([*evidence.modes.scalars, *np.flatnonzero(differing(evidence))])


def mode_lps(lp: Floats, assignment: Ints) -> list[float]:
    return [float(lp[assignment == mode].mean()) for mode in range(assignment.max() + 1)]


def mode_numbers(evidence: Evidence) -> list[dict[str, Any]]:
    """For each mode: where it is, its share of the draws, who visited, its lp and its mass."""
    modes = evidence.modes
    assert modes
    shown, masses = modes.scalars[:5], evidence.once(mode_masses)
    lps = None if evidence.lp is None else mode_lps(evidence.lp, modes.assignment)
    described = []
    for mode, profile in enumerate(evidence.once(mode_profiles)):
        visited = ((modes.assignment == mode) & modes.in_core).any(axis=1)
        numbers = {
            "centre": dict(zip(evidence.labels(shown), profile.means[shown].tolist(), strict=True)),
            "share": float(modes.shares[mode]),
            "chains": evidence.trace.chain_ids[visited].tolist(),
            "lp": None if lps is None else lps[mode],
            "mass": None if isinstance(masses, Skipped) else float(masses.shares[mode]),
        }
        described.append(numbers)
    return described


def centre_text(mode: dict[str, Any]) -> str:
    shown = list(mode["centre"].items())[:2]
    return f"({', '.join(f'{label} = {value:.3g}' for label, value in shown)})"


def masses_text(modes: list[dict[str, Any]]) -> str:
    if modes[0]["mass"] is None:
        return ""
    masses = listed(f"{mode['mass']:.2g}" for mode in modes)
    return f" Going by their density, their masses are about {masses}."
