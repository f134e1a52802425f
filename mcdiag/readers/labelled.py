"""Labelled data brought to the layout that `mcdiag.trace` expects."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
import xarray as xr

from mcdiag.readers import layout, stacking
from mcdiag.readers.chains import require_one_model
from mcdiag.readers.layout import SAMPLE_DIMS, STAT_NAMES, Variable
from mcdiag.readers.request import Groups, Request, refusal
from mcdiag.text import listed
from mcdiag.trace import ENSEMBLE, SOURCE_NAME, lengths_of

OTHER_DIM_NAMES = {
    "chain": ("chain", "chains", ".chain", "walker", "walkers"),
    "draw": ("draw", "draws", "iteration", ".iteration", "iter", "step", "steps", "sample"),
}


def groups_of(tree: xr.DataTree) -> Groups:
    if "posterior" not in tree.children and tree.data_vars:  # such as `tree["posterior"]`
        return {"posterior": tree.to_dataset()}
    return {name: child.to_dataset() for name, child in tree.children.items()}


def is_ready(tree: xr.DataTree) -> bool:
    """Whether `conform` would leave the tree as it is."""
    posterior, stats = tree.children.get("posterior"), tree.children.get("sample_stats")
    return posterior is not None and _holds_draws(posterior) and not (stats and _renames(stats))


def conform(groups: Groups, origin: str, request: Request) -> Groups:
    if "posterior" not in groups:
        if "warmup_posterior" in groups:
            raise refusal(origin, "holds only warm-up, and no draws yet")
        raise refusal(origin, f"has no posterior group (it has {listed(groups) or 'no groups'})")
    groups = dict(groups)
    if not _holds_draws(groups["posterior"]):
        groups["posterior"] = _draws_only(_with_sample_dims(groups["posterior"]), origin, request)
        if "sample_stats" in groups:
            groups["sample_stats"] = _with_sample_dims(groups["sample_stats"])
    if "sample_stats" in groups and (renames := _renames(groups["sample_stats"])):
        groups["sample_stats"] = groups["sample_stats"].rename_vars(renames)
    return groups


def _is_draws(variable: Variable) -> bool:
    dims = set(variable.dims)
    return (
        dims.issuperset(SAMPLE_DIMS)
        and len(dims) == variable.ndim
        and variable.dtype.kind in "biuf"
    )


def _holds_draws(group: xr.Dataset | xr.DataTree) -> bool:
    variables = group.variables
    data = {name: variables[name] for name in group.data_vars}
    return all(map(layout.is_storable, data)) and (
        all(map(_is_draws, data.values())) and any(variable.size for variable in data.values())
    )


def _renames(stats: xr.Dataset | xr.DataTree) -> dict[str, str]:
    names = stats.variables
    sources = {new: old for old, new in STAT_NAMES.items() if old in names and new not in names}
    return {old: new for new, old in sources.items()}


def _with_sample_dims(group: xr.Dataset) -> xr.Dataset:
    clashes = [name for name in SAMPLE_DIMS if name in group.data_vars]
    for name in clashes:
        group = group.assign({name: group[name].assign_attrs({SOURCE_NAME: name})})
        group = group.rename_vars({name: layout.storable(name, group.variables)})
    for dim, index in group.indexes.items():
        if dim in group.dims and set(index.names) == set(SAMPLE_DIMS):  # as az.extract stacks
            unstacked = group.unstack(dim)
            if unstacked.sizes["chain"] * unstacked.sizes["draw"] != len(index):
                raise refusal("the data", "holds a subset of the draws; pass the whole chains")
            return unstacked.sortby(list(SAMPLE_DIMS))
    for name, others in OTHER_DIM_NAMES.items():
        found = [dim for other in others for dim in group.dims if str(dim).lower() == other]
        if found and name not in group.dims and name not in group.variables:
            group = group.rename({found[0]: name})
            if str(found[0]).lower().startswith("walker"):
                group = group.assign_attrs({ENSEMBLE: 1})
    if "draw" in group.dims and "chain" not in group.dims:
        group = group.expand_dims("chain")
    return group


def _draws_only(group: xr.Dataset, origin: str, request: Request) -> xr.Dataset:
    if "draw" not in group.dims:
        found = listed(group.dims) or "none"
        raise refusal(origin, f"needs dimensions named chain and draw, and has {found}")
    variables: dict[Hashable, Variable] = {}
    coords: dict[Hashable, Any] = {}
    left_out = []
    for name in group.data_vars:
        variable = group.variables[name].copy(deep=False)
        stored = name if layout.is_storable(name) else layout.storable(name, group.variables)
        if stored != name:
            variable.attrs = {SOURCE_NAME: str(name), **variable.attrs}
        dims = list(variable.dims)
        for axis, dim in enumerate(variable.dims):
            if dim in dims[:axis]:  # a square matrix, whose axes xarray cannot tell apart
                dims[axis] = layout.storable(dim, [*group.variables, *group.dims, *dims])
                coords[dims[axis]] = group[dim].values
        variable.dims = tuple(dims)
        if variable.dtype.kind == "c":
            coords[part := layout.storable("part", group.variables)] = ["real", "imag"]
            parts = xr.Variable.concat([variable.real, variable.imag], part)  # type: ignore[no-untyped-call]
            variable = parts.transpose(..., part)
        if _is_draws(variable):
            variables[layout.storable(stored, variables)] = variable
        else:
            left_out.append(layout.source_name(name, variable))
    if not any(variable.size for variable in variables.values()):
        raise refusal(origin, "holds no numeric draws")
    if left_out:
        request.tell(f"Left out of {origin}, as not numeric draws: {listed(left_out)}.")
    return xr.Dataset(variables, group.coords, group.attrs).assign_coords(coords)


def side_by_side(runs: Sequence[Groups], origins: Sequence[str], request: Request) -> Groups:
    """The chains of several runs of one model, as one run."""
    runs = [conform(run, origin, request) for run, origin in zip(runs, origins, strict=True)]
    if len(runs) == 1:
        return runs[0]
    first = runs[0]["posterior"]
    for run, origin in zip(runs[1:], origins[1:], strict=True):
        require_one_model(origins[0], _shapes(first), origin, _shapes(run["posterior"]))
    groups = {}
    for name in ("posterior", "sample_stats"):
        parts = [run[name] for run in runs if name in run]
        shared = (
            [key for key in parts[0].data_vars if all(key in p for p in parts)] if parts else []
        )
        if len(parts) == len(runs) and shared:
            groups[name] = _joined([part[shared] for part in parts], listed(origins))
        elif parts:
            request.tell("Only some chains have the sampler's statistics, which are left out.")
    return groups


def _shapes(group: xr.Dataset) -> dict[str, None]:
    """Each variable with the sizes of its own axes, as in "theta (school: 8)"."""
    shapes = []
    for name in group.data_vars:
        sizes = sorted(group.variables[name].sizes.items(), key=str)
        own = ", ".join(f"{dim}: {size}" for dim, size in sizes if dim not in SAMPLE_DIMS)
        shapes.append(f"{name} ({own})" if own else str(name))
    return dict.fromkeys(shapes)


def _joined(parts: list[xr.Dataset], origin: str) -> xr.Dataset:
    lengths = [length for part in parts for length in lengths_of(part)]
    layout.check_padding(origin, lengths, sum(v.size for v in parts[0].values()) // max(lengths))
    pieces = {name: [part.variables[name] for part in parts] for name in parts[0].data_vars}
    stored = {
        n: stacking.stacked(own) for n, own in pieces.items() if stacking.can_stay_stored(own)
    }
    bare = [part.drop_vars([*SAMPLE_DIMS, "padding", *stored], errors="ignore") for part in parts]
    padded = [_padded(part, max(lengths)) for part in bare]
    try:
        joined = xr.concat(padded, "chain", "all", "minimal", "override", join="exact")
    except ValueError as fault:
        raise refusal(origin, "come from different models: their coordinates differ") from fault
    joined = joined.assign_coords(chain=np.arange(len(lengths)), draw=np.arange(max(lengths)))
    joined = joined.assign(stored)[list(pieces)]
    if min(lengths) < max(lengths):
        joined = joined.assign_coords(padding=(SAMPLE_DIMS, layout.padding(lengths)))
    return joined


def _padded(part: xr.Dataset, length: int) -> xr.Dataset:
    if not (missing := length - part.sizes.get("draw", length)):
        return part
    flags = part[[name for name in part.data_vars if part[name].dtype == bool]]
    flags = flags.pad(draw=(0, missing), constant_values=False) if "draw" in flags.dims else flags
    return part.pad(draw=(0, missing)).assign({n: flags.variables[n] for n in flags.data_vars})
