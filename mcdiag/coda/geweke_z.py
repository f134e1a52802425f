"""Geweke (1992): does the start of a chain have the same mean as its end?"""

import math
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from mcdiag.coda.spectrum import spectrum_at_zero
from mcdiag.coda.tables import Columns, by_chain, check_between, standardise
from mcdiag.errors import InputError
from mcdiag.statistics import Names, open_trace
from mcdiag.trace import Floats

SHORTEST_WINDOW = 3  # two draws always lie on a line, and so show no noise


def geweke(
    source: Any,
    *,
    var_names: Names = None,
    burn_in: float | None = None,
    first: float = 0.1,
    last: float = 0.5,
) -> pd.DataFrame:
    """For each scalar and chain, `z` and its two-sided `p_value`, as coda's `geweke.diag`.

    `first` and `last` are the shares of the chain whose means are compared.
    """
    check_between(0, 1, first=first, last=last)
    if first + last > 1:
        raise InputError(f"first={first} and last={last} overlap: they add up to more than 1")
    trace = open_trace(source, var_names, burn_in)
    n = trace.draws
    windows = range(math.ceil(1 + first * (n - 1))), range(math.floor(n - last * (n - 1)) - 1, n)
    if min(map(len, windows)) < SHORTEST_WINDOW:
        raise InputError(
            f"geweke needs {SHORTEST_WINDOW} draws in each window, but a chain of {n:,} "
            f"gives {len(windows[0]):,} and {len(windows[1]):,}"
        )

    def diagnose(rows: Floats) -> Columns:
        values, _, _ = standardise(rows)
        early, late = (values[:, window.start : window.stop] for window in windows)
        variance = sum(spectrum_at_zero(part) / part.shape[1] for part in (early, late))
        z = (early.mean(axis=1) - late.mean(axis=1)) / np.sqrt(variance)
        return {"z": z, "p_value": 2 * special.ndtr(-np.abs(z))}

    return by_chain(trace, diagnose)
