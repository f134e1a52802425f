"""`drift`: a trend or a random walk that does not settle.

It only names what the ESS, the comparison of chains or that of start and end has found wanting.
"""

import numpy as np

from mcdiag.checks.burn_in import unsettled
from mcdiag.checks.common import Affected, Outcomes, affected, finding
from mcdiag.checks.not_mixed import disagreeing
from mcdiag.checks.shortfall import lacking
from mcdiag.evidence import Evidence
from mcdiag.numerics.block import Block
from mcdiag.numerics.trends import trend, wanders
from mcdiag.trace import Floats

SHORTEST_CHAIN = 100  # a shorter run cannot tell drift from slowness
MOST_FETCHED = 32
STILL_TRENDING = 0.3  # the late slope as a share of the whole run's
IDENTIFIED = 0.05  # a combination's variance, as a share of one scalar's


def check(evidence: Evidence) -> Outcomes:
    ess = evidence.series["ess_bulk"]
    suspect, never_level = evidence.once(lacking) | evidence.once(disagreeing), unsettled(evidence)
    suspect &= evidence.trace.draws >= SHORTEST_CHAIN
    suspect[never_level] = True
    if not suspect.any():
        return
    lowest = np.flatnonzero(suspect)[np.argsort(ess[suspect], kind="stable")[:MOST_FETCHED]]
    block = Block(evidence.fetch(lowest))
    shape = (block.scalars, block.chains, -1)
    scores, folded = block.normal_scores.reshape(shape), block.folded_scores.reshape(shape)
    lines = trend(scores, 1 / 2), trend(folded, 1 / 2)
    needed = evidence.needed_surprise(4)
    centre, spread = ((t.surprise > needed) & (t.persistence > STILL_TRENDING) for t in lines)

    # Among many equally slow series, a few wander by chance.
    walking = (wanders(block.centred) | wanders(scores)) & ~evidence.series["discrete"][lowest]
    voters = ess[lowest] < 3 * ess[lowest[0]]
    if (scalars_only := voters & ~evidence.is_direction[lowest]).any():
        voters = scalars_only  # a direction dilutes a walk with noise
    walking &= walking[voters].mean() >= 0.5
    drifting = centre | spread | walking | np.isin(lowest, never_level)
    if not drifting.any():
        return
    faulty = suspect & drifting.all()
    faulty[lowest] = drifting
    scalars = affected(evidence, faulty, -ess)
    row = int(np.flatnonzero(lowest == scalars.worst)[0]) if scalars.worst in lowest else 0
    how = "trends to the end of the run"
    if not centre[row] and (walking[row] or spread[row]):
        how = "wanders like a random walk" if walking[row] else "changes in spread to the end"
    identified = _identified(evidence, scalars)
    yield finding(
        "drift",
        "fail",
        f"There is drift in {scalars}: {scalars.worst_name} {how}, with a bulk ESS of "
        f"{ess[scalars.worst]:,.0f}. "
        + (
            f"Only {identified} is pinned down, so the model does not identify them singly."
            if identified
            else "The posterior may be improper or unidentified, or the run ended far too early."
        ),
        "More draws will not help if the model is unidentified: add a proper prior or a "
        "constraint, or drop a redundant parameter. If it is identified, improve the sampler or "
        "its start and run at least 100 times as long.",
        scalars,
        ess=ess[scalars.worst],
        identified=identified,
    )


def _identified(evidence: Evidence, scalars: Affected) -> str | None:
    """The combination of the drifting scalars that varies least, if it settles."""
    numbers = np.sort(scalars.series[scalars.series < evidence.trace.scalars][:MOST_FETCHED])
    if len(numbers) < 2:
        return None
    block = Block(evidence.fetch(numbers))
    rows = block.centred.reshape(block.rows.shape)
    rows = rows / rows.std(axis=1, keepdims=True)
    variances, vectors = np.linalg.eigh(rows @ rows.T / block.total)
    # With several pinned combinations, take the one nearest to the first scalar: it is sparse.
    pinned = vectors[:, variances < IDENTIFIED]
    weights: Floats = pinned @ pinned[np.linalg.norm(pinned, axis=1).argmax()]
    combination = (weights @ rows).reshape(1, block.chains, -1)
    if not pinned.size or (combination.std() > 1e-9 and wanders(combination)[0]):
        return None
    main = np.flatnonzero(np.abs(weights) >= 0.1 * np.abs(weights).max())
    if len(main) < 2:
        return None
    coefficients = weights[main] / weights[main[0]] * (block.sd()[main[0]] / block.sd()[main])
    terms = [
        f"{'-' if c < 0 else '+'} {'' if f'{abs(c):.2g}' == '1' else f'{abs(c):.2g} '}{label}"
        for c, label in zip(coefficients, evidence.labels(numbers[main]), strict=True)
    ]
    return " ".join(terms[:6])[2:] + (" ..." if len(terms) > 6 else "")
