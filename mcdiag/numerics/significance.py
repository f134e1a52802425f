"""Tests of means of autocorrelated draws. A test's `surprise` is minus the log of its p-value."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import special

from mcdiag.numerics.layout import third_moments
from mcdiag.numerics.mixing import Mixing
from mcdiag.trace import Floats

FALSE_ALARMS_PER_CHECK = 0.001


def needed_surprise(tests: float) -> float:
    """Bonferroni's threshold, which holds however the tests depend on each other."""
    return math.log(max(tests, 1) / FALSE_ALARMS_PER_CHECK)


def f_surprise(ratio: ArrayLike, groups_df: ArrayLike, error_df: ArrayLike) -> Floats:
    p = np.nan_to_num(special.fdtrc(groups_df, error_df, ratio), nan=1.0)
    surprise: Floats = -np.log(np.maximum(p, 1e-300))
    return surprise


def unskewed(t: Floats, skewness: Floats) -> Floats:
    """The normal deviate as rare as |t| in a skewed mean's long tail (Wilson and Hilferty)."""
    normal: Floats = 6 / skewness * (np.cbrt(1 + skewness * np.abs(t) / 2) - 1)
    return normal


class Noise(NamedTuple):
    """Per series: how much a mean of its draws varies by chance."""

    sd: Floats
    time: Floats  # a mean of n draws has the variance sd^2 * time / n
    df: Floats  # of that estimate
    skewness: Floats  # a bound on that of a mean of `time` draws

    def skewness_of_mean(self, draws: int) -> Floats:
        return self.skewness / np.sqrt(np.maximum(draws / self.time, 1))


def noise_of(series: Floats, mixing: Mixing, within: bool) -> Noise:
    """From the autocorrelation `within` chains alone, or from all that the ESS counts."""
    time = np.fmax(mixing.time_within, 1)
    lags = np.fmax(mixing.lags_within, 2 * time)
    # Centring a short chain on its own mean hides part of its autocorrelation.
    time = time * (1 + 4 * lags / mixing.draws)
    variance = mixing.within
    if not within:
        time, variance = np.fmax(time, mixing.time), variance + mixing.between
    third = third_moments(series.reshape(len(series), -1), mixing.means.mean(axis=1))
    with np.errstate(divide="ignore", invalid="ignore"):
        skewness = np.abs(third) / (mixing.within + mixing.between) ** 1.5
    # A mean of rare clusters is more skewed than one draw is, and sticky regions add a little.
    return Noise(np.sqrt(variance), time, mixing.total / (2 * lags + 1), 0.5 + 2 * skewness)
