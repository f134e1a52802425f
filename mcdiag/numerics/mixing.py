"""How well chains mix: R-hat from their moments, ESS from their autocovariances.

After Vehtari et al. (2021), Bayesian Analysis 16(2), and Geyer (1992), Statistical Science 7(4).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from mcdiag.numerics.compiled import kernel
from mcdiag.trace import Floats, Ints

SHORTEST_FOR_RHAT, SHORTEST_FOR_ESS = 2, 6  # draws in a half-chain
LAGS_AT_ONCE = 8
DIRECT_LAGS = 512  # further out, one FFT is quicker than a sum per lag
UNFINISHED = -1.0


@dataclass(frozen=True)
class Mixing:
    """Moments and autocorrelation times of (scalar, half-chain, draw) series."""

    draws: int  # in a half-chain
    means: Floats  # (scalar, half-chain)
    within: Floats  # the mean of the half-chains' variances
    between: Floats  # the variance of their means
    time: Floats  # the standard one, which grows when chains disagree
    time_within: Floats  # about each half-chain's own mean, so blind to disagreement
    lags_within: Floats  # how many lags `time_within` sums

    @property
    def total(self) -> int:
        total: int = self.draws * self.means.shape[1]
        return total

    @property
    def rhat(self) -> Floats:
        if self.draws < SHORTEST_FOR_RHAT:
            return np.full_like(self.within, np.nan)
        with np.errstate(divide="ignore", invalid="ignore"):
            return np.sqrt((self.draws - 1) / self.draws + self.between / self.within)

    @property
    def ess(self) -> Floats:
        return self.total / np.maximum(self.time, 1 / math.log10(max(self.total, 2)))


def mixing(series: Floats, times: bool = True) -> Mixing:
    """Measure each series; a constant one gets NaN. R-hat needs no `times`."""
    scalars, chains, draws = series.shape
    means, results = np.zeros((scalars, chains)), np.full((scalars, 5), np.nan)
    if draws >= SHORTEST_FOR_RHAT:
        lags = DIRECT_LAGS if times and draws >= SHORTEST_FOR_ESS else 0
        centred = np.zeros((chains if lags else 1, draws + LAGS_AT_ONCE))
        _measure(series, lags, centred, np.empty(lags + LAGS_AT_ONCE), means, results)
    return finish(lambda slow: series[slow], draws, means, results)


def finish(series: Callable[[Ints], Floats], draws: int, means: Floats, results: Floats) -> Mixing:
    """Take all lags at once, by FFT, for the scalars that a kernel left unfinished."""
    slow = np.flatnonzero(results[:, 2] == UNFINISHED)
    if len(slow):
        for scalar, covariances in zip(slow, autocovariance(series(slow), True), strict=True):
            fill_times(covariances, draws, results[scalar])
    return Mixing(draws, means, *results.T)


def autocovariance(chains: Floats, pooled: bool = False) -> Floats:
    """Every lag's autocovariance of (scalar, chain, draw); `pooled` averages over the chains."""
    from scipy import fft

    scalars, count, draws = chains.shape
    length = fft.next_fast_len(2 * draws, real=True)
    centred = np.empty((scalars, count, length))
    _centre_and_pad(chains.reshape(-1, draws), centred.reshape(-1, length))
    parts = fft.rfft(centred).view(np.float64)
    squares = np.einsum("ijk,ijk->ik", parts, parts) / count if pooled else np.square(parts)
    result: Floats = fft.irfft(squares[..., ::2] + squares[..., 1::2], length)[..., :draws]
    covariances: Floats = result / draws
    return covariances


@kernel("UniTuple(f8, 2)(f8[::1], i8, f8, f8)")
def _geyer(covariances: Floats, draws: int, within: float, variance: float) -> tuple[float, float]:
    """The autocorrelation time by the initial positive, monotone sequence, and its last lag."""
    lag, total, smallest_pair = 0, 0.0, np.inf
    even, odd = 1.0, 1 - (within - covariances[1]) / variance
    while lag < draws - 5 and even + odd > 0:
        smallest_pair = min(smallest_pair, even + odd)
        total += smallest_pair
        lag += 2
        if lag + 1 >= len(covariances):
            return UNFINISHED, UNFINISHED
        even = 1 - (within - covariances[lag]) / variance
        odd = 1 - (within - covariances[lag + 1]) / variance
    last = even if even > 0 or even + odd >= 0 else 0.0
    return max(2 * total - 1 + last, 0.0), float(lag)


@kernel("void(f8[::1], i8, f8[::1])")
def fill_times(covariances: Floats, draws: int, result: Floats) -> None:
    """Fill in one scalar's autocorrelation times, given its `within` and `between`."""
    within, between, lag_zero = result[0], result[1], covariances[0]
    result[2] = _geyer(covariances, draws, within, lag_zero + between)[0]
    if within > 0:
        result[3], result[4] = _geyer(covariances, draws, lag_zero, lag_zero)
        if result[3] == UNFINISHED:
            result[2] = UNFINISHED


@kernel("void(f8[:, ::1], i8, f8[::1])", vector_sums=True)
def _eight_lags(centred: Floats, first: int, covariances: Floats) -> None:
    """Eight autocovariances in one sweep. The chains end in zeros, so all sums are as long."""
    draws = centred.shape[1] - LAGS_AT_ONCE
    s0 = s1 = s2 = s3 = s4 = s5 = s6 = s7 = 0.0
    for chain in range(len(centred)):
        now, later = centred[chain], centred[chain, first:]
        for i in range(draws - first):
            s0 += now[i] * later[i]
            s1 += now[i] * later[i + 1]
            s2 += now[i] * later[i + 2]
            s3 += now[i] * later[i + 3]
            s4 += now[i] * later[i + 4]
            s5 += now[i] * later[i + 5]
            s6 += now[i] * later[i + 6]
            s7 += now[i] * later[i + 7]
    sums = (s0, s1, s2, s3, s4, s5, s6, s7)
    for lag in range(LAGS_AT_ONCE):
        covariances[first + lag] = sums[lag] / (len(centred) * draws)


@kernel("UniTuple(f8, 2)(f8[::1], f8[::1])", vector_sums=True)
def moments_of(values: Floats, centred: Floats) -> tuple[float, float]:
    """The mean and the sum of squares about it, both exact for a constant."""
    first, shift, squares = values[0], 0.0, 0.0
    for i in range(len(values)):
        shift += values[i] - first
    mean = first + shift / len(values)
    for i in range(len(values)):
        centred[i] = values[i] - mean
        squares += centred[i] * centred[i]
    return mean, squares


@kernel("void(f8[:, ::1], f8[:, ::1])")
def _centre_and_pad(chains: Floats, padded: Floats) -> None:
    for chain in range(len(chains)):
        moments_of(chains[chain], padded[chain])
        padded[chain, chains.shape[1] :] = 0


@kernel("void(f8[:, :, ::1], i8, f8[:, ::1], f8[::1], f8[:, ::1], f8[:, ::1])")
def _measure(
    series: Floats, lags: int, centred: Floats, covariances: Floats, means: Floats, results: Floats
) -> None:
    scalars, chains, draws = series.shape
    centred_means, patience = np.empty(chains), 16 if draws < 2**13 else 64
    for scalar in range(scalars):
        result, squares = results[scalar], 0.0
        for chain in range(chains):
            moments = moments_of(series[scalar, chain], centred[chain if lags else 0])
            means[scalar, chain] = moments[0]
            squares += moments[1]
        result[0] = squares / (chains * (draws - 1))
        result[1] = moments_of(means[scalar], centred_means)[1] / (chains - 1)
        if lags == 0 or result[0] + result[1] == 0:
            continue
        known, result[2] = 0, UNFINISHED
        while result[2] == UNFINISHED and known < lags:
            wanted = min(known + known // 8 + 1, lags)
            while known < wanted:
                _eight_lags(centred, known, covariances)
                known += LAGS_AT_ONCE
            fill_times(covariances[:known], draws, result)
            if known >= patience and covariances[known - 1] > covariances[0] / 2:
                break  # the cut is evidently far out
