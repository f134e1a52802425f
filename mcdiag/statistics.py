"""The public statistics: any source in, labels out.

An array `(chain, draw, ...)` gives an array of the remaining shape, or a float for one scalar. A
DataArray gives a DataArray, and every other source a Dataset with a variable for each of its own.
"""

import math
import warnings
from collections.abc import Callable, Iterable, Mapping, Sequence
from numbers import Real
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr
from numpy.typing import ArrayLike

from mcdiag.blocks import map_blocks
from mcdiag.blocks.batch import BLOCK_VALUES
from mcdiag.errors import InputError, InputWarning
from mcdiag.numerics.block import Block
from mcdiag.readers import trace_of
from mcdiag.trace import Floats, Trace

Names = str | Sequence[str] | None

QUANTILES = (0.025, 0.5, 0.975)


def summary(
    source: Any,
    *,
    var_names: Names = None,
    burn_in: float | None = None,
    quantiles: Iterable[float] = QUANTILES,
) -> pd.DataFrame:
    """A row per scalar: mean, sd, quantiles, their Monte Carlo errors, ESS and R-hat."""
    named = name_quantiles(quantiles)
    trace = open_trace(source, var_names, burn_in)
    parts = list(map_blocks(trace, lambda draws, _: Block(draws).summary(named)))
    return as_table(trace, {name: np.concatenate([p[name] for p in parts]) for name in parts[0]})


def rhat(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """Rank-normalised split R-hat: the larger of its bulk and folded forms."""
    return _each_scalar(Block.rhat, source, var_names, burn_in)


def rhat_basic(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """Split R-hat of the draws themselves."""
    return _each_scalar(Block.rhat_basic, source, var_names, burn_in)


def rhat_nested(
    source: Any, superchains: ArrayLike, *, var_names: Names = None, burn_in: float | None = None
) -> Any:
    """Nested R-hat for many short chains; `superchains` labels the group of each chain."""
    _, groups, sizes = np.unique(np.ravel(superchains), return_inverse=True, return_counts=True)
    if len(sizes) < 2 or sizes.min() != sizes.max():
        raise InputError(f"superchains must make two or more equal groups, not {sizes.tolist()}")
    members = np.argsort(groups, kind="stable").reshape(len(sizes), -1)

    def nested(block: Block) -> Floats:
        if len(groups) != block.chains:
            raise InputError(f"superchains has {len(groups)} labels for {block.chains} chains")
        return block.rhat_nested(members)

    return _each_scalar(nested, source, var_names, burn_in)


def ess_bulk(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """Effective sample size of the normal scores."""
    return _each_scalar(Block.ess_bulk, source, var_names, burn_in)


def ess_tail(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """The smaller effective sample size of the 5% and 95% quantiles."""
    return _each_scalar(Block.ess_tail, source, var_names, burn_in)


def ess_mean(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """Effective sample size of the mean."""
    return _each_scalar(Block.ess_mean, source, var_names, burn_in)


def ess_sd(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """Effective sample size of the standard deviation."""
    return _each_scalar(Block.ess_sd, source, var_names, burn_in)


def ess_quantile(
    source: Any, p: float, *, var_names: Names = None, burn_in: float | None = None
) -> Any:
    """Effective sample size of the p-quantile."""
    p = _probability(p)
    return _each_scalar(lambda block: block.ess_quantile(p), source, var_names, burn_in)


def mcse_mean(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """Monte Carlo standard error of the mean."""
    return _each_scalar(Block.mcse_mean, source, var_names, burn_in)


def mcse_sd(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """Monte Carlo standard error of the standard deviation."""
    return _each_scalar(Block.mcse_sd, source, var_names, burn_in)


def mcse_quantile(
    source: Any, p: float, *, var_names: Names = None, burn_in: float | None = None
) -> Any:
    """Monte Carlo standard error of the p-quantile."""
    p = _probability(p)
    return _each_scalar(lambda block: block.mcse_quantile(p), source, var_names, burn_in)


def pareto_khat(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """The Pareto shape of the heavier tail: from 0.5 there is no variance, from 1 no mean."""
    return _each_scalar(Block.pareto_khat, source, var_names, burn_in)


def autocorrelation(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Any:
    """Each chain's autocorrelation at every lag, as `(chain, lag, ...)`."""
    if _is_one_block(source, var_names, burn_in):
        return _directly(Block.autocorrelation, source)
    trace = open_trace(source, var_names, burn_in)
    values = _compute(trace, Block.autocorrelation)
    lag = "lag_" if "lag" in trace.tree["posterior"].variables else "lag"
    axes = {"chain": _chain_labels(trace), lag: np.arange(trace.draws)}
    result = _like(source, trace, values, **axes)
    return result[0] if _is_array(source) and np.ndim(source) == 1 else result


def bfmi(source: Any, *, burn_in: float | None = None) -> Any:
    """Each chain's E-BFMI, from an array of energies or a run whose sampler stored `energy`."""
    if _is_one_block(source, None, burn_in):
        return _directly(Block.bfmi, source)
    trace = open_trace(source, None, burn_in)
    if _is_array(source) or isinstance(source, xr.DataArray):
        return _like(source, trace, _compute(trace, Block.bfmi), chain=_chain_labels(trace))
    energy = trace.stat("energy")
    if energy is None and "energy" in trace.labels:
        energy = trace.in_use(trace.tree["posterior"]["energy"].transpose("chain", ...).values)
    if energy is None:
        raise InputError("the run has no `energy`, which only Hamiltonian samplers store")
    return xr.DataArray(Block(energy[None]).bfmi()[0], {"chain": _chain_labels(trace)}, name="bfmi")


def open_trace(source: Any, var_names: Names, burn_in: float | None, depth: int = 0) -> Trace:
    """Load a source, and warn the caller `depth` further up if unequal chains leave draws out."""
    trace = trace_of(source, var_names).after(burn_in)
    if trace.lengths.min() != trace.lengths.max():
        warnings.warn(trace.notices[-1], InputWarning, stacklevel=3 + depth)
    return trace


def name_quantiles(quantiles: Iterable[float]) -> dict[str, float]:
    probabilities = [
        _probability(p) for p in (quantiles if np.iterable(quantiles) else [quantiles])
    ]
    return {f"q{100 * p:.10g}": p for p in probabilities}


def as_table(trace: Trace, columns: Mapping[str, Floats]) -> pd.DataFrame:
    table = pd.DataFrame(np.column_stack(list(columns.values())), trace.labels, list(columns))
    if notices := trace.notices:
        table.attrs["notices"] = notices
    return table


def _probability(p: object) -> float:
    if not isinstance(p, Real) or not 0 <= float(p) <= 1:
        raise InputError(f"a quantile's probability must be a number from 0 to 1, not {p!r}")
    return float(p)


def _each_scalar(
    statistic: Callable[[Block], Floats], source: Any, var_names: Names, burn_in: float | None
) -> Any:
    if _is_one_block(source, var_names, burn_in):
        return _directly(statistic, source)
    trace = open_trace(source, var_names, burn_in, depth=1)
    return _like(source, trace, _compute(trace, statistic))


def _is_one_block(source: Any, var_names: Names, burn_in: float | None) -> bool:
    """A small plain array, wanted whole, which would take longer to label than to measure."""
    plain = type(source) is np.ndarray and source.dtype.kind in "biuf" and source.ndim >= 2
    return plain and 0 < source.size <= BLOCK_VALUES and var_names is None and burn_in is None


def _directly(statistic: Callable[[Block], Floats], array: Floats) -> Any:
    values = statistic(Block(array.reshape(*array.shape[:2], -1).transpose(2, 0, 1)))
    shaped = np.moveaxis(values, 0, -1).reshape(values.shape[1:] + array.shape[2:])
    return shaped if shaped.ndim else float(shaped)


def _compute(trace: Trace, statistic: Callable[[Block], Floats]) -> Floats:
    return np.concatenate(list(map_blocks(trace, lambda draws, _: statistic(Block(draws)))))


def _is_array(source: Any) -> bool:
    if isinstance(source, list | tuple):
        return not isinstance(source[0], str | PathLike | Mapping | pd.DataFrame)
    return hasattr(source, "__array__") and not isinstance(
        source, xr.DataArray | xr.Dataset | xr.DataTree | pd.DataFrame
    )


def _chain_labels(trace: Trace) -> Any:
    return trace.tree["posterior"].to_dataset()["chain"].values


def _like(source: Any, trace: Trace, values: Floats, **leading: Any) -> Any:
    """Shape (scalar, ...) values like the source; `leading` labels their further axes."""
    values = np.moveaxis(values, 0, -1)
    shaped = {}
    for variable, start in zip(trace.variables, trace.offsets.tolist(), strict=False):
        shape = variable.data.shape[2:]
        part = values[..., start : start + math.prod(shape)].reshape(values.shape[:-1] + shape)
        shaped[variable.name] = ((*leading, *variable.data.dims[2:]), part)
    if _is_array(source) and len(shaped) == 1:
        return part if part.ndim else float(part)
    coords = trace.tree["posterior"].to_dataset().coords
    kept = {name: c.variable for name, c in coords.items() if not {"chain", "draw"} & set(c.dims)}
    dataset = xr.Dataset(shaped, {**kept, **leading})
    if isinstance(source, xr.DataArray) and len(shaped) == 1:
        return dataset[variable.name].rename(source.name)
    return dataset
