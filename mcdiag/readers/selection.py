"""Keeping the variables and the draws that were asked for."""

import difflib
import re
from collections.abc import Callable, Iterable
from typing import TypeVar

import xarray as xr

from mcdiag.errors import InputError
from mcdiag.readers import layout
from mcdiag.readers.labels import element, stan_label, table_label
from mcdiag.readers.layout import Variable
from mcdiag.readers.request import Groups, excerpt
from mcdiag.text import listed, printable
from mcdiag.trace import SOURCE_NAME, burn_in_count, lengths_of

DRAW_BY_DRAW = ("posterior", "sample_stats", "log_likelihood", "posterior_predictive")
SUFFIX = re.compile(r"\[|\.(?=\d)")
T = TypeVar("T")


def chosen_labels(labels: list[str], var_names: list[str] | None) -> list[str]:
    """The scalars that `var_names` covers, in their own order."""
    if var_names is None:
        return labels
    families = _families(labels)
    chosen = {label for name in var_names for label in _find(name, families.get, labels)}
    return [label for label in labels if label in chosen]


def might_choose(var_names: list[str] | None) -> Callable[[str], bool]:
    """A test for readers that meet names one by one. It passes all that `var_names` covers."""

    def root(name: str) -> str:
        return re.split(r"[\[.:]|__", name, maxsplit=1)[0]

    roots = {root(name) for name in var_names or ()}
    return lambda name: var_names is None or root(name) in roots


def with_variables(groups: Groups, var_names: list[str]) -> Groups:
    selected = groups | {"posterior": _selected(groups["posterior"], var_names)}
    if "warmup_posterior" in groups:
        try:
            selected["warmup_posterior"] = _selected(groups["warmup_posterior"], var_names)
        except InputError:  # the warm-up need not record every variable
            del selected["warmup_posterior"]
    return selected


def without_burn_in(groups: Groups, burn_in: object) -> Groups:
    posterior = groups["posterior"]
    count = burn_in_count(burn_in, min(lengths_of(posterior)))
    return groups | {
        name: group.isel(draw=slice(count, None))
        for name, group in groups.items()
        if name in DRAW_BY_DRAW and group.sizes.get("draw") == posterior.sizes["draw"]
    }


def _families(labels: Iterable[str]) -> dict[str, list[str]]:
    """The labels under each name that a user may call them by."""
    families: dict[str, list[str]] = {}
    numbered: dict[str, list[str]] = {}
    for label in labels:
        name, indices = element(label)
        for key in {label, name, f"{name}[{','.join(indices)}]" if indices else name}:
            families.setdefault(key, []).append(label)
        numbered.setdefault(SUFFIX.split(label, maxsplit=1)[0], []).append(label)
    return numbered | families


def _find(name: str, look_up: Callable[[str], T | None], labels: Iterable[str]) -> T:
    for spelling in (name, name.replace(", ", ","), stan_label(name), table_label(name)):
        if found := look_up(spelling):
            return found
    known = list(dict.fromkeys(element(label)[0] for label in labels))
    if (stem := element(name)[0]) in known:
        raise InputError(printable(f"{excerpt(stem)} has no element {excerpt(name)}"))
    by_case = {other.casefold(): other for other in known}
    near = [by_case[match] for match in difflib.get_close_matches(stem.casefold(), by_case)]
    hint = f"did you mean {' or '.join(near)}?" if near else f"there are {listed(known, most=12)}"
    raise InputError(printable(f"no variable is named {excerpt(name)}; {hint}"))


def _selected(group: xr.Dataset, var_names: list[str]) -> xr.Dataset:
    stored = {layout.source_name(key, group.variables[key]): key for key in group.data_vars}
    families = _families(stored)

    def look_up(name: str) -> dict[str, Variable] | None:
        if name in families:
            return {label: group.variables[stored[label]] for label in families[name]}
        stem, _, indices = name.rpartition("[")
        if stem in stored and indices.endswith("]"):
            scalar = _element(group, group.variables[stored[stem]], indices[:-1])
            return None if scalar is None else {name: scalar}
        return None

    chosen: dict[str, Variable] = {}
    for name in var_names:
        chosen |= _find(name, look_up, stored)
    variables = {}
    for label, variable in chosen.items():
        if label in stored:
            variables[stored[label]] = variable
        elif label.rpartition("[")[0] not in chosen:  # or the whole array is there already
            variable.attrs = {SOURCE_NAME: label}
            variables[layout.storable(label, group.variables)] = variable
    dims = {dim for variable in variables.values() for dim in variable.dims}
    coords = group.coords.to_dataset().drop_dims(set(group.coords.dims) - dims).coords
    return xr.Dataset(variables, coords, group.attrs)


def _element(group: xr.Dataset, variable: Variable, indices: str) -> Variable | None:
    dims = [dim for dim in variable.dims if dim not in layout.SAMPLE_DIMS]
    given = indices.split(",") if len(dims) > 1 else [indices]  # a lone label may hold a comma
    if len(given) != len(dims):
        return None
    positions = {}
    for dim, index in zip(dims, given, strict=True):
        axis = [str(value) for value in group[dim].values.tolist()]
        if index not in axis:
            return None
        positions[dim] = axis.index(index)
    return variable.isel(positions)
