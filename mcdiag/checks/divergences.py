"""`divergences`: Hamiltonian trajectories that flew off, and where they did."""

import numpy as np

from mcdiag.blocks import map_blocks
from mcdiag.checks.common import Outcomes, finding
from mcdiag.evidence import Evidence
from mcdiag.findings import Skipped
from mcdiag.numerics.block import Block
from mcdiag.numerics.layout import split
from mcdiag.trace import Bools, Floats

UNUSABLE_SHARE = 0.01
CLEAR_SHIFT = 0.5  # in normal scores


def check(evidence: Evidence) -> Outcomes:
    trace, stored = evidence.trace, evidence.trace.stat("diverging")
    if stored is None:
        yield Skipped("divergences", "a Hamiltonian sampler's statistics")
        return
    if not (diverging := stored > 0).any():
        return
    count = int(diverging.sum())
    shifts = _shifts(evidence, diverging)
    # Divergences come in clusters, so count them as a third as many independent ones.
    clear = max(CLEAR_SHIFT, np.sqrt(2 * np.log(20 * trace.scalars) * 3 / count))
    favoured = [i for i in np.argsort(-np.abs(shifts), kind="stable") if abs(shifts[i]) > clear]
    where = ""
    if favoured:
        draws = evidence.fetch(favoured[:1])[0]
        where = (
            f" They favour {'high' if shifts[favoured[0]] > 0 else 'low'} values of "
            f"{trace.labels[favoured[0]]} (median {np.median(draws[diverging]):.3g}, against "
            f"{np.median(draws):.3g} in all draws)."
        )
    yield finding(
        "divergences",
        "fail" if diverging.mean() >= UNUSABLE_SHARE else "warn",
        f"{count:,} of {diverging.size:,} transitions diverged ({100 * diverging.mean():.2g}%)."
        f"{where} The step size is too large for the curvature somewhere, so that region is "
        "under-explored and the estimates may be biased.",
        "Reparameterise (for a hierarchical scale, use the non-centred form), or raise the target "
        "acceptance rate (`adapt_delta`, `target_accept`) to 0.95 or more, which slows each draw.",
        evidence.labels(favoured),
        trace.chain_ids[diverging.any(axis=1)],
        count=count,
        share=diverging.mean(),
    )


def _shifts(evidence: Evidence, diverging: Bools) -> Floats:
    """Each scalar's mean normal score over the divergent draws."""
    weights = split(diverging[None].astype(np.float64))[0]
    if not weights.any():
        return np.zeros(evidence.trace.scalars)

    def of_block(draws: Floats, _: int) -> Floats:
        shifts: Floats = np.einsum("ijk,jk->i", Block(draws).normal_scores, weights)
        mean_scores: Floats = shifts / weights.sum()
        return mean_scores

    return np.concatenate(list(map_blocks(evidence.trace, of_block)))
