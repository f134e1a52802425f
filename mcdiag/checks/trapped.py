"""`trapped`: chains in different modes that never cross, or walkers stranded far below the rest."""

import numpy as np

from mcdiag.checks.common import Outcomes, chains_text, finding
from mcdiag.checks.mode_facts import centre_text, masses_text, mode_numbers, mode_scalars
from mcdiag.evidence import Evidence
from mcdiag.evidence.profiles import mode_profiles
from mcdiag.numerics.symmetry import is_mirror_image

STRANDED_BELOW = 5  # in lp, and in a typical walker's sd of lp
MODES_DESCRIBED = 4


def check(evidence: Evidence) -> Outcomes:
    stranded = list(_stranded(evidence))
    yield from stranded
    if stranded or (modes := evidence.modes) is None or modes.connected:
        return

    described = mode_numbers(evidence)
    places = [
        f"{chains_text(mode['chains'])} near {centre_text(mode)}"
        + ("" if mode["lp"] is None else f", with a mean lp of {mode['lp']:,.1f}")
        for mode in described[:MODES_DESCRIBED]
    ]
    moving = evidence.moving[: evidence.trace.scalars]
    first, second, *more = (profile.take(moving) for profile in evidence.once(mode_profiles))
    mirrored = not more and is_mirror_image(first, second)
    never = "never cross to some" if modes.crossings.any() else "never cross"
    yield finding(
        "trapped",
        "fail",
        f"The chains sit in {modes.count} modes and {never}: {'; '.join(places)}."
        + (" The modes are mirror images through zero." if mirrored else "")
        + " Their shares of the draws only reflect where the chains started."
        + masses_text(described),
        "More draws will not help. Use a sampler that crosses between modes, such as parallel "
        "tempering or SMC; or rule out a mode that has no mass or no meaning, by the prior or the "
        "starting values; or report each mode on its own.",
        mode_scalars(evidence),
        sorted({c for mode in described[1:] for c in mode["chains"]} - set(described[0]["chains"])),
        modes=described,
        mirror_image=mirrored,
    )


def _stranded(evidence: Evidence) -> Outcomes:
    """Stranded walkers may barely move, so they are found by lp and not as modes."""
    if not evidence.trace.is_ensemble or evidence.lp is None:
        return
    late = evidence.lp[:, evidence.trace.draws // 2 :]
    depths = np.median(late) - late.max(axis=1)
    stranded = depths > STRANDED_BELOW * max(1, np.median(late.std(axis=1)))
    if not stranded.any():
        return
    walkers, gaps = (
        evidence.trace.chain_ids[stranded],
        np.median(late) - late[stranded].mean(axis=1),
    )
    yield finding(
        "trapped",
        "fail",
        f"Of {len(stranded)} walkers, {chains_text(walkers)} stayed {gaps.min():,.0f} to "
        f"{gaps.max():,.0f} units of lp below the rest. They are stranded in minor modes, which "
        "the ensemble's moves cannot leave.",
        "More steps will not help. Start all walkers again in a small ball around the best draw, "
        "or add a move that jumps between modes, such as differential evolution.",
        chains=walkers,
        lp_below=gaps,
    )
