"""`duplicate-chains`: chains that copy each other, from the start, after merging or with a lag."""

import numpy as np

from mcdiag.checks.common import Outcomes, chains_text, finding
from mcdiag.evidence import Evidence
from mcdiag.findings import Skipped
from mcdiag.numerics.block import Block
from mcdiag.trace import Floats, Ints

SMALLEST_SHARE, FEWEST_SHARED = 0.1, 8  # of a chain's states
LOCKSTEP, FEWEST_STEPS = 0.95, 30  # independent chains correlate so once in 10^15 pairs
MOST_CHAINS_IN_LOCKSTEP = 4096


def check(evidence: Evidence) -> Outcomes:
    trace, panel = evidence.trace, evidence.panel
    if trace.chains < 2:
        yield Skipped("duplicate-chains", "two or more chains")
    if trace.chains < 2 or panel is None:
        return
    if not len(pairs := evidence.once(copies)):
        return

    original = np.arange(trace.chains)
    for first, second in np.unique(pairs, axis=0):
        original[second] = min(original[second], original[first])
    distinct = original == np.arange(trace.chains)
    groups = [trace.chain_ids[original == first] for first in np.unique(original[~distinct])]
    ess = np.fmin.reduce(Block(panel.block.draws[:, distinct]).ess_bulk())
    claimed = np.fmin.reduce(evidence.scalars["ess_bulk"][panel.scalars])
    others = f" (and {len(groups) - 1} more such groups)" if len(groups) > 1 else ""
    yield finding(
        "duplicate-chains",
        "warn" if distinct.sum() > 1 else "fail",
        f"{chains_text(groups[0]).capitalize()} copy each other{others}, which leaves "
        f"{distinct.sum()} of {trace.chains} distinct. With copies counted once the lowest bulk "
        f"ESS is {ess:,.0f}, not {claimed:,.0f}, and R-hat is flattered. They were probably run "
        "with one seed.",
        "Give every chain its own seed and run the copies again, or drop them.",
        chains=np.sort(np.concatenate(groups)),
        groups=[group.tolist() for group in groups],
        ess_counted_once=ess,
    )


def copies(evidence: Evidence) -> Ints:
    """The pairs of chains that copy each other."""
    if evidence.trace.chains < 2 or (panel := evidence.panel) is None:
        return np.empty((0, 2), np.int64)
    pairs = _in_lockstep(panel.standard[:8, :MOST_CHAINS_IN_LOCKSTEP])
    if panel.continuous.any():
        pairs = np.vstack([pairs, _sharing_states(evidence.sums["fingerprints"])])
    return pairs


def _sharing_states(fingerprints: Ints) -> Ints:
    """Pairs of chains that share far more states than rounding makes a chain share with itself."""
    chains = len(fingerprints)
    fresh = fingerprints[:, 1:] != fingerprints[:, :-1]
    chain, states = np.nonzero(fresh)[0], fingerprints[:, 1:][fresh]
    ascending = np.sort(states)
    if np.sum(ascending[1:] == ascending[:-1]) < FEWEST_SHARED:
        return np.empty((0, 2), np.int64)
    order = np.argsort(states, kind="stable")
    same = np.flatnonzero(ascending[1:] == ascending[:-1])
    codes, shared = np.unique(
        chain[order[same]] * chains + chain[order[same + 1]], return_counts=True
    )
    pairs = np.column_stack(np.divmod(codes, chains))
    itself = pairs[:, 0] == pairs[:, 1]
    share = shared / fresh.sum(axis=1)[pairs].min(axis=1)
    least = max(SMALLEST_SHARE, 10 * shared[itself].sum() / len(states))
    copies: Ints = pairs[~itself & (shared >= FEWEST_SHARED) & (share >= least)]
    return copies


def _in_lockstep(draws: Floats) -> Ints:
    """Pairs of chains whose late steps are nearly the same, in (scalar, chain, draw)."""
    late = draws[..., -min(draws.shape[2] // 2 + 1, 256) :]
    steps = np.diff(late).transpose(1, 0, 2).reshape(draws.shape[1], -1)
    steps = np.cbrt(steps).astype(np.float32)  # so that no few large steps decide
    steps /= np.linalg.norm(steps, axis=1, keepdims=True).clip(1e-30)
    steps[np.count_nonzero(steps, axis=1) < FEWEST_STEPS] = 0
    pairs = np.argwhere(steps @ steps.T > LOCKSTEP)
    ordered: Ints = pairs[pairs[:, 0] < pairs[:, 1]]
    return ordered
