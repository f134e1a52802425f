"""The one way in."""

import os
import warnings
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from mcdiag.errors import InputError, InputWarning
from mcdiag.readers import arrays, fits, formats, labelled, layout, selection
from mcdiag.readers.formats import table
from mcdiag.readers.frames import FrameSheet
from mcdiag.readers.request import Groups, Request, refusal
from mcdiag.trace import NOTICES, SOURCE_NAME, SOURCES, Trace


def load(
    source: Any, var_names: str | Iterable[str] | None = None, burn_in: float | None = None
) -> xr.DataTree:
    """Read draws into ArviZ's layout.

    `source` is a path, a folder, a glob or a list of them; an array (chain, draw, ...) or a dict
    of arrays; a data frame; xarray or ArviZ data; or a sampler's fit object. `var_names` keeps
    some variables or elements. `burn_in` drops a count or a fraction of each chain's first draws.

    Raises `InputError` for what cannot be used, and warns with `InputWarning` of what is left out.
    """
    return _load(source, Request(_names(var_names)), burn_in)


def trace_of(source: Any, var_names: str | Iterable[str] | None) -> Trace:
    """A source for the library's own use, which leaves its file free to be written again."""
    return Trace.of(_load(source, Request(_names(var_names), handed_over=False), None))


def _load(source: Any, request: Request, burn_in: float | None) -> xr.DataTree:
    is_tree = isinstance(source, xr.DataTree)
    if is_tree and request.var_names is None and burn_in is None and labelled.is_ready(source):
        return source  # type: ignore[no-any-return]
    groups = labelled.conform(_read(source, request), "the data", request)
    if request.var_names is not None:
        groups = selection.with_variables(groups, request.var_names)
    if burn_in is not None:
        groups = selection.without_burn_in(groups, burn_in)

    tree = xr.DataTree(children={name: xr.DataTree(group) for name, group in groups.items()})
    tree.attrs = dict(source.attrs if is_tree else request.attrs)
    if request.sources:
        tree.attrs[SOURCES] = "\n".join(request.sources)
    if request.notices:
        earlier = str(tree.attrs.get(NOTICES, "")).splitlines()
        tree.attrs[NOTICES] = "\n".join([*earlier, *request.notices])
    for notice in request.notices:
        warnings.warn(notice, InputWarning, stacklevel=3)
    return tree


def _names(var_names: Any) -> list[str] | None:
    if var_names is None:
        return None
    several = np.iterable(var_names) and not isinstance(var_names, str)
    if names := [str(name) for name in (var_names if several else [var_names])]:
        return names
    raise InputError("var_names is empty; pass None for every variable")


def _read(source: Any, request: Request) -> Groups:
    if isinstance(source, xr.DataTree):
        return labelled.groups_of(source)
    if isinstance(source, xr.Dataset):
        return {"posterior": source}
    if isinstance(source, xr.DataArray):
        return {"posterior": _from_data_array(source, request)}
    if isinstance(source, str | os.PathLike):
        return formats.read([source], request)
    if isinstance(source, pd.Series) and source.index.nlevels > 1:
        source = source.to_frame("x" if source.name is None else source.name)
    if _is_frame(source):
        return _from_frames([source], request)
    if (groups := fits.read(source, request)) is not None:
        return groups
    if isinstance(source := arrays.as_fields(source), Mapping):
        return _from_mapping(source, request)
    if hasattr(source, "__array__"):
        return {"posterior": arrays.from_array(source, "the array", request)}
    if np.iterable(source) and not isinstance(source, bytes) and not hasattr(source, "read"):
        items = sorted(source, key=str) if isinstance(source, set) else list(source)
        return _from_list(items, request)
    raise refusal(
        f"cannot read a {type(source).__name__}",
        "pass paths, an array (chain, draw, ...), a dict, a data frame, ArviZ data or a fit",
    )


def _is_frame(source: Any) -> bool:
    return isinstance(source, pd.DataFrame) or (
        hasattr(source, "to_pandas") and hasattr(source, "schema")  # Polars or Arrow
    )


def _from_frames(frames: list[Any], request: Request) -> Groups:
    sheets = [
        FrameSheet(
            frame if isinstance(frame, pd.DataFrame) else frame.to_pandas(),
            f"data frame {number}" if len(frames) > 1 else "the data frame",
        )
        for number, frame in enumerate(frames)
    ]
    return table.from_sheets(sheets, request)


def _from_data_array(source: xr.DataArray, request: Request) -> xr.Dataset:
    name = "x" if source.name is None else source.name
    if source.dims == tuple(f"dim_{axis}" for axis in range(source.ndim)):
        return arrays.from_mapping({name: source.data}, "the array", request)
    if name in source.coords or name in source.dims:
        stored = source.assign_attrs({SOURCE_NAME: str(name)})
        return stored.to_dataset(name=layout.storable(name, [*source.coords, *source.dims]))
    return source.to_dataset(name=name)


def _from_mapping(source: Mapping[Any, Any], request: Request) -> Groups:
    """A dict of arrays, or of groups, as an InferenceData is."""
    grouped = isinstance(source.get("posterior"), Mapping) or hasattr(source, "groups")
    if not grouped:
        return {"posterior": arrays.from_mapping(source, "the dict", request)}
    groups = {}
    for name, group in source.items():
        if isinstance(group, xr.Dataset | xr.DataTree):
            groups[name] = group if isinstance(group, xr.Dataset) else group.to_dataset()
        elif name in layout.GROUPS and group:
            groups[name] = arrays.from_mapping(group, name, request)
    return groups


def _from_list(items: list[Any], request: Request) -> Groups:
    if not items:
        raise InputError("the list is empty: there is nothing to read")
    origins = [f"item {number}" for number in range(len(items))]
    if all(isinstance(item, str | os.PathLike) for item in items):
        return formats.read(items, request)
    if all(map(_is_frame, items)):
        return _from_frames(items, request)
    if all(isinstance(item, xr.Dataset | xr.DataTree) or hasattr(item, "groups") for item in items):
        return labelled.side_by_side([_read(item, request) for item in items], origins, request)
    if all(isinstance(item, Mapping) for item in items):
        named = arrays.by_variable(items, origins)
        return {"posterior": arrays.from_mapping(named, "the list", request)}
    return {"posterior": arrays.from_array(items, "the list", request)}
