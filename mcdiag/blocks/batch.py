"""Consecutive scalars that are in memory, and the blocks that are cut from them."""

import bisect
import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from mcdiag.blocks import allocator
from mcdiag.numerics.layout import scalars_first
from mcdiag.trace import Floats, Ints, Trace

Stored = NDArray[Any]  # (chain, draw, ...) with every stored draw, in any type and layout
Piece = TypeVar("Piece")

BLOCK_VALUES = 2**18  # small enough for the cache, large enough to outweigh Python's overhead

allocator.retain()


def spans(scalars: int, draws_each: int) -> list[range]:
    step = max(1, BLOCK_VALUES // draws_each)
    return [range(start, min(start + step, scalars)) for start in range(0, scalars, step)]


def packed(pieces: Iterable[tuple[Piece, int]], most: int) -> Iterator[list[Piece]]:
    """Runs of (piece, size) that add up to `most` at most, or are one piece."""
    run, total = list[Piece](), 0
    for piece, size in pieces:
        if run and total + size > most:
            yield run
            run, total = [], 0
        run.append(piece)
        total += size
    if run:
        yield run


class Batch:
    def __init__(self, trace: Trace, arrays: Sequence[Stored]) -> None:
        self.trace, self.arrays = trace, arrays
        self.offsets = [0, *itertools.accumulate(math.prod(a.shape[2:]) for a in arrays)]
        self.scalars = self.offsets[-1]

    def spans(self) -> list[range]:
        return spans(self.scalars, self.trace.chains * self.trace.draws)

    def block(self, span: range) -> Floats:
        """A fresh (scalar, chain, draw) array of the draws in use."""
        out, filled = np.empty((len(span), self.trace.chains, self.trace.draws)), 0
        for part in self._parts(span):
            used, rows = self.trace.in_use(part), out[filled : filled + part.shape[2]]
            if used.strides[1] == used.itemsize:
                rows[:] = used.transpose(2, 0, 1)
            else:
                scalars_first(used.astype(np.float64, copy=False), rows)
            filled += len(rows)
        return out

    def _parts(self, span: range) -> Iterator[Stored]:
        """(chain, draw, scalar) arrays; neighbouring scalar variables make one."""
        offsets = self.offsets
        numbers = range(
            bisect.bisect_right(offsets, span.start) - 1, bisect.bisect_left(offsets, span.stop)
        )
        for are_scalars, run in itertools.groupby(numbers, lambda n: self.arrays[n].ndim == 2):
            if are_scalars:
                arrays = [self.arrays[n] for n in run]
                stacked = arrays[0][None] if len(arrays) == 1 else np.array(arrays, np.float64)
                yield stacked.transpose(1, 2, 0)
                continue
            for n in run:
                start, stop = max(span.start, offsets[n]), min(span.stop, offsets[n + 1])
                yield stretch(self.arrays[n], range(start - offsets[n], stop - offsets[n]))


def stretch(array: Stored, span: range) -> Stored:
    """Consecutive scalars as (chain, draw, scalar); a view where possible."""
    try:
        return array.reshape((*array.shape[:2], -1), copy=False)[..., span.start : span.stop]
    except ValueError:  # the axes cannot be flattened in place
        return pick(array, np.arange(span.start, span.stop))


def pick(array: Stored, scalars: Ints) -> Stored:
    """A copy of any scalars as (chain, draw, scalar)."""
    if array.ndim == 2:
        array = array[..., None]
    key: tuple[Any, ...] = (..., *np.unravel_index(scalars, array.shape[2:]))
    picked: Stored = array[key]
    return picked
