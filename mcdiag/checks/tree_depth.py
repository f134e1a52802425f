"""`tree-depth`: NUTS trajectories that were stopped by the limit and not by turning round."""

import numpy as np

from mcdiag.checks.common import Outcomes, finding
from mcdiag.checks.shortfall import correlated_pair
from mcdiag.evidence import Evidence
from mcdiag.findings import Skipped
from mcdiag.trace import MAX_TREE_DEPTH, Bools, Trace

USUAL_LIMIT = 10  # in Stan, PyMC, NumPyro, BlackJAX and Turing
NOTABLE_SHARE = 0.002


def check(evidence: Evidence) -> Outcomes:
    saturated = _saturated(evidence.trace)
    if saturated is None:
        hamiltonian = evidence.trace.stat("diverging") is not None
        needs = "the tree depths of NUTS" if hamiltonian else "a Hamiltonian sampler's statistics"
        yield Skipped("tree-depth", needs)
        return
    if not saturated.any():
        return
    pair = correlated_pair(evidence)
    yield finding(
        "tree-depth",
        "warn" if saturated.mean() >= NOTABLE_SHARE else "note",
        f"{saturated.sum():,} of {saturated.size:,} transitions ({100 * saturated.mean():.3g}%) "
        "hit the tree depth limit, which costs efficiency and not validity. The posterior is long "
        f"and thin: {pair or 'its scalars may differ widely in scale'}.",
        "Rescale or decorrelate the parameters, or use a dense metric. Raising the limit "
        "(`max_treedepth`) also works, and each level doubles the cost of such a draw.",
        pair[:2] if pair else (),
        evidence.trace.chain_ids[saturated.any(axis=1)],
        count=saturated.sum(),
        share=saturated.mean(),
    )


def _saturated(trace: Trace) -> Bools | None:
    depth = trace.stat("tree_depth")
    if depth is not None and MAX_TREE_DEPTH in trace.tree["sample_stats"].attrs:
        at_limit: Bools = np.greater_equal(depth, trace.tree["sample_stats"].attrs[MAX_TREE_DEPTH])
        return at_limit
    for name in ("reached_max_treedepth", "reached_max_tree_depth"):
        if (reached := trace.stat(name)) is not None:
            return reached > 0
    if depth is None:
        return None
    # The limit was not stored. A depth past the usual one is the limit if draws pile up there.
    deepest = np.fmax.reduce(depth, axis=None)
    at_deepest: Bools = depth == deepest
    piled_up = deepest > USUAL_LIMIT and at_deepest.sum() > np.sum(depth == deepest - 1)
    return at_deepest & bool(deepest == USUAL_LIMIT or piled_up)
