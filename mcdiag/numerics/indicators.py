"""The mixing of an indicator, from the places where it changes."""

import numpy as np
from numpy.typing import NDArray

from mcdiag.numerics.compiled import kernel
from mcdiag.numerics.mixing import (
    SHORTEST_FOR_ESS,
    UNFINISHED,
    Mixing,
    fill_times,
    finish,
    moments_of,
)
from mcdiag.trace import Floats

PAIRS_PER_DRAW = 16  # with more pairs of changes to visit, an FFT is quicker


def indicator_mixing(series: Floats, limits: Floats) -> Mixing:
    """`mixing(series <= limits)`, at a cost that goes with how often the indicator changes."""
    scalars, chains, draws = series.shape
    means, results = np.zeros((scalars, chains)), np.full((scalars, 5), np.nan)
    if draws >= SHORTEST_FOR_ESS:
        places = np.empty((chains, draws + 2), np.int32)
        _measure_indicator(series, limits, places, np.empty(draws + 1), means, results)
    return finish(
        lambda slow: (series[slow] <= limits[slow, None, None]).astype(np.float64),
        draws,
        means,
        results,
    )


@kernel("void(f8[:, :, ::1], f8[::1], i4[:, ::1], f8[::1], f8[:, ::1], f8[:, ::1])")
def _measure_indicator(
    series: Floats,
    limits: Floats,
    places: NDArray[np.int32],
    covariances: Floats,
    means: Floats,
    results: Floats,
) -> None:
    """A series' autocovariance is the double sum of its steps' autocovariance, negated.

    A centred indicator, taken as zero outside the chain, steps at its ends and where it changes.
    """
    scalars, chains, draws = series.shape
    changes, centred_means = np.empty(chains, np.int64), np.empty(chains)
    for scalar in range(scalars):
        result, limit, lag_zero, all_changes = results[scalar], limits[scalar], 0.0, 0
        for chain in range(chains):
            values, at = series[scalar, chain], places[chain]
            count, ones, previous = np.uint64(0), 0, False
            for i in range(draws):
                now = values[i] <= limit
                at[count] = i
                count, ones, previous = count + np.uint64(now != previous), ones + now, now
            at[count] = draws
            changes[chain] = count + np.uint64(previous)  # up, down, up, ..., down
            means[scalar, chain] = ones / draws
            lag_zero += ones * (1 - ones / draws) / (chains * draws)
            all_changes += changes[chain]
        result[0] = lag_zero * draws / (draws - 1)
        result[1] = moments_of(means[scalar], centred_means)[1] / (chains - 1)
        if result[0] + result[1] == 0:
            continue
        lags, result[2], rate = min(16, draws), UNFINISHED, all_changes / (chains * draws)
        while result[2] == UNFINISHED and lags * rate**2 < PAIRS_PER_DRAW:
            for lag in range(lags):
                covariances[lag] = 0
            for chain in range(chains):
                at, mean, sign = places[chain], means[scalar, chain], 1.0
                covariances[0] += 2 * mean**2  # the mean steps down at 0 and up at the end
                for i in range(changes[chain]):
                    product = 1.0
                    for j in range(i, changes[chain]):
                        if at[j] - at[i] >= lags:
                            break
                        covariances[at[j] - at[i]] += product
                        product = -product
                    for lag, step in ((at[i] + 0, -mean), (draws - at[i], mean)):
                        if lag < lags:
                            covariances[lag] += sign * step * (2 if lag == 0 else 1)
                    sign = -sign
            level, slope = lag_zero, covariances[0] / (2 * chains * draws)
            for lag in range(lags):
                slope -= covariances[lag] / (chains * draws)
                covariances[lag], level = level, level + slope
            fill_times(covariances[:lags], draws, result)
            lags = min(4 * lags, draws)
