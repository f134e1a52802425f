"""The one way in."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import xarray as xr

from mcdiag.errors import InputError
from mcdiag.trace import burn_in_count


def load(
    source: Any, var_names: str | Iterable[str] | None = None, burn_in: float | None = None
) -> xr.DataTree:
    """Read draws into ArviZ's layout."""
    if isinstance(source, list) and len(source) == 1 and isinstance(source[0], str | os.PathLike):
        source = source[0]
    if isinstance(source, str | os.PathLike):
        source = xr.open_datatree(source, engine="h5netcdf")
    if isinstance(source, xr.DataArray):
        source = source.to_dataset(name=source.name or "x")
    if isinstance(source, xr.Dataset):
        source = xr.DataTree.from_dict({"posterior": source})
    if hasattr(source, "to_datatree"):
        source = source.to_datatree()
    if not isinstance(source, xr.DataTree):
        variables = {}
        for name, values in (source if isinstance(source, Mapping) else {"x": source}).items():
            array = np.atleast_2d(values)
            if array.dtype.kind not in "biuf" or not array.size:
                raise InputError(f"{name} holds no draws")
            further = [f"{name}_dim_{axis}" for axis in range(array.ndim - 2)]
            variables[name] = (("chain", "draw", *further), array)
        source = xr.DataTree.from_dict({"posterior": xr.Dataset(variables)})
    if var_names is not None:
        source = source.copy()
        names = [var_names] if isinstance(var_names, str) else list(var_names)
        source["posterior"] = xr.DataTree(source["posterior"].to_dataset()[names])
    if count := burn_in_count(burn_in, source["posterior"].sizes["draw"]):
        source = source.isel(draw=slice(count, None), missing_dims="ignore")
    return source
