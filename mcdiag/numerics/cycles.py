"""Autocorrelation that comes back, again and again, without fading."""

from typing import NamedTuple

import numpy as np

from mcdiag.numerics.mixing import autocovariance
from mcdiag.trace import Floats

MOST_DRAWS, MOST_CHAINS = 2048, 32  # enough to see any cycle that the test can time
FAR_LAG = 30  # by twice this, even an antithetic chain at -0.97 has forgotten
WEAKEST_ECHO, MOST_FADING = 0.1, 0.6


class Cycle(NamedTuple):
    period: Floats  # 0 where there is no cycle
    echo: Floats  # the autocorrelation that remains at far multiples of the period
    z: Floats  # the echo in standard errors


def cycles(scores: Floats) -> Cycle:
    """Test (scalar, chain, draw) scores."""
    scores = np.ascontiguousarray(scores[:, :MOST_CHAINS, -MOST_DRAWS:])
    _, chains, draws = scores.shape
    lags = np.arange(draws // 2)
    covariances = autocovariance(scores, pooled=True)[:, : len(lags)] / (draws - lags)
    with np.errstate(invalid="ignore"):
        correlations = np.nan_to_num(covariances / covariances[:, :1])

    trough = (correlations < 0).argmax(axis=1)[:, None]
    returning = np.where((lags > trough) & (trough > 0), correlations, 0)
    peak = returning.max(axis=1, keepdims=True)
    tops = (returning >= 0.8 * peak) & (returning >= np.roll(returning, -1, axis=1))

    far = lags[min(FAR_LAG, draws // 6) : (len(lags) + 1) // 2]
    echo = np.minimum(returning[:, far], returning[:, 2 * far]).max(axis=1)
    # Bartlett's variance, for a chain whose autocorrelation ends soon after its first trough.
    early = np.where(lags <= 2 * trough + 4, correlations, 0)
    error = np.sqrt((2 * np.einsum("ij,ij->i", early, early) - 1).clip(1) / (chains * draws / 2))
    lasts = (echo >= WEAKEST_ECHO) & (echo >= MOST_FADING * peak[:, 0])
    return Cycle(np.where(lasts, tops.argmax(axis=1), 0), echo, echo / error)
