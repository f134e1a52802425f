"""Raftery and Lewis (1992): how long must a chain be to pin down a quantile?"""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from mcdiag.coda.tables import Columns, by_chain, check_between, require_draws
from mcdiag.statistics import Names, open_trace
from mcdiag.trace import Bools, Floats


def raftery_lewis(
    source: Any,
    *,
    var_names: Names = None,
    burn_in: float | None = None,
    q: float = 0.025,
    r: float = 0.005,
    s: float = 0.95,
    eps: float = 0.001,
) -> pd.DataFrame:
    """For each scalar and chain, the run lengths of coda's `raftery.diag`.

    To get the probability below the `q`-quantile to within ±`r` with probability `s` takes
    `total` draws. That includes a `burn_in` that comes within `eps` of stationarity, and is
    `dependence` times the `minimum` that independent draws would need.
    """
    check_between(0, 1, q=q, s=s)
    check_between(1e-100, 0.5, r=r, eps=eps)
    trace = open_trace(source, var_names, burn_in)
    draws_per_variance = (special.ndtri((1 + s) / 2) / r) ** 2
    minimum = math.ceil(q * (1 - q) * draws_per_variance)
    require_draws(trace, minimum, f"raftery_lewis with q={q}, r={r} and s={s}")

    def diagnose(rows: Floats) -> Columns:
        # The draws up to the interpolated quantile are those up to this order statistic.
        rank = math.floor(1 + (trace.draws - 1) * q) - 1
        below = rows <= np.partition(rows, rank)[:, rank, None]
        below[~np.isfinite(rows).all(axis=1)] = False
        thin, up, down = _two_state_chain(below)
        decay = np.log(np.abs(1 - up - down))
        early = thin * np.ceil(np.log(eps * (up + down) / np.maximum(up, down)) / decay)
        variance = (2 - up - down) * up * down / (up + down) ** 3
        # Unless it crosses the quantile both ways, and not like clockwork, a chain tells nothing.
        early = np.where(variance > 0, early, np.nan)
        total = early + thin * np.ceil(variance * draws_per_variance)
        return {
            "burn_in": early,
            "total": total,
            "minimum": np.full(len(rows), minimum),
            "dependence": np.array([float(f"{ratio:.3g}") for ratio in total / minimum]),
        }

    return by_chain(trace, diagnose)


def _two_state_chain(below: Bools) -> Floats:
    """The least thinning that makes each row a Markov chain, and its chances of either switch."""
    fitted = np.full((3, len(below)), np.nan)
    pending = np.arange(len(below))
    for thin in range(1, (below.shape[1] - 1) // 3 + 1):
        thinned = below[:, ::thin][pending]
        triples = _count_triples(thinned)
        # BIC prefers the first order to the second, which has two more parameters.
        markov = _deviance(triples) < 2 * np.log(thinned.shape[1] - 2)
        pairs, (before, last) = triples.sum(axis=3), thinned[:, -2:].T.astype(np.intp)
        pairs[np.arange(len(pairs)), before, last] += 1  # the one pair that begins no triple
        chances = pairs[markov] / pairs[markov].sum(axis=2, keepdims=True)
        fitted[0, pending[markov]] = thin
        fitted[1:, pending[markov]] = chances[:, 0, 1], chances[:, 1, 0]
        pending = pending[~markov]
        if not len(pending):
            break
    return fitted


def _count_triples(rows: Bools) -> Floats:
    """How often each row shows each three values in a row, as (row, first, second, third)."""
    bits = rows.view(np.uint8)
    codes = 4 * bits[:, :-2] + 2 * bits[:, 1:-1] + bits[:, 2:]
    return np.array([np.bincount(row, minlength=8) for row in codes], float).reshape(-1, 2, 2, 2)


def _deviance(triples: Floats) -> Floats:
    """G², against the third value being independent of the first given the second."""
    leading, trailing = triples.sum(axis=3, keepdims=True), triples.sum(axis=1, keepdims=True)
    expected = leading * trailing / np.maximum(triples.sum(axis=(1, 3), keepdims=True), 1)
    return np.asarray(2 * special.rel_entr(triples, expected).sum(axis=(1, 2, 3)))
