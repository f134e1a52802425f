"""`burn-in`: the first draws are unlike the settled ones that follow."""

import numpy as np

from mcdiag.checks.common import Affected, Outcomes, affected, finding
from mcdiag.evidence import Evidence
from mcdiag.numerics.block import Block
from mcdiag.numerics.transients import transients
from mcdiag.numerics.trends import trend
from mcdiag.text import counted
from mcdiag.trace import Floats, Ints

MOST_DROPPED = 0.8
STILL_TRENDING = 0.5  # the late slope as a share of the whole run's
MOST_FETCHED = 16
NEGLIGIBLE_LP = 5  # a mode this far below the others, in lp and in its sd, was only a detour


def check(evidence: Evidence) -> Outcomes:
    scalars, drop = evidence.once(_transient)
    if not drop:
        return
    draws = evidence.fetch([scalars.worst])
    kept = Block(draws[..., drop:])
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        distance = np.abs(draws[0, :, 0] - kept.mean()).max() / kept.sd()[0]
        bias = np.abs(Block(draws).mean() - kept.mean())[0] / kept.sd()[0]
    yield finding(
        "burn-in",
        "fail",
        f"The early draws of {scalars} are unlike the later ones: {scalars.worst_name} starts up to "
        f"{distance:,.1f} sd from where it settles, and the early draws move its mean by "
        f"{bias:,.2f} sd. The chains had not yet forgotten their start.",
        f"Drop the first {counted(drop, 'draw')} of each chain.",
        scalars,
        burn_in=drop,
        start_distance=distance,
        bias=bias,
    )


def suggested(evidence: Evidence) -> int:
    """How many of the draws in use to drop; 0 if they look stationary."""
    return evidence.once(_transient)[1] if evidence.long_enough else 0


def _transient(evidence: Evidence) -> tuple[Affected, int]:
    series, needed = evidence.series, evidence.needed_surprise(3)
    surprises = np.where(evidence.moving[:, None], series["start_surprise"], 0)
    lengths = series["start_length"].copy()

    # A transient longer than half the run spoils the late draws; judge the slowest on a quarter.
    ess = np.where(evidence.moving, series["ess_bulk"], np.inf)
    slowest = np.argsort(ess, kind="stable")[:4]
    slowest = slowest[
        (ess[slowest] < 10 * evidence.trace.chains) & (surprises[slowest].max(1) <= needed)
    ]
    late_shares = np.full(len(ess), 1 / 2)
    if len(slowest) and evidence.trace.draws >= 100:
        again = transients(Block(evidence.fetch(slowest)), 1 / 4, series["smallest_gap"][slowest])
        surprises[slowest], lengths[slowest] = np.array(again).transpose(1, 2, 0)
        late_shares[slowest] = 1 / 4

    # A shift that one long hold accounts for is `stuck`.
    held = (series["hold_start"] < lengths[:, 1]) & (series["hold_length"] > lengths[:, 1] / 3)
    surprises[held & (series["hold_length"] >= 20) & ~series["discrete"], 1] = 0
    surprise = surprises.max(axis=1)
    length = np.where(surprises > needed, lengths, 0).max(axis=1)

    flagged = np.flatnonzero(surprise > needed)
    clearest = flagged[np.argsort(-surprise[flagged], kind="stable")[:MOST_FETCHED]]
    settling = clearest[_settle(evidence, clearest, late_shares, surprises[:, 0] > needed)]
    faulty = (surprise > needed) & (len(settling) > len(clearest) / 2)
    faulty[clearest] = np.isin(clearest, settling)
    drop = int(min(length[settling].max(initial=0), MOST_DROPPED * evidence.trace.draws))
    hidden = drop and _would_hide_a_mode(evidence, drop)
    return affected(evidence, faulty, surprise), 0 if hidden else drop


def _settle(evidence: Evidence, series: Ints, late_shares: Floats, outlying: Floats) -> list[bool]:
    """Whether each levels off. One that goes on as it began, in centre or in spread, is `drift`."""
    settles = []
    for number, draws in zip(series, evidence.fetch(series), strict=True):
        block = Block(draws[None])
        courses = np.concatenate([block.centred, np.abs(block.centred)])
        lines = trend(courses, late_shares[number])
        clearest = 0 if outlying[number] else lines.surprise.argmax()
        settles.append(lines.surprise[clearest] < 5 or lines.persistence[clearest] < STILL_TRENDING)
    return settles


def _would_hide_a_mode(evidence: Evidence, drop: int) -> bool:
    """A mode seen only early may have real mass, unless lp or every chain's leaving denies it."""
    if (modes := evidence.modes) is None:
        return False
    for mode in np.setdiff1d(np.arange(modes.count), modes.assignment[:, drop:]):
        inside, lp = modes.assignment == mode, evidence.lp
        if lp is not None:
            later = lp[:, drop:]
            if np.median(later) - np.median(lp[inside]) < max(NEGLIGIBLE_LP, later.std()):
                return True
        elif len(inside) < 3 or not inside[:, 0].all():
            return True
    return False
