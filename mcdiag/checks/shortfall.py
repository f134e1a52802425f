"""Which series have too few effective draws, and which pair of scalars may be to blame."""

from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from mcdiag.checks.common import ess_wanted
from mcdiag.checks.not_mixed import disagreeing
from mcdiag.evidence import Evidence
from mcdiag.trace import Bools, Floats

TIMES_A_WALKER = 50  # emcee's rule
FAR_SHORT = 1 / 4  # of the ESS wanted
HIDDEN_WITHIN = 1.25  # the factor by which an ESS within chains may miss a slow component
ESS_ERROR = 0.18  # the sd of the log of an ESS near 400
STRONG_CORRELATION = 0.8


class Pair(NamedTuple):
    first: str
    second: str
    correlation: float

    def __str__(self) -> str:
        digits = 2 + int(-np.log10(max(1 - abs(self.correlation), 1e-9)))
        return f"{self.first} and {self.second} correlate at {self.correlation:.{digits}f}"


def by_time(evidence: Evidence) -> bool:
    """Whether the run is held to emcee's rule."""
    return evidence.trace.is_ensemble and evidence.settings.ess_min is None


def wanted(evidence: Evidence) -> float:
    return TIMES_A_WALKER * evidence.trace.chains if by_time(evidence) else ess_wanted(evidence)


def lowest_ess(evidence: Evidence) -> Floats:
    """Of bulk and tail; or of the spread, which is in no table, if only that is far short."""
    series, enough = evidence.series, wanted(evidence)
    bulk, spread = series["ess_bulk"], series["ess_spread"]
    ess = np.fmin(bulk, series["ess_tail"])
    if by_time(evidence):  # as emcee counts it: within walkers, unless they also disagree
        within = evidence.trace.chains * evidence.trace.draws / series["time_within"].clip(1)
        ess = np.fmax(bulk, np.fmin(within, HIDDEN_WITHIN * bulk))
    return np.where((ess >= enough * FAR_SHORT) & (spread < enough * FAR_SHORT), spread, ess)


def below(evidence: Evidence) -> Bools:
    """The scalars under the ESS wanted, but for those whose chains' disagreement explains it."""
    judged = evidence.moving & ~evidence.is_direction & ~evidence.once(disagreeing)
    short: Bools = judged & (lowest_ess(evidence) < wanted(evidence))
    return short


def lacking(evidence: Evidence) -> Bools:
    """The series whose autocorrelation leaves too few effective draws.

    The lowest of many estimates is low by chance, so it has to be lower than that many explain,
    unless most of them are short or a fixed rule applies.
    """
    ess, enough, short = lowest_ess(evidence), wanted(evidence), below(evidence)
    far_short: Bools = evidence.moving & (ess < FAR_SHORT * enough) & ~evidence.once(disagreeing)
    if evidence.trace.is_ensemble or evidence.settings.ess_min is not None:
        return short | far_short
    ess = np.fmax(ess, evidence.series["ess_within"] / HIDDEN_WITHIN)  # the steadier estimate
    short &= ess < enough
    near = ess[evidence.moving & ~evidence.is_direction & (ess < 2 * enough)]
    by_chance = enough * np.exp(ESS_ERROR * ndtri(1 / (2 * max(len(near), 1))))
    real = short.any() and (ess[short].min() < by_chance or np.median(near) < enough)
    return short | far_short if real else far_short


def correlated_pair(evidence: Evidence, series: int | None = None) -> Pair | None:
    """The most correlated pair, or partner of one series; a transform of a scalar is no partner."""
    if (panel := evidence.panel) is None:
        return None
    scores = panel.scores.reshape(len(panel.scalars), -1)
    norms = np.linalg.norm(scores, axis=1).clip(1e-300)
    distinct = np.abs(scores @ scores.T) / np.outer(norms, norms) < 1 - 1e-10
    eligible = distinct & panel.continuous & panel.continuous[:, None]
    if series is not None and series < evidence.trace.scalars:
        eligible &= (panel.scalars == series)[:, None]
    strengths = np.where(eligible, np.abs(panel.correlations), 0)
    if strengths.max() < STRONG_CORRELATION:
        return None
    pair = np.unravel_index(strengths.argmax(), strengths.shape)
    first, second = evidence.labels(np.sort(panel.scalars[list(pair)]))
    return Pair(first, second, float(panel.correlations[pair]))
