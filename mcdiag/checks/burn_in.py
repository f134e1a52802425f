"""`burn-in`: the first draws are unlike the settled ones that follow."""

from typing import NamedTuple

import numpy as np

from mcdiag.checks.common import Affected, Outcomes, affected, finding
from mcdiag.checks.duplicates import copies
from mcdiag.checks.mode_facts import poorly_weighed
from mcdiag.checks.stuck import stuck_series
from mcdiag.evidence import Evidence
from mcdiag.numerics.block import Block
from mcdiag.numerics.transients import transients
from mcdiag.numerics.trends import trend, wanders
from mcdiag.text import counted
from mcdiag.trace import Bools, Floats, Ints

MOST_DROPPED = 0.8
STILL_TRENDING = 0.5  # the late slope as a share of the whole run's
FAR_START = 3  # ranges of the late draws; a random walk seldom starts further off
FEWEST_TUNING_STEPS = 5
MOST_FETCHED = 16
RARE_MOVES = 0.05  # of the draws
OUTLYING, SHIFTED = 0, 1  # the two kinds of start
NEGLIGIBLE_LP = 5  # a mode this far below the others, in lp and in its sd, was only a detour


class Start(NamedTuple):
    scalars: Affected
    drop: int
    unsettled: Ints


def check(evidence: Evidence) -> Outcomes:
    (scalars, transient, _), adapting = evidence.once(_start), _adaptation(evidence)
    if not (drop := max(transient, adapting)):
        return
    message, numbers = "", {}
    if transient:
        draws = evidence.fetch([scalars.worst])
        kept = Block(draws[..., drop:])
        with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
            distance = np.abs(draws[0, :, 0] - kept.mean()).max() / kept.sd()[0]
            bias = np.abs(Block(draws).mean() - kept.mean())[0] / kept.sd()[0]
            widening = Block(draws).sd()[0] / kept.sd()[0]
        numbers = {"start_distance": distance, "bias": bias, "sd_ratio": widening}
        message = (
            f"The early draws of {scalars} are unlike the later ones: {scalars.worst_name} starts "
            f"up to {distance:,.1f} sd from where it settles, and they move its mean by "
            f"{bias:,.2f} sd and multiply its sd by {widening:,.2f}. The chains had not yet "
            "forgotten their start. "
        )
    if adapting:
        message += f"The step size was being tuned until draw {adapting:,}, so warm-up was left in."
    yield finding(
        "burn-in",
        "fail" if transient else "warn",
        message.strip(),
        f"Drop the first {counted(drop, 'draw')} of each chain.",
        scalars if transient else (),
        (),
        burn_in=drop,
        **numbers,
    )


def suggested(evidence: Evidence) -> int:
    """How many of the draws in use to drop; 0 if they look stationary."""
    return max(evidence.once(_start).drop, _adaptation(evidence)) if evidence.long_enough else 0


def _adaptation(evidence: Evidence) -> int:
    """The draws made while the step size changed. One that is jittered throughout gives 0."""
    if (steps := evidence.trace.stat("step_size")) is None:
        return 0
    changes = np.flatnonzero((np.abs(np.diff(steps)) > 0).any(axis=0))
    tuned = len(changes) >= FEWEST_TUNING_STEPS and changes[-1] < MOST_DROPPED * steps.shape[1]
    return int(changes[-1]) + 2 if tuned else 0


def unsettled(evidence: Evidence) -> Ints:
    """Series whose start is unlike their end because they never level off: that is `drift`."""
    return evidence.once(_start).unsettled


def _start(evidence: Evidence) -> Start:
    needed, is_direction = evidence.needed_surprise(3), evidence.is_direction
    surprises, lengths, late_shares = _measured(evidence, needed)
    surprises[_shifts_otherwise(evidence), SHIFTED] = 0
    # A direction would only blur what a scalar in it shows, or wander with it.
    if ((surprises.max(axis=1) > needed) | _very_slow(evidence))[~is_direction].any():
        surprises[is_direction] = 0
    surprise = surprises.max(axis=1)
    length = np.where(surprises[:, OUTLYING] > needed, lengths[:, OUTLYING], lengths[:, SHIFTED])

    flagged = np.flatnonzero(surprise > needed)
    clearest = flagged[np.argsort(-surprise[flagged], kind="stable")[:MOST_FETCHED]]
    cases = map(_settles, evidence.fetch(clearest), length[clearest], late_shares[clearest])
    settles = np.fromiter(cases, bool)
    faulty = (surprise > needed) & (settles.sum() > len(clearest) / 2)
    faulty[clearest] = settles
    drop = int(min(length[clearest[settles]].max(initial=0), MOST_DROPPED * evidence.trace.draws))

    # Dropping a mode that may have mass would hide it from the checks that weigh modes.
    if drop and (modes := evidence.modes) and poorly_weighed(evidence):
        hidden = set(np.setdiff1d(np.arange(modes.count), modes.assignment[:, drop:]).tolist())
        drop = drop if hidden <= _left_behind(evidence) else 0
    drop = drop and max(drop, _early_divergences(evidence, drop))
    return Start(affected(evidence, faulty, surprise), drop, clearest[~settles])


def _shifts_otherwise(evidence: Evidence) -> Bools:
    """The series in which a shifted stretch is no sign of a transient.

    A long hold or a stay in another mode shifts one too. And the test takes the chains as
    independent, and its noise from many late moves.
    """
    series, total = evidence.series, evidence.trace.chains * evidence.trace.draws
    held, copied = stuck_series(evidence).any(), len(evidence.once(copies)) > 0
    switching = poorly_weighed(evidence) and not _left_behind(evidence)
    at_one_value = (series["q50"] == series["q2.5"]) | (series["q50"] == series["q97.5"])
    rarely_moves: Bools = at_one_value & (series["moves"] < RARE_MOVES * total)
    return rarely_moves | bool(held or copied or switching)


def _very_slow(evidence: Evidence) -> Bools:
    slow: Bools = evidence.moving & (evidence.series["ess_bulk"] < 10 * evidence.trace.chains)
    return slow


def _early_divergences(evidence: Evidence, transient: int) -> int:
    """The draws up to the last divergence, if all come too early for chance: they are warm-up's."""
    diverging = evidence.trace.stat("diverging")
    if diverging is None or not len(draws := np.flatnonzero((diverging > 0).any(axis=0))):
        return 0
    end, share = int(draws[-1]) + 1, (draws[-1] + 1) / evidence.trace.draws
    by_chance = share ** np.sum(draws >= transient)
    return end if share <= 1 / 2 and (end <= 2 * transient or by_chance < 0.001) else 0


def _measured(evidence: Evidence, needed: float) -> tuple[Floats, Floats, Floats]:
    """Surprises and lengths as (series, kind of start), and the share of draws taken as late."""
    series, trace = evidence.series, evidence.trace
    surprises = np.where(evidence.moving[:, None], series["start_surprise"], 0)
    lengths, late_shares = series["start_length"].copy(), np.full(len(surprises), 1 / 2)

    # A transient longer than half the run spoils the late draws; judge the slowest on a quarter.
    slow = np.flatnonzero(_very_slow(evidence))
    slowest = slow[np.argsort(series["ess_bulk"][slow], kind="stable")[:4]]
    slowest = slowest[surprises[slowest].max(axis=1) <= needed]
    if len(slowest) and trace.draws >= 100:
        again = transients(Block(evidence.fetch(slowest)), 1 / 4, series["smallest_gap"][slowest])
        surprises[slowest], lengths[slowest] = np.array(again).transpose(1, 2, 0)
        late_shares[slowest] = 1 / 4
    return surprises, lengths, late_shares


def _settles(draws: Floats, length: float, late_share: float) -> bool:
    """Whether a series levels off. One that goes on trending or wandering is `drift`."""
    centred = Block(draws[None]).centred
    late = centred[..., -int(late_share * centred.shape[2]) :]
    if np.abs(centred[..., 0] - late.mean()).max() > FAR_START * np.ptp(late):
        return True
    lines = trend(np.concatenate([centred, np.abs(centred)]), late_share)  # centre and spread
    clearest = lines.surprise.argmax()
    trending = lines.surprise[clearest] > 5 and lines.persistence[clearest] > STILL_TRENDING
    return not (trending and length > centred.shape[2] / 5) and not wanders(late)[0]


def _left_behind(evidence: Evidence) -> set[int]:
    """Modes seen only early, whose mass their lp or every chain's leaving shows to be slight."""
    modes, lp, behind = evidence.modes, evidence.lp, set[int]()
    assert modes
    late = evidence.trace.draws // 2
    for mode in np.setdiff1d(np.arange(modes.count), modes.assignment[:, late:]).tolist():
        inside = modes.assignment == mode
        if lp is None:
            slight = len(inside) >= 3 and inside[:, 0].all()
        else:
            below = np.median(lp[:, late:]) - np.median(lp[inside])
            slight = below > max(NEGLIGIBLE_LP, lp[:, late:].std())
        if slight:
            behind.add(mode)
    return behind
