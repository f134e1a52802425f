"""The R-hats that chains would show if they agreed and only autocorrelation parted them."""

import numpy as np

from mcdiag.trace import Floats, Ints

RUNS, MOST_VALUES = 1000, 10**6


def rhats_by_chance(times: Floats, chains: int, draws: int, places: Ints) -> Floats:
    """(run, place): in simulated healthy runs, the R-hats at these places from the highest.

    `times` is (2, scalar): the autocorrelation times of the bulk and of the folded scores. The
    variance of the half-chains' means is then time / length times a chi-square over its df.
    """
    rng, length, df = np.random.default_rng(0), draws // 2, 2 * chains - 1
    runs = int(np.clip(MOST_VALUES // times.shape[1], 40, RUNS))
    share = (times / length).clip(max=0.5)  # of the variance, which lies between the half-chains
    rhats = np.empty((runs, len(places)))
    for run in rhats:
        ratios = (share / (1 - share) * rng.chisquare(df, times.shape) / df).max(axis=0)
        run[:] = np.sqrt((length - 1) / length * (1 + np.sort(ratios)[::-1][places]))
    return rhats
