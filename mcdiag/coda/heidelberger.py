"""Heidelberger and Welch (1983): from where on is a chain stationary, and is its mean precise?"""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from mcdiag.coda.spectrum import spectrum_at_zero
from mcdiag.coda.tables import Columns, by_chain, check_between, require_draws, standardise
from mcdiag.statistics import Names, open_trace
from mcdiag.trace import Floats

SERIES_TERMS = 12
HOPELESS = 8.0  # a statistic whose p-value is below rounding error


def heidelberger_welch(
    source: Any,
    *,
    var_names: Names = None,
    burn_in: float | None = None,
    eps: float = 0.1,
    alpha: float = 0.05,
) -> pd.DataFrame:
    """For each scalar and chain, the two tests of coda's `heidel.diag`.

    `stationary` is whether dropping 0%, 10%, ... or 40% leaves a `p_value` above `alpha`, and
    `start` the first draw kept, counting from 1. `precise` is whether the 95% `halfwidth`
    of the `mean` from there on is at most `eps` times that mean.
    """
    check_between(0, math.inf, eps=eps)
    check_between(0, 1, alpha=alpha)
    trace = open_trace(source, var_names, burn_in)
    require_draws(trace, 10, "heidelberger_welch")
    return by_chain(trace, lambda rows: _diagnose(rows, eps, alpha))


def _diagnose(rows: Floats, eps: float, alpha: float) -> Columns:
    values, origin, unit = standardise(rows)
    n = values.shape[1]
    late_spectrum = spectrum_at_zero(values[:, math.ceil(n / 2) - 1 :])
    start, p_value, mean, halfwidth = np.full((4, len(rows)), np.nan)
    pending = np.arange(len(rows))
    for dropped in (math.ceil(tenths * n / 10) for tenths in range(5)):
        kept = values[pending, dropped:]
        centre = kept.mean(axis=1)
        bridge = np.cumsum(kept - centre[:, None], axis=1)
        statistic = np.vecdot(bridge, bridge) / (n - dropped) ** 2 / late_spectrum[pending]
        p_value[pending] = cramer_von_mises_p(statistic)
        passes = p_value[pending] > alpha
        passed, pending = pending[passes], pending[~passes]
        start[passed], mean[passed] = dropped + 1, centre[passes]
        if passes.any():
            halfwidth[passed] = 1.96 * np.sqrt(spectrum_at_zero(kept[passes]) / (n - dropped))
        if not len(pending):
            break
    mean, halfwidth = unit * (mean + origin / unit), unit * halfwidth
    return {
        "stationary": p_value > alpha,
        "start": start,
        "p_value": p_value,
        "precise": np.abs(halfwidth / mean) <= eps,
        "mean": mean,
        "halfwidth": halfwidth,
    }


def cramer_von_mises_p(statistic: Floats) -> Floats:
    """The chance that a Brownian bridge's integrated square is larger (Anderson and Darling 1952).

    coda sums four terms of this series, too few for a large statistic: its p-value climbs
    again, and passes the worst chains.
    """
    k, capped = np.arange(SERIES_TERMS)[:, None], np.minimum(statistic, HOPELESS)
    u = (4 * k + 1) ** 2 / (16 * capped)
    weights = special.gamma(k + 0.5) / special.gamma(k + 1) * np.sqrt(4 * k + 1) / np.pi**1.5
    below = (weights * np.exp(-u) * special.kv(0.25, u)).sum(axis=0) / np.sqrt(capped)
    return np.where(statistic >= HOPELESS, 0, np.maximum(1 - below, 0))
