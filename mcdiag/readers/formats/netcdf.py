"""ArviZ's netCDF.

h5py reads it directly and xarray decodes it. xarray's own backend takes milliseconds a variable,
and would keep the file locked after a mere summary of it.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr
from xarray.core import indexing

from mcdiag.readers import labelled
from mcdiag.readers.files import File
from mcdiag.readers.formats import hdf5
from mcdiag.readers.layout import GROUPS
from mcdiag.readers.limits import check_growth
from mcdiag.readers.request import Groups, Request

NAME = "netCDF"
EAGER_BYTES = 16 * 10**6  # a smaller group is read at once, and no longer depends on its file
BARE_DIMENSION = "This is a netCDF dimension but not a netCDF variable"
PLUMBING = ("CLASS", "NAME", "DIMENSION_LIST", "REFERENCE_LIST", "_Netcdf4", "_nc3", "_NCProp")


def recognises(file: File) -> bool:
    return file.magic.startswith((hdf5.MAGIC, b"CDF\x01", b"CDF\x02"))


def read(files: list[File], request: Request) -> Groups:
    runs = [_read_one(file, request) for file in files]
    return labelled.side_by_side(runs, [str(file) for file in files], request)


def _read_one(file: File, request: Request) -> Groups:
    if not file.magic.startswith(hdf5.MAGIC):  # netCDF 3, which has no groups
        with file.blamed(ValueError, TypeError, IndexError):
            return {"posterior": _with_text_labels(xr.load_dataset(file.path, engine="scipy"))}
    with hdf5.opened(file) as root:
        request.attrs = _attrs(root)
        places = {name: root[name] for name in GROUPS if name in root} or {"posterior": root}
        source = cache(lambda: Source(file.path.absolute(), request.handed_over))
        groups = {name: _group(file, group, source) for name, group in places.items()}
        if not any(group.data_vars for group in groups.values()):
            raise file.error(
                "is an HDF5 file, but holds neither ArviZ's posterior nor an emcee run"
            )
        return groups


def _attrs(item: Any) -> dict[str, Any]:
    attrs, stored = {}, item.attrs
    for key in stored:
        if key.startswith(PLUMBING) or getattr(value := stored[key], "shape", ()) is None:
            continue
        if isinstance(value, np.ndarray) and value.size == 1:
            value = value.flat[0]
        attrs[key] = value.decode(errors="replace") if isinstance(value, bytes) else value
    return attrs


def _group(file: File, group: Any, source: Callable[[], "Source"]) -> xr.Dataset:
    import h5py

    items = {name: item for name, item in group.items() if isinstance(item, h5py.Dataset)}
    scales = {item.id: name for name, item in items.items() if item.is_scale}
    for name in scales.values():
        check_growth(file, f"its dimension {name}", file.size, items[name].nbytes)
    eager = sum(item.nbytes for item in items.values()) <= EAGER_BYTES
    variables = {}
    for name, item in items.items():
        if item.id in scales and BARE_DIMENSION in str(item.attrs.get("NAME")):
            continue
        own = [name, f"{name}_characters"][: item.ndim]  # labels may be arrays of characters
        dims = own if item.id in scales else _dims(file, item, scales)
        if h5py.check_string_dtype(item.dtype) and item.dtype.kind == "O":
            check_growth(file, f"its variable {name}", file.size, item.nbytes)
            data: Any = np.array(item.asstr(errors="replace")[()]).astype(str)
        elif eager or item.ndim < 2:
            data = item[()]
        else:
            data = indexing.LazilyIndexedArray(Stored(source(), item.name, item.shape, item.dtype))
        chunks = item.chunks
        encoding = {
            "source": str(file.path.absolute()),
            "chunksizes": chunks,
            "original_shape": item.shape,
        }
        if chunks:
            encoding["preferred_chunks"] = dict(zip(dims, chunks, strict=True))
        attrs = _attrs(item)
        if item.dtype.kind == "f" and np.isnan(attrs.get("_FillValue", 0)):
            encoding["_FillValue"] = attrs.pop("_FillValue")  # masking NaN would only copy
        name = name.removeprefix("_nc4_non_coord_")
        variables[name] = xr.Variable(dims, data, attrs, encoding)
    stored = xr.Dataset(variables, attrs=_attrs(group))
    return _with_text_labels(xr.decode_cf(stored, decode_timedelta=False))


def _with_text_labels(found: xr.Dataset) -> xr.Dataset:
    in_bytes = [name for name, axis in found.coords.items() if axis.dtype.kind == "S"]
    return found.assign_coords({n: found[n].str.decode("utf-8", "replace") for n in in_bytes})


def _dims(file: File, item: Any, scales: dict[Any, str]) -> list[str]:
    import h5py

    dims = []
    for axis in range(item.ndim):
        if not h5py.h5ds.get_num_scales(item.id, axis):
            raise file.error("is an HDF5 file, but neither ArviZ's netCDF nor an emcee run")
        scale = h5py.h5ds.iterate(item.id, axis, lambda found: found)
        dims.append(scales.get(scale) or h5py.h5i.get_name(scale).decode().rpartition("/")[2])
    return dims


def _version(path: Path) -> tuple[int, int]:
    status = path.stat()
    return status.st_size, status.st_mtime_ns


class Source:
    """A file that variables are yet to be read from.

    It is `held` open for a user's tree, so that saving the run over its own file is refused
    instead of destroying it. h5py closes a file with its last reference.
    """

    def __init__(self, path: Path, held: bool) -> None:
        self.file, self.version = File(path), _version(path)
        self.hold = hdf5.open_file(self.file) if held else None

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "hold": None}

    def read(self, name: str, key: tuple[Any, ...]) -> Any:
        with self.file.blamed():
            if _version(self.file.path) != self.version:
                raise self.file.error("has changed since it was loaded; load it again")
        with hdf5.opened(self.file) as root:
            return root[name][key]


@dataclass
class Stored(xr.backends.BackendArray):
    """A variable on disk, of which parts are read on demand."""

    source: Source
    name: str
    shape: tuple[int, ...]
    dtype: np.dtype[Any]

    def __getitem__(self, key: indexing.ExplicitIndexer) -> Any:
        support = indexing.IndexingSupport.OUTER_1VECTOR
        read = partial(self.source.read, self.name)
        return indexing.explicit_indexing_adapter(key, self.shape, support, read)
