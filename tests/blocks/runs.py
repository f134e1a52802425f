"""Traces over stores that count their reads, and the right answers for them."""

import itertools

import numpy as np
import xarray as xr
from xarray.core import indexing

from mcdiag.blocks import map_blocks
from mcdiag.trace import Trace

DIMS = ("chain", "draw", "row", "column", "layer")


def noise(*shape, seed=0):
    return np.random.default_rng(seed).standard_normal(shape)


def tree_of(**variables):
    named = {
        name: (DIMS[: data.ndim], data) if not isinstance(data, xr.Variable) else data
        for name, data in variables.items()
    }
    return xr.DataTree.from_dict({"posterior": xr.Dataset(named)})


def trace_of(**variables):
    return Trace.of(tree_of(**variables))


def by_scalar(*arrays):
    """(chain, draw, ...) arrays as one (scalar, chain, draw)."""
    return np.concatenate([a.reshape(*a.shape[:2], -1).transpose(2, 0, 1) for a in arrays]) * 1.0


def everything(trace):
    """One pass, which checks that the blocks are fresh and numbered in order."""
    blocks, done = [], 0
    for draws, first, fresh in map_blocks(trace, lambda d, first: (d, first, d.flags.owndata)):
        assert (first, fresh, draws.dtype) == (done, True, np.float64)
        blocks.append(draws)
        done += len(draws)
    return np.concatenate(blocks)


class Counted(xr.backends.BackendArray):
    """A chunked store. `reads` has a count for each chunk, and `largest` is in values."""

    def __init__(self, values, chunk):
        self.values, self.chunk, self.shape, self.dtype = values, chunk, values.shape, values.dtype
        self.reads, self.largest = np.zeros(-(-np.array(self.shape) // chunk), int), 0

    def __getitem__(self, key):
        support = indexing.IndexingSupport.BASIC
        return indexing.explicit_indexing_adapter(key, self.shape, support, self._read)

    def _read(self, key):
        axes = zip(key, self.shape, self.chunk, strict=True)
        touched = [np.unique(np.arange(size)[cut] // step) for cut, size, step in axes]
        self.reads[np.ix_(*touched)] += 1
        self.largest = max(self.largest, self.values[key].size)
        return self.values[key].copy()

    def variable(self, dims=DIMS):
        dims = dims[: len(self.shape)]
        chunks = dict(zip(dims, self.chunk, strict=True))
        encoding = {"chunks": self.chunk, "preferred_chunks": chunks}
        return xr.Variable(dims, indexing.LazilyIndexedArray(self), encoding=encoding)


def orders(axes):
    """Chain and draw in any places; the other axes keep their order, which numbers the scalars."""
    further = list(range(2, axes))
    every = itertools.permutations(range(axes))
    return [order for order in every if [axis for axis in order if axis > 1] == further]


def stored_in(order, values):
    """A variable whose axes lie in another order."""
    return xr.Variable([DIMS[axis] for axis in order], values.transpose(order).copy())


def write(path, tree, chunk=None, **options):
    """As Zarr or netCDF, by the suffix; `chunk` is for the variable x."""
    if path.suffix == ".zarr":
        encoding = {"chunks": chunk, **options}
        tree.to_zarr(path, encoding={"/posterior": {"x": encoding}}, consolidated=False)
    else:
        encoding = {"chunksizes": chunk, "zlib": True} if chunk else {}
        tree.to_netcdf(path, engine="h5netcdf", encoding={"/posterior": {"x": encoding}})
    return path


def opened(path, **options):
    if path.suffix == ".zarr":
        return xr.open_datatree(path, engine="zarr", consolidated=False, **options)
    return xr.open_datatree(path, engine="h5netcdf", **options)


def damage(path):
    """Spoil the second chunk of x."""
    if path.suffix == ".zarr":
        chunks = sorted(file for file in (path / "posterior/x/c").rglob("*") if file.is_file())
        chunks[1].write_bytes(b"not a chunk")
        return path
    import h5py

    with h5py.File(path) as file:
        place = file["posterior/x"].id.get_chunk_info(1)
    with path.open("r+b") as file:
        file.seek(place.byte_offset)
        file.write(bytes(place.size))
    return path
