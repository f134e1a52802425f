"""A variable that is not in memory: how it is chunked, and how to read a box of it."""

import contextlib
import math
import mmap
import os
from collections.abc import Iterable, Iterator
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from mcdiag.blocks.batch import Stored
from mcdiag.blocks.tiling import Box, Tiling
from mcdiag.errors import InputError
from mcdiag.text import listed, printable

if TYPE_CHECKING:
    import xarray as xr

    Data = xr.Variable[Any, Any]


class Store:
    """Indexed as (chain, draw, ...), but read in the stored order, as lazy transposes are slow."""

    def __init__(self, name: str, stored: "Data", dims: tuple[Any, ...], path: str | None) -> None:
        self.name, self.stored, self.path = name, stored, path
        self.place = os.path.abspath(path) if path and os.path.exists(path) else None
        self.dims, self.axes = dims, tuple(stored.dims.index(dim) for dim in dims)
        self.shape = tuple(stored.shape[axis] for axis in self.axes)
        self.ndim, self.dtype, self.size = len(dims), stored.dtype, math.prod(self.shape)

    def __getitem__(self, box: Box) -> Stored:
        key = tuple(box[self.axes.index(axis)] for axis in range(self.ndim))
        with reading([self.name], self.path):
            if self.place:  # Zarr would give a worker that cannot see the store its fill value
                os.stat(self.place)
            values = self.stored[key].values
        if (mapped := memory_map(self.stored)) is not None:
            values = values.copy(order="K")
            _release(mapped)
        return values.transpose(self.axes)

    @cached_property
    def tiling(self) -> Tiling:
        stored, shape, dims = self.stored, self.shape, self.dims
        order = tuple(dims.index(dim) for dim in stored.dims)
        if memory_map(stored) is not None:
            steps = np.abs(stored.values.strides)
            return Tiling.contiguous(shape, tuple(order[axis] for axis in np.argsort(-steps)))
        sizes = dict(stored.chunksizes) or _encoded_chunks(stored)
        if not sizes:
            return Tiling.contiguous(shape, order)
        chunk = np.minimum(shape, [np.max(sizes.get(dim, 1)) for dim in dims])
        return Tiling(shape, tuple(chunk.tolist()), order)


def _encoded_chunks(stored: "Data") -> dict[Any, Any]:
    """The chunk's length along each dimension, as netCDF's and Zarr's readers recorded it."""
    named = stored.encoding.get("preferred_chunks") or {}  # for Zarr these may be whole shards
    sizes = stored.encoding.get("chunksizes") or stored.encoding.get("chunks") or named.values()
    if named.keys() >= set(stored.dims):  # the names outlive a selection or a transpose
        return dict(zip(named, sizes, strict=False))
    return dict(zip(stored.dims, sizes, strict=False))


def memory_map(data: "Data") -> np.memmap[Any, Any] | None:
    """The mapped file of which `data` is a view, if it is one."""
    array = data._data
    while isinstance(array, np.ndarray):
        if isinstance(array, np.memmap) and isinstance(array.base, mmap.mmap):
            return array
        array = array.base  # type: ignore[assignment]
    return None


def _release(mapped: Any) -> None:
    """Let go of the pages just read. A copy-on-write map would lose its changes."""
    if mapped.mode != "c" and hasattr(mmap, "MADV_DONTNEED"):
        mapped.base.madvise(mmap.MADV_DONTNEED)


class ExplainedError(InputError):
    """One that `reading` lets through as it is."""


@contextlib.contextmanager
def reading(names: Iterable[str], path: str | None = None) -> Iterator[None]:
    """Blame the input for a failure: each codec and file system has errors of its own."""
    try:
        yield
    except (ExplainedError, MemoryError):
        raise
    except Exception as error:
        place = f" of {path}" if path and str(path) not in str(error) else ""
        cause = str(error) or type(error).__name__
        message = f"cannot read the variable {listed(names)}{place}: {cause}"
        raise ExplainedError(printable(message)) from error
