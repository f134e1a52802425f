"""`rare-switching`: too few crossings to weigh the modes. `multimodal`: enough of them."""

import numpy as np

from mcdiag.checks import mode_facts
from mcdiag.checks.common import UNUSABLE_ESS, Outcomes, draws_needed, ess_wanted, finding
from mcdiag.evidence import Evidence
from mcdiag.text import counted, listed


def check(evidence: Evidence) -> Outcomes:
    if (modes := evidence.modes) is None or not modes.connected:
        return
    described, crossings = mode_facts.mode_numbers(evidence), int(modes.crossings.sum())
    ess, scalars = modes.share_ess, mode_facts.mode_scalars(evidence)
    errors = np.sqrt(modes.shares * (1 - modes.shares) / ess)
    shares = listed(
        f"{mode['share']:.2f} ± {error:.2f} near {mode_facts.centre_text(mode)}"
        for mode, error in zip(described, errors, strict=True)
    )
    seen = (
        f"The chains cross between {modes.count} modes {counted(crossings, 'time')} in all, and "
        f"their shares of the draws are {shares}."
    )
    numbers = {"modes": described, "crossings": crossings, "share_errors": errors}
    if not mode_facts.poorly_weighed(evidence):
        advice = "A mean may lie between the modes, so look at the density before you report one."
        yield finding("multimodal", "note", seen, advice, scalars, (), **numbers)
        return

    lowest = float(np.fmin.reduce(ess))
    # Chains that cross once or twice show the ESS of their crossings no better than the count does.
    needed = draws_needed(evidence.trace.draws, min(lowest, crossings), ess_wanted(evidence))
    yield finding(
        "rare-switching",
        "fail" if min(lowest, crossings) < UNUSABLE_ESS else "warn",
        f"{seen} That is too seldom to weigh the modes (ESS {lowest:,.0f}), and every estimate "
        f"that differs between them is as uncertain.{mode_facts.masses_text(described)}",
        "Use a sampler that crosses more often, such as parallel tempering, or run about "
        f"{needed:,} draws a chain ({needed / evidence.trace.draws:,.0f} times as many).",
        scalars,
        (),
        **numbers,
        ess=lowest,
        draws_needed=needed,
    )
