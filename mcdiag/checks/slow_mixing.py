"""`slow-mixing` and `too-short`: too few effective draws, from autocorrelation or from haste."""

import numpy as np

from mcdiag.checks import shortfall
from mcdiag.checks.common import UNUSABLE_ESS, Affected, Outcomes, affected, draws_needed, finding
from mcdiag.evidence import Evidence
from mcdiag.evidence.survey import SHORTEST_CHAIN
from mcdiag.findings import Finding
from mcdiag.text import counted
from mcdiag.trace import Floats

GOOD_TIME = 4  # draws per effective draw, up to which a chain mixes well
LOW_ACCEPTANCE, HIGH_ACCEPTANCE = 0.1, 0.9


def check(evidence: Evidence) -> Outcomes:
    trace, wanted = evidence.trace, shortfall.wanted(evidence)
    if not evidence.long_enough:
        needed = max(draws_needed(1, trace.chains, wanted), 10 * SHORTEST_CHAIN)
        yield finding(
            "too-short",
            "fail",
            f"The run has {counted(trace.draws, 'draw')} a chain. R-hat needs 4 and the ESS "
            f"{SHORTEST_CHAIN}, so it cannot be judged.",
            f"Run at least {needed:,} draws a chain, and more if they are autocorrelated.",
            draws_needed=needed,
        )
        return

    ess = shortfall.lowest_ess(evidence)
    if scalars := affected(evidence, evidence.once(shortfall.lacking), -ess):
        yield _too_few(evidence, scalars, ess)
    elif scalars := affected(evidence, shortfall.below(evidence), -ess):
        yield finding(
            "slow-mixing",
            "note",
            f"The ESS of {scalars} is under {wanted:,.0f}, down to {ess[scalars.worst]:,.0f}, but "
            "no lower than the error of the estimates explains.",
            f"Pass `ess_min={wanted:.0f}` if every estimate must reach it.",
            scalars,
            ess=ess[scalars.worst],
        )


def _too_few(evidence: Evidence, scalars: Affected, ess: Floats) -> Finding:
    trace, wanted, lowest = evidence.trace, shortfall.wanted(evidence), ess[scalars.worst]
    total, needed = trace.chains * trace.draws, draws_needed(trace.draws, lowest, wanted)
    kinds = {k: evidence.series[f"ess_{k}"][scalars.worst] for k in ("bulk", "tail", "spread")}
    kind = min(kinds, key=lambda name: abs(kinds[name] - lowest))
    seen = (
        f"The ESS is under {wanted:,.0f} for {scalars}: {scalars.worst_name} has a {kind} ESS of "
        f"{lowest:,.0f} from {counted(total, 'draw')}."
    )
    if shortfall.by_time(evidence):
        seen = (
            f"The run is short for {scalars}: "
            f"each walker ran for {lowest / trace.chains:.1f} autocorrelation times of "
            f"{scalars.worst_name} ({total / lowest:,.0f} steps each), where "
            f"{shortfall.TIMES_A_WALKER} are needed."
        )

    longer = f"about {needed:,} draws a chain ({needed / trace.draws:,.1f} times as many)"
    code, advice, pair = "too-short", f"Run {longer}.", None
    if total / np.median(ess[scalars.series]) <= GOOD_TIME and total / lowest <= 3 * GOOD_TIME:
        cause = "The draws mix well, but they are too few."
    elif total <= wanted / 2 and not trace.is_ensemble:
        cause = "The draws are too few to reach it, however well they mixed."
    else:
        pair = shortfall.correlated_pair(evidence, scalars.worst)
        cause, remedy = _cause(evidence, scalars.worst, pair)
        code, advice = "slow-mixing", f"{remedy} Or run {longer}; thinning adds nothing."
    unusable = lowest < min(UNUSABLE_ESS, wanted * shortfall.FAR_SHORT) or lowest < 2 * trace.chains
    return finding(
        code,
        "fail" if unusable else "warn",
        f"{seen} {cause}",
        advice,
        dict.fromkeys([scalars.labels[0], *(pair[:2] if pair else ()), *scalars.labels]),
        ess=lowest,
        ess_wanted=wanted,
        draws_needed=needed,
        along_a_direction=scalars.along_a_direction,
        correlation=pair.correlation if pair else None,
    )


def _cause(evidence: Evidence, worst: int, pair: shortfall.Pair | None) -> tuple[str, str]:
    """Why the chain is slow, and the remedy. How often a scalar moves is its acceptance rate."""
    trace, series = evidence.trace, evidence.series
    hamiltonian = trace.stat("energy") is not None or trace.stat("diverging") is not None
    moves = series["moves"][worst]
    # In a discrete or rounded scalar, a repeat need not be a rejection.
    acceptance = moves / (trace.chains * (trace.draws - 1))
    rejections = series["distinct"][worst] > moves / 2 and not series["discrete"][worst]
    if rejections and acceptance < LOW_ACCEPTANCE:
        cause = f"Only {acceptance:.1%} of proposals are accepted, so they are too large."
        cause += f" {pair}." if pair else ""
        return cause, "Shrink the proposal, or shape it like the posterior, until 25% to 45% are."
    if rejections and HIGH_ACCEPTANCE < acceptance < 0.9995 and not hamiltonian:
        cause = f"{acceptance:.1%} of proposals are accepted, so they are too small."
        return cause, "Widen the proposal until 25% to 45% are."
    if pair:
        cause = f"{pair}, a ridge that is slow to walk."
        return cause, "Update the pair together, or reparameterise to decorrelate it."
    return "Successive draws are strongly autocorrelated.", "Reparameterise or tune the sampler."
