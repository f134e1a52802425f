"""Building ArviZ's groups."""

import re
from collections.abc import Collection, Mapping, Sequence
from functools import lru_cache
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import NDArray
from xarray.indexes import PandasIndex

from mcdiag.readers.limits import check_growth
from mcdiag.trace import SOURCE_NAME

if TYPE_CHECKING:  # only recent releases of xarray make it generic
    Variable = xr.Variable[Any, Any]
else:
    Variable = xr.Variable

GROUPS = ("posterior", "sample_stats", "warmup_posterior", "warmup_sample_stats")
SAMPLE_DIMS = ("chain", "draw")
RESERVED = frozenset([*SAMPLE_DIMS, "padding", "", ".", ".."])
UNSTORABLE = re.compile(r"[/\x00-\x1f\ud800-\udfff]")

# ArviZ's names for what samplers record.
STAN_STATS = {
    "lp__": "lp",
    "accept_stat__": "acceptance_rate",
    "stepsize__": "step_size",
    "treedepth__": "tree_depth",
    "n_leapfrog__": "n_steps",
    "divergent__": "diverging",
    "n_divergent__": "diverging",
    "energy__": "energy",
}
STAT_NAMES = STAN_STATS | {
    **{"depth": "tree_depth", "tree_size": "n_steps", "mean_tree_accept": "acceptance_rate"},
    **{"model_logp": "lp", "logp": "lp", "maxdepth_reached": "reached_max_treedepth"},
    **{"hamiltonian_energy": "energy", "numerical_error": "diverging"},
    **{"num_steps": "n_steps", "accept_prob": "acceptance_rate"},
    **{"accept_stat": "acceptance_rate", "stepsize": "step_size", "treedepth": "tree_depth"},
    **{"n_leapfrog": "n_steps", "divergent": "diverging"},
}


def is_storable(name: object) -> bool:
    return isinstance(name, str) and name not in RESERVED and not UNSTORABLE.search(name)


def storable(name: object, taken: Collection[object]) -> str:
    """A name that netCDF can hold and nothing else has."""
    stored = UNSTORABLE.sub("_", str(name))
    while stored in RESERVED or stored in taken:
        stored += "_"
    return stored


def source_name(name: object, variable: Variable) -> str:
    return str(variable.attrs.get(SOURCE_NAME, name))


def dataset(
    values: Mapping[Any, Any],
    lengths: Sequence[int],
    axes: Mapping[str, Sequence[Sequence[Any]]] | None = None,
    attrs: Mapping[str, Any] | None = None,
) -> xr.Dataset:
    """A group from (chain, draw, ...) arrays. Further axes count from 0 unless `axes` says."""
    variables: dict[str, Variable] = {}
    indices: dict[str, Any] = {}
    taken = set(values)
    for name, array in values.items():
        stored = name if is_storable(name) else storable(name, taken)
        dims = [storable(f"{stored}_dim_{axis}", taken) for axis in range(array.ndim - 2)]
        taken.update([stored, *dims])
        indices.update(zip(dims, (axes or {}).get(name, map(range, array.shape[2:])), strict=True))
        kept = None if stored == str(name) else {SOURCE_NAME: str(name)}
        variables[stored] = xr.Variable((*SAMPLE_DIMS, *dims), array, kept)
    indices = {"chain": range(len(lengths)), "draw": range(max(lengths)), **indices}
    coords: dict[Any, Any] = {}
    indexes: dict[Any, Any] = {}
    for dim, axis in indices.items():
        indexes[dim] = _index(dim, axis if isinstance(axis, range) else tuple(axis))
        coords |= indexes[dim].create_variables()
    if min(lengths) < max(lengths):
        coords["padding"] = xr.Variable(SAMPLE_DIMS, padding(lengths))
    # The parts fit by construction, and aligning them would cost more than a small summary.
    group = xr.Dataset._construct_direct(variables | coords, set(coords), indexes=indexes)
    group.attrs = dict(attrs or {})
    return group


@lru_cache(maxsize=64)
def _index(dim: str, axis: Sequence[Any]) -> PandasIndex:
    values = pd.RangeIndex.from_range(axis) if isinstance(axis, range) else np.array(axis)
    return PandasIndex(values, dim, coord_dtype=values.dtype)


def padding(lengths: Sequence[int]) -> NDArray[np.bool_]:
    return np.arange(max(lengths)) >= np.array(lengths)[:, None]


def check_padding(place: object, lengths: Sequence[int], scalars: int) -> None:
    stored, padded = 8 * scalars * sum(lengths), 8 * scalars * len(lengths) * max(lengths)
    check_growth(place, f"padding {len(lengths):,} chains to one length", stored, padded)
