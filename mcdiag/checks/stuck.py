"""`stuck`: a chain or a scalar that holds still far longer than its other rejections explain."""

from typing import NamedTuple

import numpy as np

from mcdiag.checks.common import Outcomes, affected, chains_text, finding
from mcdiag.evidence import Evidence
from mcdiag.numerics.holds import holds
from mcdiag.text import counted, listed
from mcdiag.trace import Bools, Floats, Ints

BEYOND_CHANCE = 4  # times the longest hold expected; acceptance rates vary over a target
SHORTEST_HOLD, SMALLEST_SHARE = 20, 0.005
FEWEST_HOLDS_ALIKE = 10
UNUSABLE_SHARE = 0.25  # of a chain
CREEP = 0.01  # of the range of a typical chain
WHOLE_STATE = -1
ADVICE = (
    "Retune the step size or reparameterise, check the starting values and that each parameter has "
    "an update, and sample again."
)


class Stretch(NamedTuple):
    series: int  # or WHOLE_STATE
    chain: int
    start: int
    length: int


def check(evidence: Evidence) -> Outcomes:
    trace = evidence.trace
    if evidence.constant.all() and trace.chains * trace.draws > 1:
        yield finding(
            "stuck",
            "fail",
            f"Every scalar has one value in all {counted(trace.chains * trace.draws, 'draw')}, so "
            "nothing was sampled and no diagnostic is defined.",
            "Check that the sampler accepts proposals and that these are its parameters.",
            chains=trace.chain_ids,
        )
        return
    if not (found := evidence.once(stretches)):
        yield from _creeping(evidence)
        yield from _only_derived_move(evidence)
        return

    longest = max(found, key=lambda stretch: stretch.length)
    scalars = affected(evidence, stuck_series(evidence), evidence.series["hold_length"])
    everything = any(s.series == WHOLE_STATE and s[1:] == longest[1:] for s in found)
    chains = trace.chain_ids[sorted({stretch.chain for stretch in found})]
    first = trace.starts[longest.chain] + longest.start
    when = (
        f"holds still for {longest.length:,} draws (from {first} to {first + longest.length - 1})"
    )
    frozen = longest.length == trace.draws
    yield finding(
        "stuck",
        "fail" if longest.length >= UNUSABLE_SHARE * trace.draws else "warn",
        f"Chain {trace.chain_ids[longest.chain]} {'never moves' if frozen else when}"
        f"{'' if everything else f' in {scalars}'}, which ordinary rejections do not explain."
        + (f" In all, {chains_text(chains)} get stuck." if len(chains) > 1 else "")
        + " Its proposals are too large for that region, or an update is not being made.",
        f"{ADVICE} Cutting the stretch out would bias the estimates.",
        scalars,
        chains,
        length=longest.length,
        frozen=frozen,
        discrete=not everything and evidence.series["discrete"][scalars.series].all(),
        stretches=[
            {"chain": int(trace.chain_ids[c]), "start": int(trace.starts[c] + at), "length": length}
            for c, at, length in sorted({s[1:] for s in found}, key=lambda s: (-s[2], s))[:20]
        ],
    )


def _creeping(evidence: Evidence) -> Outcomes:
    """A chain whose step size has collapsed moves, but by next to nothing in nearly all scalars."""
    trace, panel = evidence.trace, evidence.panel
    if not evidence.long_enough or panel is None or not panel.continuous.any():
        return
    ranges = np.ptp(panel.standard, axis=2)[panel.continuous]
    with np.errstate(divide="ignore", invalid="ignore"):
        shares = ranges / np.sort(ranges)[:, [trace.chains // 2]]
    if not (creeps := (shares > 0) & (shares < CREEP)).any():
        return
    # A chain in a narrow mode covers little too, but crosses that in a few steps.
    steps = np.abs(np.diff(panel.standard[panel.continuous])).mean(axis=2)
    creeps &= (steps < ranges / 30) | (shares < CREEP**2)
    chains = creeps.sum(axis=0) >= max(0.8 * len(ranges), 2)
    if chains.any():
        yield finding(
            "stuck",
            "fail",
            f"The draws of {chains_text(trace.chain_ids[chains])} cover "
            f"{np.nanmedian(shares[:, chains]):.1g} of the range that the other chains do. The "
            "step size has probably collapsed.",
            ADVICE,
            chains=trace.chain_ids[chains],
            frozen=True,
        )


def _only_derived_move(evidence: Evidence) -> Outcomes:
    """Generated quantities vary even if no parameter does. Without parameters, lp would be 0."""
    lp = evidence.stored_lp
    if lp is not None and evidence.constant.any() and lp.min() == lp.max() != 0:
        constant = evidence.labels(np.flatnonzero(evidence.constant))
        message = (
            f"Neither lp nor {listed(constant, most=3)} ever changes. The sampler may never have "
            "moved, with only generated quantities varying."
        )
        yield finding("stuck", "warn", message, ADVICE, constant, evidence.trace.chain_ids)


def stretches(evidence: Evidence) -> list[Stretch]:
    """Where the whole state and the few worst series hold still."""
    series, draws = evidence.series, evidence.trace.draws
    worst = affected(evidence, stuck_series(evidence), series["hold_length"]).series[:8]
    found = []
    for number, values in zip(worst.tolist(), evidence.fetch(worst), strict=True):
        found += _holds_of(number, values, _limit(series["hold_expected"][number], draws))

    if evidence.moving.any():
        state = (evidence.sums["fingerprints"] >> np.uint64(12)).astype(np.float64)
        discrete = np.array([evidence.scalars["discrete"].all()])
        held = holds(state[None], discrete)
        if _too_long(held.longest, held.expected_longest(), held.alike, discrete, draws)[0]:
            found += _holds_of(WHOLE_STATE, state, _limit(held.expected_longest()[0], draws))
    return found


def stuck_series(evidence: Evidence) -> Bools:
    series = evidence.series
    held = series["hold_length"], series["hold_expected"], series["holds_alike"]
    long = _too_long(*held, series["discrete"], evidence.trace.draws)
    never_moves = (series["moves"] == 0) & (evidence.trace.draws >= 4)
    stuck: Bools = (long | never_moves) & evidence.moving & ~evidence.is_direction
    return stuck


def _limit(expected: Floats, draws: int) -> Floats:
    shortest = min(max(SHORTEST_HOLD, SMALLEST_SHARE * draws), max(draws, 8))
    return np.maximum(BEYOND_CHANCE * expected, shortest)


def _too_long(length: Ints, expected: Floats, alike: Ints, discrete: Bools, draws: int) -> Bools:
    """A discrete value may be held for long, so it takes other holds of it to judge one."""
    comparable = ~discrete | (alike >= FEWEST_HOLDS_ALIKE) | (length == draws)
    too_long: Bools = comparable & (length >= _limit(expected, draws))
    return too_long


def _holds_of(series: int, values: Floats, shortest: Floats) -> list[Stretch]:
    draws = values.shape[1]
    moved = np.ones(values.shape, bool)
    moved[:, 1:] = values[:, 1:] != values[:, :-1]
    starts = np.flatnonzero(moved)
    lengths = np.diff(starts, append=values.size)
    long = lengths >= min(shortest, draws)
    return [
        Stretch(series, start // draws, start % draws, length)
        for start, length in zip(starts[long].tolist(), lengths[long].tolist(), strict=True)
    ]
