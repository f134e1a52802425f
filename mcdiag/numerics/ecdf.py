"""Where each chain's draws fall among all draws, and how far chance moves that.

The comparison is that of Säilynoja, Bürkner and Vehtari (2022), Statistics and Computing 32(2),
whose band assumes independent draws. This one is widened by the measured autocorrelation.
"""

from typing import NamedTuple

import numpy as np
from scipy import special

from mcdiag.numerics.layout import split
from mcdiag.numerics.mixing import mixing
from mcdiag.trace import Floats

COVERAGE = 0.95


class Cuts(NamedTuple):
    """Quantiles of all draws, and the share of the draws equal to each that counts as below it."""

    values: Floats
    shares: Floats


def cuts(draws: Floats, levels: Floats) -> Cuts:
    """Tied draws spread evenly over their ranks, as random tie-breaking would on average."""
    pooled = np.sort(draws[~np.isnan(draws)])
    if not len(pooled):
        return Cuts(levels * np.nan, levels * np.nan)
    places = levels * len(pooled)
    values = pooled[places.astype(int).clip(0, len(pooled) - 1)]
    first, last = pooled.searchsorted(values), pooled.searchsorted(values, "right")
    return Cuts(values, (places - first) / (last - first))


def rank_ecdfs(draws: Floats, levels: Floats) -> Floats:
    """(chain, level): each chain's share of draws below those quantiles, NaN draws left out."""
    values, shares = cuts(draws, levels)
    counts = np.empty((len(draws), len(levels)))
    for chain, ascending in enumerate(np.sort(draws)):
        below = ascending.searchsorted(values)
        counts[chain] = below + shares * (ascending.searchsorted(values, "right") - below)
    with np.errstate(invalid="ignore"):
        ecdfs: Floats = counts / (~np.isnan(draws)).sum(axis=1, keepdims=True)
    return ecdfs


def band(draws: Floats, levels: Floats, scalars: int = 1) -> tuple[Floats, Floats]:
    """Limits for `rank_ecdfs` minus `levels` that agreeing chains all keep, with `COVERAGE`.

    They hold at every level at once, and for this many scalars at once.
    """
    chains, length = draws.shape
    variance, time, lags = np.transpose(
        [_noise(draws, *cut) for cut in zip(*cuts(draws, levels), strict=True)]
    )
    # Centring a half-chain on its own mean hides part of its autocorrelation.
    time = time * (1 + 4 * lags / length)
    curves = scalars * (chains if chains > 2 else 1)  # two chains mirror each other
    tail = special.ndtr(-_critical_value(levels, (1 - COVERAGE) / curves))
    critical = -special.stdtrit(chains * length / (2 * lags + 1), tail)
    error = np.sqrt(variance * time / length * (1 - 1 / chains))
    # Near either end a share is skewed, as a binomial one is (Cornish and Fisher's first term).
    skew = error**2 * (1 - 2 * levels) / (levels * (1 - levels)) * (chains - 2) / (chains - 1)
    shift = skew * (critical**2 - 1) / 6
    lower, upper = np.minimum(shift, 0) - critical * error, np.maximum(shift, 0) + critical * error
    return np.maximum(lower, -levels), np.minimum(upper, 1 - levels)


def _noise(draws: Floats, value: float, share: float) -> tuple[float, float, float]:
    """Of being below a cut: the variance, the autocorrelation time within chains, and its lags."""
    below = (draws < value) + share * (draws == value)
    mixed = mixing(split(below[None]))
    return below.var(), np.nan_to_num(mixed.time_within[0], nan=1), np.fmax(mixed.lags_within[0], 0)


def _critical_value(levels: Floats, chance: float) -> float:
    """The z that a standardised Brownian bridge exceeds at any of the levels with this chance.

    It is an Ornstein-Uhlenbeck process in half the log odds, so Siegmund's approximation applies.
    """
    z = np.linspace(1.5, 9, 751)
    steps = np.diff(special.logit(levels))[:, None] / 2
    crossings = (steps * np.exp(-0.583 * z * np.sqrt(2 * steps))).sum(axis=0)
    exceeds = 2 * special.ndtr(-z) + 2 * z * np.exp(-z * z / 2) / np.sqrt(2 * np.pi) * crossings
    return float(np.interp(-np.log(chance), -np.log(exceeds), z))
