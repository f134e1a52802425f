"""A variable whose chains lie in several stores, joined without reading them."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from xarray.core import indexing

from mcdiag.readers.layout import SAMPLE_DIMS, Variable

READING_HINTS = ("source", "chunks", "chunksizes", "preferred_chunks")


def can_stay_stored(parts: Sequence[Variable]) -> bool:
    """Dask's arrays need no help: xarray joins them lazily."""
    first = parts[0]
    alike = all(
        (part.dims, part.shape[2:], part.chunks) == (first.dims, first.shape[2:], None)
        for part in parts
    )
    return alike and first.dims[:2] == SAMPLE_DIMS and not all(part._in_memory for part in parts)


def stacked(parts: Sequence[Variable]) -> Variable:
    first = parts[0]
    hints = {key: first.encoding[key] for key in READING_HINTS if key in first.encoding}
    return xr.Variable(first.dims, indexing.LazilyIndexedArray(Stack(parts)), first.attrs, hints)


class Stack(xr.backends.BackendArray):
    """Shorter chains end in NaN, or in false."""

    def __init__(self, parts: Sequence[Variable]) -> None:
        self.parts = parts
        self.starts = np.cumsum([0, *(part.shape[0] for part in parts)])
        lengths = {part.shape[1] for part in parts}
        self.shape = (int(self.starts[-1]), max(lengths), *parts[0].shape[2:])
        self.dtype = np.result_type(*(part.dtype for part in parts))
        if len(lengths) > 1 and self.dtype.kind in "iu":
            self.dtype = np.dtype(float)

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key: tuple[Any, ...]) -> Any:
        axes = [range(size)[index] for size, index in zip(self.shape, key, strict=True)]
        chains, draws, *own = (range(a, a + 1) if isinstance(a, int) else a for a in axes)
        fill = np.nan if self.dtype.kind == "f" else 0
        values = np.full([len(axis) for axis in (chains, draws, *own)], fill, self.dtype)
        for part, start in zip(self.parts, self.starts.tolist(), strict=False):
            rows = [row for row, chain in enumerate(chains) if 0 <= chain - start < part.shape[0]]
            stored = range(draws.start, min(draws.stop, part.shape[1]), draws.step)
            if rows and stored and values.size:
                inside = range(chains[rows[0]] - start, chains[rows[-1]] - start + 1, chains.step)
                box = tuple(slice(a.start, a.stop, a.step) for a in (inside, stored, *own))
                values[rows[0] : rows[-1] + 1, : len(stored)] = part[box].values
        return values.reshape([len(axis) for axis in axes if isinstance(axis, range)])
