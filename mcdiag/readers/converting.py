"""Saving any source as a netCDF file that ArviZ reads."""

import os
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np

from mcdiag.readers.loading import load
from mcdiag.readers.request import refusal
from mcdiag.trace import SOURCES


def convert(
    source: Any,
    output: str | os.PathLike[str],
    var_names: str | Iterable[str] | None = None,
    burn_in: float | None = None,
) -> Path:
    """Write what `load` reads to a netCDF file. An input is never overwritten."""
    target = Path(output).expanduser()
    if target.suffix.lower() not in (".nc", ".nc4", ".netcdf", ".cdf"):
        raise refusal(target, "the output is netCDF, so its name must end in .nc")
    tree = load(source, var_names, burn_in).copy()
    inputs = str(tree.attrs.get(SOURCES, "")).splitlines()
    inputs += {str(v.encoding.get("source", "")) for v in tree["posterior"].variables.values()}
    for path in filter(os.path.exists, inputs):
        if Path(path).resolve() in target.resolve().parents or (
            target.exists() and target.samefile(path)
        ):
            raise refusal(target, "is one of the inputs; choose another name")
    for node in tree.subtree:
        node.attrs = _storable_attrs(node.attrs)
        for variable in node.variables.values():
            variable.attrs = _storable_attrs(variable.attrs)
            variable.encoding = {}  # chunks and packing of the source need not fit a selection
    try:
        # Written beside the target and then renamed, so that a failure leaves no half of a file.
        with tempfile.TemporaryDirectory(dir=target.parent, prefix=".mcdiag-") as folder:
            tree.to_netcdf(draft := Path(folder, "draft.nc"), engine="h5netcdf")
            draft.replace(target)
    except OSError as fault:
        raise refusal(target, f"cannot be written: {fault.strerror or fault}") from fault
    return target


def _storable_attrs(attrs: Mapping[Any, Any]) -> dict[Any, Any]:
    return {str(key): _storable(value) for key, value in attrs.items()}


def _storable(value: Any) -> Any:
    """netCDF's attributes are numbers, text and flat lists of either."""
    array = np.asarray(value if not isinstance(value, list | tuple) or _is_flat(value) else None)
    if array.dtype.kind == "b":
        return array.astype(np.int8)
    return value if array.dtype.kind in "iufU" and array.ndim < 2 else str(value)


def _is_flat(values: Iterable[Any]) -> bool:
    return all(np.isscalar(value) for value in values)
