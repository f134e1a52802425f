"""Gelman and Rubin (1992), Brooks and Gelman (1998): how much might the spread yet shrink?"""

import math
import warnings
from typing import Any

import numpy as np
import pandas as pd
from scipy import special

from mcdiag.blocks import fetch
from mcdiag.coda.tables import Columns, by_scalar, check_between, require_draws, standardise
from mcdiag.errors import InputError, InputWarning
from mcdiag.progress import progress
from mcdiag.statistics import Names, open_trace
from mcdiag.trace import Floats, Trace

MULTIVARIATE_SCALARS = 2000  # memory grows with the square of their number, time with the cube
GROUP_VALUES = 2**23  # the draws of two groups of scalars are held at a time
COLLINEAR = 1e-10  # an eigenvalue of the correlations that only rounding keeps from zero


def gelman_rubin(
    source: Any,
    *,
    var_names: Names = None,
    burn_in: float | None = None,
    confidence: float = 0.95,
    transform: bool = False,
    autoburnin: bool = True,
    multivariate: bool = True,
) -> pd.DataFrame:
    """For each scalar, the `psrf` and its `upper` confidence limit, as coda's `gelman.diag`.

    Two columns are the same in every row: `mpsrf`, the multivariate form, and `draws`, the number
    used from each chain. `autoburnin` keeps only the second half of what `burn_in` leaves.
    `transform` takes the logit of scalars within (0, 1), and the log of other positive ones.
    """
    check_between(0, 1, confidence=confidence)
    trace = open_trace(source, var_names, burn_in)
    if trace.chains < 2:
        raise InputError("gelman_rubin needs two or more chains; `rhat` can judge a single one")
    require_draws(trace, 4 if autoburnin else 2, "gelman_rubin")
    if autoburnin:
        trace = trace.after(math.ceil(trace.draws / 2))
    table = by_scalar(trace, lambda draws: _psrf(*_centre(draws, transform), confidence))
    if multivariate and trace.scalars > MULTIVARIATE_SCALARS:
        message = (
            f"mpsrf takes at most {MULTIVARIATE_SCALARS:,} scalars, not {trace.scalars:,}, and is "
            "NaN; choose some with var_names, or pass multivariate=False"
        )
        warnings.warn(message, InputWarning, stacklevel=2)
    if multivariate:
        defined = 1 < trace.scalars <= MULTIVARIATE_SCALARS and np.isfinite(table["psrf"]).all()
        table["mpsrf"] = _mpsrf(trace, transform) if defined else np.nan
    table["draws"] = trace.draws
    return table


def _centre(draws: Floats, transform: bool) -> tuple[Floats, Floats]:
    """Each draw less its chain's mean, and each chain's mean less the grand mean."""
    rows = draws.reshape(len(draws), -1)
    if transform:
        positive, below_one = rows.min(axis=1) > 0, rows.max(axis=1) < 1
        rows[positive & below_one] = special.logit(rows[positive & below_one])
        rows[positive & ~below_one] = np.log(rows[positive & ~below_one])
    values = standardise(rows)[0].reshape(draws.shape)
    firsts = values[..., 0].copy()
    values -= firsts[..., None]  # so that a constant chain's mean is exact
    offsets = values.mean(axis=2)
    values -= offsets[..., None]
    means = firsts + offsets
    return values, means - means.mean(axis=1, keepdims=True)


def _psrf(residuals: Floats, means: Floats, confidence: float) -> Columns:
    _, m, n = residuals.shape
    variances = np.vecdot(residuals, residuals) / (n - 1)
    within, between = variances.mean(axis=1), means.var(axis=1, ddof=1)
    a, b = (n - 1) / n, 1 + 1 / m
    pooled = a * within + b * between

    # The sampling variance of the pooled estimate gives its degrees of freedom.
    var_within, var_between = variances.var(axis=1, ddof=1) / m, 2 * between**2 / (m - 1)
    covariance = np.vecdot(variances - within[:, None], means**2) / (m - 1) / m
    var_pooled = a**2 * var_within + b**2 * var_between + 2 * a * b * covariance
    correction = 1 + 2 / (2 * pooled**2 / var_pooled + 1)  # (df + 3) / (df + 1)

    df_within = np.fmin(2 * within**2 / var_within, 1e9)  # infinite if the variances are equal
    f_quantile = special.fdtri(m - 1, df_within, (1 + confidence) / 2)
    return {
        "psrf": np.sqrt(correction * pooled / within),
        "upper": np.sqrt(correction * (a + f_quantile * b * between / within)),
    }


def _mpsrf(trace: Trace, transform: bool) -> float:
    """From the linear combination in which the chains differ most; NaN if W is singular."""
    p, m, n = trace.scalars, trace.chains, trace.draws
    within, means = _within_and_means(trace, transform)
    sd = np.sqrt(np.diag(within))
    spreads, directions = np.linalg.eigh(within / np.outer(sd, sd))
    if spreads[0] < COLLINEAR:
        return math.nan
    whitened = (means.T / sd) @ directions / np.sqrt(spreads)
    largest = np.linalg.norm(whitened, 2) ** 2 / (m - 1)  # eigenvalue of W⁻¹ B / n
    # Brooks and Gelman have 1 + 1/m where coda, followed here, has 1 + 1/p.
    return math.sqrt((n - 1) / n + (1 + 1 / p) * largest)


def _within_and_means(trace: Trace, transform: bool) -> tuple[Floats, Floats]:
    """The mean within-chain covariance matrix W, and the centred chain means."""
    p, m, n = trace.scalars, trace.chains, trace.draws
    within, means = np.empty((p, p)), np.empty((p, m))
    groups = np.array_split(np.arange(p), min(p, math.ceil(p * m * n / GROUP_VALUES)))

    def residuals(number: int) -> Floats:
        values, means[groups[number]] = _centre(fetch(trace, groups[number]), transform)
        return values.reshape(len(values), -1)

    with progress("Computing", math.comb(len(groups) + 1, 2)) as advance:
        for i, rows in enumerate(groups):
            own = residuals(i)
            for j, columns in enumerate(groups[: i + 1]):
                products = own @ (own if j == i else residuals(j)).T / (m * (n - 1))
                within[np.ix_(rows, columns)], within[np.ix_(columns, rows)] = products, products.T
                advance(1)
    return within, means
