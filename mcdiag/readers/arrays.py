"""Arrays, lists and dicts."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from mcdiag.readers import layout
from mcdiag.readers.chains import require_one_model
from mcdiag.readers.request import Request, excerpt, refusal
from mcdiag.text import counted, listed


def from_mapping(
    source: Mapping[Any, Any], origin: str, request: Request, **attrs: Any
) -> xr.Dataset:
    """Each value is a (chain, draw, ...) array, a list of unequal chains, or one chain."""
    values: dict[Any, NDArray[Any]] = {}
    shapes: dict[tuple[int, ...], Any] = {}
    left_out = []
    for name, given in _flattened(source).items():
        array, lengths = _chains(given, f"{origin}, {excerpt(str(name))}")
        if array.dtype.kind in "biufc" and lengths is not None:
            values[name] = array
            shapes.setdefault(tuple(lengths), name)
        else:
            left_out.append(name)
    if not any(array.size for array in values.values()):
        raise refusal(origin, "holds no numeric draws")
    if len(shapes) > 1:
        found = [f"{name} has {_described(lengths)}" for lengths, name in shapes.items()]
        raise refusal(origin, f"arrays must be (chain, draw, ...), but {listed(found, most=2)}")
    if left_out:
        request.tell(f"Left out of {origin}, as not numeric draws: {listed(left_out)}.")
    return layout.dataset(values, next(iter(shapes)), attrs=attrs)


def from_array(source: Any, origin: str, request: Request) -> xr.Dataset:
    fields = source.dtype.names if isinstance(source, np.ndarray) else None
    named = {name: source[name] for name in fields} if fields else {"x": source}
    return from_mapping(named, origin, request)


def as_fields(source: Any) -> Any:
    """A named tuple is a dict of variables, not a list of chains."""
    return source._asdict() if isinstance(source, tuple) and hasattr(source, "_asdict") else source


def by_variable(chains: Sequence[Mapping[Any, Any]], origins: Sequence[str]) -> dict[Any, Any]:
    """A dict for each chain, turned into a list of chains for each name."""
    for chain, origin in zip(chains, origins, strict=True):
        require_one_model(origins[0], chains[0], origin, chain)
    return {name: [chain[name] for chain in chains] for name in chains[0]}


def _flattened(source: Mapping[Any, Any]) -> dict[Any, Any]:
    """Nested parameters, as JAX users keep them, under dotted names."""
    flat: dict[Any, Any] = {}
    for name, value in source.items():
        if isinstance(fields := as_fields(value), Mapping):
            flat |= {f"{name}.{inner}": array for inner, array in _flattened(fields).items()}
        else:
            flat[name] = value
    return flat


def _described(lengths: Sequence[int]) -> str:
    draws = listed(f"{length:,}" for length in dict.fromkeys(lengths))
    return f"{counted(len(lengths), 'chain')} of {draws} draws"


def _chains(given: Any, place: str) -> tuple[NDArray[Any], list[int] | None]:
    """A (chain, draw, ...) array and its chains' lengths, which a lone value lacks."""
    listing = isinstance(given, list | tuple) or getattr(given, "dtype", None) == np.dtype(object)
    if listing and getattr(given, "ndim", 1) and len(given) and np.iterable(next(iter(given))):
        chains = [_array(chain, place) for chain in given]
        if len({chain.shape for chain in chains}) > 1:
            return _padded(chains, place)
        given = np.stack(chains)
    array = _array(given, place)
    if array.ndim == 0:
        return array, None
    array = array[None] if array.ndim == 1 else array
    return array, [array.shape[1]] * array.shape[0]


def _array(given: Any, place: str) -> NDArray[Any]:
    if isinstance(given, np.ma.MaskedArray):
        given = np.where(given.mask, np.nan, given.data) if np.ma.is_masked(given) else given.data
    if isinstance(given, xr.DataArray) and set(layout.SAMPLE_DIMS) <= set(given.dims):
        given = given.transpose(*layout.SAMPLE_DIMS, ...)
    if hasattr(given, "detach"):  # a PyTorch tensor
        given = given.detach().cpu()
    if hasattr(given, "__dask_graph__"):
        return getattr(given, "data", given)  # type: ignore[no-any-return]
    try:
        array = np.asarray(given)
    except (TypeError, ValueError) as fault:
        raise refusal(place, "its draws differ in shape") from fault
    if array.dtype.kind in "OV":  # None among numbers, or JAX's bfloat16
        try:
            return array.astype(np.float64)
        except (TypeError, ValueError, OverflowError):
            return array
    return array


def _padded(chains: list[NDArray[Any]], place: str) -> tuple[NDArray[Any], list[int]]:
    shape = chains[0].shape[1:]
    if any(chain.ndim == 0 or chain.shape[1:] != shape for chain in chains):
        raise refusal(place, "its draws differ in shape")
    lengths = [len(chain) for chain in chains]
    if 0 in lengths:
        raise refusal(place, f"chain {lengths.index(0)} has no draws")
    layout.check_padding(place, lengths, chains[0][0].size)
    numeric = all(chain.dtype.kind in "biufc" for chain in chains)
    dtype = np.result_type(np.float64, *{chain.dtype for chain in chains}) if numeric else object
    array = np.full((len(chains), max(lengths), *shape), np.nan, dtype)
    for rows, chain in zip(array, chains, strict=True):
        rows[: len(chain)] = chain
    return array, lengths
