"""What the spacings of sorted draws show: a lattice, or a valley between two modes."""

import math
from typing import NamedTuple

import numpy as np

from mcdiag.numerics.compiled import kernel
from mcdiag.trace import Floats

NARROWEST_WINDOW, MOST_WINDOWS = 12, 8192
SHALLOWEST_VALLEY = 2.0  # the lower peak's density over the valley's
HARMLESS_DIP = 1.5  # the null: the same ratio, as autocorrelation may leave it in a flat density
CLEAR_VALLEY = 2.5


class Spacings(NamedTuple):
    distinct: Floats
    smallest_gap: Floats
    valley_depth: Floats  # standard errors beyond the deepest dip that chance gives, or 0
    valley_floor: Floats  # the value at which to part the modes


def spacings(ascending: Floats) -> Spacings:
    """Measure each row. Repeats count once, so neither a spike nor a stuck chain is a mode."""
    results, scratch = np.zeros((len(ascending), 4)), np.empty((2, ascending.shape[1]))
    _measure(ascending, scratch[0], scratch[1], results)
    return Spacings(*results.T)


@kernel("UniTuple(f8, 2)(f8[::1], f8[::1])")
def _deepest_valley(values: Floats, narrowest_after: Floats) -> tuple[float, float]:
    """A window of k draws is wide where the density is low: find one between narrower ones.

    The log of a ratio of two such widths has a standard error of sqrt(2 / k).
    """
    best, best_start, best_window, window = 0.0, 0, 0, len(values) // 8
    while window >= max(NARROWEST_WINDOW, len(values) // MOST_WINDOWS):
        step = window // 4
        starts = (len(values) - 1 - window) // step + 1
        narrowest = np.inf
        for j in range(starts - 1, -1, -1):
            narrowest = min(narrowest, values[j * step + window] - values[j * step])
            narrowest_after[j] = narrowest
        narrowest = np.inf
        for j in range(starts):
            width = values[j * step + window] - values[j * step]
            narrowest = min(narrowest, width)
            peak = max(narrowest, narrowest_after[j])
            if width > SHALLOWEST_VALLEY * peak:
                z = math.log(width / peak / HARMLESS_DIP) * math.sqrt(window / 2)
                depth = z - math.sqrt(2 * math.log(starts))
                if depth > best:
                    best, best_start, best_window = depth, j * step, window
        window //= 3

    start, window = best_start, best_window
    while window > 1:  # narrow the window down to its emptiest part
        half, widest, first = (window + 1) // 2, -1.0, start
        for i in range(first, first + window - half + 1):
            if values[i + half] - values[i] > widest:
                start, widest = i, values[i + half] - values[i]
        window = half
    return best, values[start] + values[start + window]


@kernel("void(f8[:, ::1], f8[::1], f8[::1], f8[:, ::1])")
def _measure(ascending: Floats, halved: Floats, scratch: Floats, results: Floats) -> None:
    for row in range(len(ascending)):
        values, distinct, smallest = ascending[row], np.uint64(1), np.inf
        halved[0] = values[0] / 2  # so that no width overflows
        for i in range(len(values) - 1):
            gap = values[i + 1] - values[i]
            halved[distinct] = values[i + 1] / 2
            distinct += np.uint64(gap > 0)
            smallest = min(smallest, gap if gap > 0 else np.inf)
        results[row, 0], results[row, 1] = distinct, smallest
        results[row, 2], results[row, 3] = _deepest_valley(halved[: np.int64(distinct)], scratch)
