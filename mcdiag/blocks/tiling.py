"""Cut a (chain, draw, ...) array into pieces that split none of its stored chunks.

A tile is any such piece. A slab is a tile that has every draw of consecutive scalars.
"""

import itertools
import math
from collections.abc import Sequence
from dataclasses import dataclass

Shape = tuple[int, ...]
Box = tuple[slice, ...]

TILE_VALUES = 2**21  # read at once, where the chunks leave the choice
LARGEST_SLAB_VALUES = 2**24
RUN_VALUES = 2**13  # reading less of a contiguous file costs as much as reading this


@dataclass(frozen=True)
class Tiling:
    shape: Shape
    chunk: Shape
    order: Shape  # the axes as stored, slowest first

    @classmethod
    def contiguous(cls, shape: Shape, order: Shape) -> "Tiling":
        return cls(shape, cls(shape, (1,) * len(shape), order).tile(RUN_VALUES), order)

    @property
    def draws_each(self) -> int:
        return self.shape[0] * self.shape[1]

    def tile(self, values: int) -> Shape:
        return _grown(self.chunk, self.shape, self.order, values)

    def column_tile(self, values: int) -> Shape:
        """A tile with no more scalars than one chunk has."""
        return _grown(self.chunk, (*self.shape[:2], *self.chunk[2:]), self.order, values)

    def slab(self, values: int) -> Shape:
        """About this many values, or else the fewest that whole chunks allow."""
        axes = range(len(self.shape))
        first = next((axis for axis in axes[2:] if self.chunk[axis] > 1), len(axes))
        least = (*self.shape[:2], *self.chunk[2 : first + 1], *self.shape[first + 1 :])
        return _grown(least, self.shape, axes, values)

    def free_slab(self, values: int) -> Shape:
        """The slab that would do if chunks did not matter."""
        return Tiling(self.shape, (1,) * len(self.shape), self.order).slab(values)

    @property
    def has_slabs(self) -> bool:
        """Whether slabs are small enough to hold."""
        return math.prod(self.slab(0)) <= max(LARGEST_SLAB_VALUES, self.draws_each)


def boxes(shape: Shape, tile: Shape) -> list[Box]:
    """Where each tile lies. Slabs come in the order of their scalars."""
    cuts = [
        [slice(start, min(start + step, size)) for start in range(0, size, step)]
        for size, step in zip(shape, tile, strict=True)
    ]
    return list(itertools.product(*cuts))


def extent(box: Box) -> Shape:
    return tuple(cut.stop - cut.start for cut in box)


def _grown(unit: Shape, limit: Shape, order: Sequence[int], values: int) -> Shape:
    """Whole units, up to `values` in all, along the fastest axes first."""
    tile = list(unit)
    for axis in reversed(order):
        tile[axis] = min(limit[axis], tile[axis] * max(1, values // math.prod(tile)))
    return tuple(tile)
