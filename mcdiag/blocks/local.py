"""Read and compute in this process."""

import math
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from mcdiag.blocks import allocator, tiling
from mcdiag.blocks.batch import Batch, Stored, packed, pick
from mcdiag.blocks.store import Store
from mcdiag.blocks.threads import in_threads, one_ahead
from mcdiag.blocks.tiling import Box, boxes, extent
from mcdiag.blocks.transposed import Transposed
from mcdiag.progress import progress
from mcdiag.trace import Floats, Ints, Trace

Result = TypeVar("Result")
Advance = Callable[[float], None]
Slab = tuple[Callable[[], Stored], int]  # how to read it, and how many values that brings in

MOST_PASSES_TO_PICK = 2


class Lazy:
    """A store, read in place where that is cheap, and otherwise copied once.

    The copy goes to memory if the store is `small`, and else to a temporary file.
    """

    def __init__(self, store: Store, small: bool) -> None:
        self.store, self.small = store, small
        self.copy: Stored | Transposed | None = None
        self._values_read = 0

    @property
    def needs_copy(self) -> bool:
        return self.copy is None and (self.small or not self.store.tiling.has_slabs)

    def make_copy(self, advance: Advance) -> None:
        if not self.small:
            self.copy = Transposed(self.store, self._tiles(advance))
            allocator.release()
            return
        whole = np.empty(self.store.stored.shape, self.store.dtype).transpose(self.store.axes)
        for box, values in self._tiles(advance):
            whole[box] = values
        self.copy = whole

    def _tiles(self, advance: Advance) -> Iterator[tuple[Box, Stored]]:
        store = self.store
        is_one_tile = store.size <= tiling.TILE_VALUES  # saves time where variables are many
        tile = store.shape if is_one_tile else store.tiling.tile(tiling.TILE_VALUES)
        read = one_ahead if math.prod(tile) <= tiling.LARGEST_SLAB_VALUES else map
        places = boxes(store.shape, tile)
        tiles = read(store.__getitem__, places)
        for box in places:
            yield box, next(tiles)
            advance(math.prod(extent(box)))

    def slabs(self) -> list[Slab]:
        store, copy = self.store, self.copy
        if copy is None:
            places = boxes(store.shape, store.tiling.slab(tiling.TILE_VALUES))
            return [(partial(store.__getitem__, box), math.prod(extent(box))) for box in places]
        if not isinstance(copy, Transposed):
            return _slabs(copy)
        each, scalars = store.tiling.draws_each, range(math.prod(store.shape[2:]))
        step = max(1, tiling.TILE_VALUES // each)
        spans = [scalars[start : start + step] for start in scalars[::step]]
        return [(partial(copy.read, span), len(span) * each) for span in spans]

    def pick(self, scalars: Ints) -> Stored:
        if self.copy is None and (self.small or not self._can_afford(scalars)):
            copy_all([self])
        if self.copy is None:
            return self._pick_in_place(scalars)
        if isinstance(self.copy, Transposed):
            return self.copy.pick(scalars)
        return pick(self.copy, scalars)

    def _can_afford(self, scalars: Ints) -> bool:
        """Whether picking in place has so far cost less than a copy would."""
        layout, size = self.store.tiling, self.store.size
        column = layout.draws_each * math.prod(layout.chunk[2:])
        self._values_read += column * len(self._columns(scalars))
        # One tile is too cheap to read to be worth a file of its own.
        return self._values_read <= MOST_PASSES_TO_PICK * size or size <= tiling.TILE_VALUES

    def _columns(self, scalars: Ints) -> list[Ints]:
        """Where in `scalars` are those that share their chunks."""
        corners = self._indices(scalars) // np.array(self.store.tiling.chunk[2:], np.int64)
        distinct, column = np.unique(corners, axis=0, return_inverse=True)
        return [np.flatnonzero(column.ravel() == n) for n in range(len(distinct))]

    def _indices(self, scalars: Ints) -> Ints:
        """(scalar, axis)."""
        return np.column_stack(np.unravel_index(scalars, (1, *self.store.shape[2:])))[:, 1:]

    def _pick_in_place(self, scalars: Ints) -> Stored:
        store, indices, columns = self.store, self._indices(scalars), self._columns(scalars)
        out = np.empty((*store.shape[:2], len(scalars)), store.dtype)
        stretches = boxes(store.shape[:2], store.tiling.column_tile(tiling.TILE_VALUES)[:2])
        with progress("Reading", len(columns) * len(stretches)) as advance:
            for rows in columns:
                low, high = indices[rows].min(axis=0), indices[rows].max(axis=0) + 1
                around = [slice(*ends) for ends in zip(low.tolist(), high.tolist(), strict=True)]
                for draws in stretches:
                    values = store[*draws, *around][:, :, *(indices[rows] - low).T]
                    out[draws][..., rows] = values.reshape(*values.shape[:2], -1)
                    advance(1)
        return out


Source = Stored | Lazy


def copy_all(sources: Sequence[Lazy]) -> None:
    with progress("Reading", sum(source.store.size for source in sources)) as advance:
        for source in sources:
            source.make_copy(advance)


def compute(
    trace: Trace, sources: Sequence[Source], first: int, function: Callable[[Floats, int], Result]
) -> Iterator[Result]:
    """The results for the blocks of neighbouring variables, whose first scalar is `first`."""
    copy_all([source for source in sources if isinstance(source, Lazy) and source.needs_copy])
    runs = packed((slab for source in sources for slab in _slabs(source)), tiling.TILE_VALUES)

    def blocks() -> Iterator[tuple[Batch, range, int]]:
        start = first
        for batch in one_ahead(lambda run: Batch(trace, [read() for read in run]), runs):
            yield from ((batch, span, start + span.start) for span in batch.spans())
            start += batch.scalars

    def work(task: tuple[Batch, range, int]) -> tuple[Result, int]:
        batch, span, start = task
        return function(batch.block(span), start), len(span)

    shapes = (s.store.shape if isinstance(s, Lazy) else s.shape for s in sources)
    with progress("Computing", sum(math.prod(shape[2:]) for shape in shapes)) as advance:
        for result, scalars in in_threads(work, blocks()):
            advance(scalars)
            yield result
    if any(isinstance(source, Lazy) and not source.small for source in sources):
        allocator.release()


def _slabs(source: Source) -> list[Slab]:
    return source.slabs() if isinstance(source, Lazy) else [(lambda: source, 0)]
