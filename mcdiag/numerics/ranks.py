"""Sort each scalar once; ranks, folded ranks and quantiles all follow from that order."""

from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from mcdiag.numerics.compiled import kernel
from mcdiag.trace import Bools, Floats

Positions = NDArray[np.uint32]

SHORT_KEYS_UP_TO = 2**14  # draws; a 32-bit key then has 18 bits or more for the value
NORMAL_FLOAT = np.uint64(2**61)  # a long key with this bit is no subnormal when read as a float
MERGES = 4
MOVES_PER_DRAW = 8  # insertion sort's allowance, past which a plain argsort is quicker


class Sorted(NamedTuple):
    """Rows in ascending order, and where each value stood."""

    values: Floats
    positions: Positions


def sort(rows: Floats, low: Floats, high: Floats, units: Floats) -> Sorted:
    """An argsort at the speed of a plain sort of integers, which is several times higher.

    A key holds the value, rounded to a grid from `low` to `high`, above the position. Sorting the
    keys leaves only values that share a grid cell to be put in order.
    """
    count = rows.shape[1]
    keys = np.empty(rows.shape, np.uint32 if count <= SHORT_KEYS_UP_TO else np.uint64)
    position_bits = (count - 1).bit_length()
    cells = 2.0 ** min(min(8 * keys.itemsize, 61) - position_bits, 31) - 2
    _pack(rows, low, high, units, cells, position_bits, keys)
    (keys if keys.itemsize == 4 else keys.view(np.float64)).sort(axis=1)  # floats sort quicker

    result = Sorted(np.empty_like(rows), np.empty(rows.shape, np.uint32))
    crowded = np.zeros(len(rows), np.bool_)
    _unpack(rows, keys, position_bits, result.values, result.positions, crowded)
    for row in np.flatnonzero(crowded):
        order = np.argsort(rows[row])
        result.values[row], result.positions[row] = rows[row][order], order
    return result


@kernel(*(f"void(f8[:,::1], f8[::1], f8[::1], f8[::1], f8, u8, {k}[:,::1])" for k in ("u4", "u8")))
def _pack(
    rows: Floats,
    low: Floats,
    high: Floats,
    units: Floats,
    cells: float,
    position_bits: int,
    keys: NDArray[Any],
) -> None:
    for row in range(len(rows)):
        values, out, per_unit = rows[row], keys[row], 1 / units[row]
        origin = low[row] * per_unit
        per_cell = cells / (high[row] * per_unit - origin) if high[row] > low[row] else 0.0
        for i in range(len(values)):
            cell = np.int32((values[i] * per_unit - origin) * per_cell)
            out[i] = NORMAL_FLOAT | np.uint64(cell) << position_bits | np.uint64(i)


@kernel(*(f"void(f8[:,::1], {k}[:,::1], i8, f8[:,::1], u4[:,::1], b1[::1])" for k in ("u4", "u8")))
def _unpack(
    rows: Floats,
    keys: NDArray[Any],
    position_bits: int,
    ascending: Floats,
    positions: Positions,
    crowded: Bools,
) -> None:
    mask = np.uint64((1 << position_bits) - 1)
    for row in range(len(rows)):
        values, row_keys, out, stood = rows[row], keys[row], ascending[row], positions[row]
        for i in range(len(values)):
            stood[i] = row_keys[i] & mask
            out[i] = values[row_keys[i] & mask]
        allowance, largest = MOVES_PER_DRAW * len(values), -np.inf
        for i in range(len(values)):
            value = out[i]
            if value >= largest:
                largest = value
                continue
            position, place = stood[i], i
            while place > 0 and out[place - 1] > value:
                out[place], stood[place] = out[place - 1], stood[place - 1]
                place -= 1
            out[place], stood[place] = value, position
            allowance -= i - place
            if allowance < 0:
                crowded[row] = True
                break


def fold(rows: Sorted, medians: Floats) -> Sorted:
    """The order of the distances from the median, by merging the two sides of it."""
    folded = Sorted(np.empty_like(rows.values), np.empty_like(rows.positions))
    _merge_inward(rows.values, rows.positions, medians, folded.values, folded.positions)
    return folded


@kernel("void(f8[:, ::1], u4[:, ::1], f8[::1], f8[:, ::1], u4[:, ::1])")
def _merge_inward(
    ascending: Floats, positions: Positions, medians: Floats, distances: Floats, stood: Positions
) -> None:
    """The k draws nearest the median are consecutive in the order, and the furthest is at an end.

    So peel ends off that window. Each step waits for the one before, so four windows take turns.
    """
    count, one = ascending.shape[1], np.uint64(1)
    steps, lefts = (count + MERGES - 1) // MERGES, np.zeros(MERGES, np.uint64)
    for row in range(len(ascending)):
        values, median = ascending[row], medians[row] / 2  # halved, so no distance overflows
        for merge in range(MERGES):
            size = max(count - merge * steps, 1)
            low, high = 0, count - size
            while low < high:
                middle = (low + high) // 2
                further = median - values[middle] / 2 > values[middle + size] / 2 - median
                low, high = (middle + 1, high) if further else (low, middle)
            lefts[merge] = low
        for step in range(steps):
            for merge in range(MERGES):
                if merge * steps + step < count:
                    left, place = lefts[merge], np.uint64(count - 1 - merge * steps - step)
                    below, above = median - values[left] / 2, values[left + place] / 2 - median
                    from_left = np.uint64(below > above)
                    distances[row, place] = max(below, above)
                    stood[row, place] = positions[row, left + place * (one - from_left)]
                    lefts[merge] = left + from_left


def scores(rows: Sorted, table: Floats) -> Floats:
    """Each draw's score in its original place. `table` has one per rank 1, 1.5, 2, ..."""
    out = np.empty_like(rows.values)
    _look_up(rows.values, rows.positions, table, out)
    return out


@kernel("void(f8[:, ::1], u4[:, ::1], f8[::1], f8[:, ::1])")
def _look_up(ascending: Floats, positions: Positions, table: Floats, out: Floats) -> None:
    count, one = np.uint64(ascending.shape[1]), np.uint64(1)
    for row in range(len(ascending)):
        values, stood, scored = ascending[row], positions[row], out[row]
        first = np.uint64(0)
        for last in range(count):
            if last + one == count or values[last + one] != values[last]:
                score = table[first + last]  # ties share their average rank
                while first <= last:
                    scored[stood[first]] = score
                    first += one


def rank_fractions(count: int) -> Floats:
    """Blom's (r - 3/8) / (S + 1/4) for the ranks 1, 1.5, ..., S."""
    return (np.arange(2, 2 * count + 1) / 2 - 3 / 8) / (count + 1 / 4)


@lru_cache(maxsize=2)
def normal_table(count: int) -> Floats:
    lower = ndtri(rank_fractions(count)[:count])
    return np.concatenate([lower, -lower[-2::-1]])


def quantile(ascending: Floats, p: float) -> Floats:
    """Type 7, rounded as R rounds it, since a draw may lie exactly on the result."""
    index = 1 + (ascending.shape[1] - 1) * p
    weight = index % 1
    below, above = ascending[:, int(index) - 1], ascending[:, int(np.ceil(index)) - 1]
    return np.where(below == above, below, (1 - weight) * below + weight * above)
