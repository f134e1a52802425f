"""`slow-mixing` and `too-short`: too few effective draws, from autocorrelation or from few draws."""

import numpy as np
from scipy.special import ndtri

from mcdiag.checks.common import (
    UNUSABLE_ESS,
    Affected,
    Outcomes,
    affected,
    draws_needed,
    ess_wanted,
    finding,
)
from mcdiag.checks.not_mixed import disagreeing
from mcdiag.evidence import Evidence
from mcdiag.evidence.survey import SHORTEST_CHAIN
from mcdiag.text import counted
from mcdiag.trace import Bools, Floats

GOOD_TIME = 4  # draws per effective draw, up to which a chain mixes well
TIMES_A_WALKER = 50  # emcee's rule
ESS_ERROR = 0.12  # of the log of an ESS near 400, as estimated within chains
STRONG_CORRELATION = 0.8


def check(evidence: Evidence) -> Outcomes:
    trace, wanted = evidence.trace, _wanted(evidence)
    if not evidence.long_enough:
        needed = max(draws_needed(1, trace.chains, wanted), 10 * SHORTEST_CHAIN)
        yield finding(
            "too-short",
            "fail",
            f"There {'is' if trace.draws == 1 else 'are'} {counted(trace.draws, 'draw')} a chain. "
            f"R-hat needs 4 and the ESS {SHORTEST_CHAIN}, so the run cannot be judged.",
            f"Run at least {needed:,} draws a chain, and more if they are autocorrelated.",
            draws_needed=needed,
        )
        return

    ess, short = _ess(evidence), evidence.once(lacking)
    if scalars := affected(evidence, short, -ess):
        yield from _explain(evidence, scalars, ess)
    elif scalars := affected(evidence, _below(evidence) & ~evidence.once(disagreeing), -ess):
        yield finding(
            "slow-mixing",
            "note",
            f"The ESS of {scalars} is under {wanted:,.0f}, down to {ess[scalars.worst]:,.0f}, but "
            "no lower than the error of so many estimates explains.",
            f"Pass `ess_min={wanted:.0f}` if every estimate must reach it.",
            scalars,
            ess=ess[scalars.worst],
        )


def lacking(evidence: Evidence) -> Bools:
    """The series whose autocorrelation leaves too few effective draws.

    Where chains disagree the ESS collapses for another reason, and the lowest of many estimates
    is low by chance; a fixed `ess_min` makes no allowance for the latter.
    """
    below, wanted = _below(evidence), _wanted(evidence)
    # Directions and spreads are in no table, so they count only when far short.
    lowest = np.fmin(
        np.where(evidence.is_direction, _ess(evidence), np.inf), evidence.series["ess_spread"]
    )
    unlisted = evidence.moving & (lowest < wanted / 4)
    if evidence.trace.is_ensemble or evidence.settings.ess_min is not None:
        return (below | unlisted) & ~evidence.once(disagreeing)
    # The ESS within chains is the steadier estimate, but misses part of a slow component.
    ess = np.fmax(_ess(evidence), evidence.series["ess_within"] / 1.25)
    below &= ~evidence.once(disagreeing) & (ess < wanted)
    near = ess[evidence.moving & ~evidence.is_direction & (ess < 2 * wanted)]
    lowest_by_chance = wanted * np.exp(1.5 * ESS_ERROR * ndtri(1 / (2 * max(len(near), 1))))
    real = below.any() and (ess[below].min() < lowest_by_chance or np.median(near) < wanted)
    return below & bool(real) | unlisted & ~evidence.once(disagreeing)


def correlated_pair(
    evidence: Evidence, among: Bools | None = None
) -> tuple[str, str, float] | None:
    """The most correlated pair of scalars, if strongly so; exact copies are derived quantities."""
    if (panel := evidence.panel) is None:
        return None
    kept = np.flatnonzero(panel.continuous & (True if among is None else among[panel.scalars]))
    correlations = np.triu(panel.correlations[np.ix_(kept, kept)], 1)
    strengths = np.where(np.abs(correlations) < 1 - 1e-11, np.abs(correlations), 0)
    if strengths.max(initial=0) < STRONG_CORRELATION:
        return None
    pair = np.unravel_index(strengths.argmax(), strengths.shape)
    first, second = evidence.labels(panel.scalars[kept[list(pair)]])
    return first, second, float(correlations[pair])


def _wanted(evidence: Evidence) -> float:
    return TIMES_A_WALKER * evidence.trace.chains if _by_time(evidence) else ess_wanted(evidence)


def _ess(evidence: Evidence) -> Floats:
    series, wanted = evidence.series, _wanted(evidence)
    ess = np.fmin(series["ess_bulk"], series["ess_tail"])
    if _by_time(evidence):  # as emcee counts it: within walkers, unless they also disagree
        total = evidence.trace.chains * evidence.trace.draws
        ess = np.fmax(
            series["ess_bulk"],
            np.fmin(total / series["time_within"].clip(1), 1.25 * series["ess_bulk"]),
        )
    return np.where(
        (ess >= wanted) & (series["ess_spread"] < wanted / 4), series["ess_spread"], ess
    )


def _by_time(evidence: Evidence) -> bool:
    return evidence.trace.is_ensemble and evidence.settings.ess_min is None


def _below(evidence: Evidence) -> Bools:
    return evidence.moving & ~evidence.is_direction & (_ess(evidence) < _wanted(evidence))


def _explain(evidence: Evidence, scalars: Affected, ess: Floats) -> Outcomes:
    trace, wanted, lowest = evidence.trace, _wanted(evidence), ess[scalars.worst]
    total, needed = trace.chains * trace.draws, draws_needed(trace.draws, lowest, wanted)
    kinds = ("bulk", "tail", "spread")
    kind = min(kinds, key=lambda name: abs(evidence.series[f"ess_{name}"][scalars.worst] - lowest))
    seen = (
        f"The ESS is under {wanted:,.0f} for {scalars}: {scalars.worst_name} has a {kind} ESS of "
        f"{lowest:,.0f} from {counted(total, 'draw')}."
    )
    if _by_time(evidence):
        seen = (
            f"Each walker ran for {lowest / trace.chains:.1f} autocorrelation times of "
            f"{scalars.worst_name} ({total / lowest:,.0f} steps each), where {TIMES_A_WALKER} are needed."
        )
    longer = f"about {needed:,} draws a chain ({needed / trace.draws:,.1f} times as many)"
    mixes_well = total / np.median(ess[scalars.series]) <= GOOD_TIME
    if mixes_well or (total <= wanted / 2 and not trace.is_ensemble):
        cause = "The draws mix well" if mixes_well else "No sampler gets that from so few draws"
        code, cause, advice = "too-short", f"{cause}; more are needed.", f"Run {longer}."
    else:
        cause, remedy = _cause(evidence)
        code, advice = "slow-mixing", f"{remedy} Or run {longer}; thinning adds nothing."
    unusable = lowest < min(UNUSABLE_ESS, wanted / 4) or lowest < 2 * trace.chains
    yield finding(
        code,
        "fail" if unusable else "warn",
        f"{seen} {cause}",
        advice,
        scalars,
        ess=lowest,
        ess_wanted=wanted,
        draws_needed=needed,
    )


def _cause(evidence: Evidence) -> tuple[str, str]:
    trace, slow = evidence.trace, evidence.once(lacking)
    hamiltonian = trace.stat("energy") is not None or trace.stat("diverging") is not None
    judged = slow & ~evidence.series["discrete"]
    moves = np.median(evidence.series["moves"][judged]) if judged.any() else np.nan
    acceptance = moves / (trace.chains * (trace.draws - 1))
    if acceptance < 0.1:
        cause = f"Only {acceptance:.1%} of proposals are accepted, so they are too large."
        pair = correlated_pair(evidence, slow)
        cause += f" {pair[0]} and {pair[1]} correlate at {pair[2]:.3g}." if pair else ""
        return cause, "Shrink the proposal, or shape it like the posterior, until 25% to 45% are."
    if (
        0.9 < acceptance < 1
        and not hamiltonian
        and not evidence.series["holds_alike"][judged].all()
    ):
        cause = f"{acceptance:.1%} of proposals are accepted, so they are too small."
        return cause, "Widen the proposal until 25% to 45% are."
    if pair := correlated_pair(evidence, slow):
        cause = f"{pair[0]} and {pair[1]} correlate at {pair[2]:.3g}, a ridge that is slow to walk."
        return cause, "Update the pair together, or reparameterise to decorrelate it."
    return "Successive draws are strongly autocorrelated.", "Reparameterise or tune the sampler."
