"""Chains as matrices of named columns, and their way into ArviZ's groups."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from mcdiag.readers import labels, layout
from mcdiag.readers.request import Groups, Request, excerpt, refusal
from mcdiag.readers.selection import chosen_labels
from mcdiag.readers.sheet import Sheet
from mcdiag.text import listed
from mcdiag.trace import Floats, Ints

FLAGS = ("diverging", "reached_max_treedepth")


@dataclass(frozen=True)
class Columns:
    """Where a source keeps each scalar and each of the sampler's statistics."""

    origin: str
    scalars: dict[str, int]
    stats: dict[str, int] = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        origin: str,
        names: Mapping[int, str],
        stat_name: Callable[[str], str | None] = lambda _: None,
        label: Callable[[str], str] = str,
    ) -> "Columns":
        columns = cls(origin, {}, {})
        for column, name in names.items():
            stat = stat_name(name)
            kind, key = (columns.stats, stat) if stat else (columns.scalars, label(name))
            if key in kind:
                raise refusal(origin, f"two columns are named {excerpt(name)}")
            kind[key] = column
        return columns

    def places(self, wanted: "Columns") -> list[int]:
        """Where this source keeps what `wanted` lists: the statistics, then the scalars."""
        return [self.stats[n] for n in wanted.stats] + [self.scalars[n] for n in wanted.scalars]


@dataclass
class Chain:
    values: Floats  # (draw, column), in the order of `Columns.places`
    warmup: int = 0  # how many of the rows are warm-up


def agree(sources: Sequence[Columns], request: Request) -> Columns:
    """The columns to read from each source of one run."""
    first = sources[0]
    for other in sources[1:]:
        require_one_model(first.origin, first.scalars, other.origin, other.scalars)
    stats = {n: at for n, at in first.stats.items() if all(n in other.stats for other in sources)}
    if partial := sorted({name for source in sources for name in source.stats} - set(stats)):
        request.tell(f"Only some chains record {listed(partial)}, which is left out.")
    if not first.scalars:
        raise refusal(first.origin, "has no column of draws")
    chosen = chosen_labels(list(first.scalars), request.var_names)
    return Columns(first.origin, {label: first.scalars[label] for label in chosen}, stats)


def require_one_model(
    origin: str, names: Mapping[str, Any], other: str, others: Mapping[str, Any]
) -> None:
    if names.keys() != others.keys():
        owner, odd = origin, [name for name in names if name not in others]
        if not odd:
            owner, odd = other, [name for name in others if name not in names]
        raise refusal(
            f"{origin} and {other}", f"come from different models: only {owner} has {listed(odd)}"
        )


def numbered(names: Sequence[str]) -> list[str]:
    """Tell repeated names apart, for programs that log a quantity twice."""
    seen: Counter[str] = Counter()
    distinct = []
    for name in names:
        seen[name] += 1
        distinct.append(name if seen[name] == 1 else f"{name} ({seen[name]})")
    return distinct


def whole_numbers(sheet: Sheet, values: Floats, first_row: int, what: str) -> NDArray[Any]:
    """A column of counts, in the smallest signed type that holds them and their differences."""
    wrong = ~((values == np.floor(values)) & (np.abs(values) < 2**53))
    if wrong.any():
        row = int(wrong.argmax())
        raise sheet.error(f"the {what} {values[row]:g} is not a whole number", first_row + row)
    return values.astype(np.min_scalar_type(-1 - int(np.ptp(np.append(values, 0)))))


def grouped(sheet: Sheet, keys: Floats, what: str) -> list[Ints]:
    """The rows of each key, by ascending key."""
    if np.isnan(keys).any():
        raise sheet.error(f"the {what} is missing", int(np.isnan(keys).argmax()))
    order = np.argsort(keys, kind="stable")
    return np.split(order, np.flatnonzero(keys[order[1:]] != keys[order[:-1]]) + 1)


def rows_of(values: Floats, rows: Ints) -> Floats:
    """A view where the rows are evenly spaced, as they usually are."""
    steps = np.diff(rows)
    if len(steps) and steps.min() == steps.max() > 0:
        return values[rows[0] : rows[-1] + 1 : steps[0]]
    return values[rows]


def assemble(chains: Sequence[Chain], columns: Columns, **attrs: Any) -> Groups:
    groups: Groups = {}
    parts = {
        "": [chain.values[chain.warmup :] for chain in chains],
        "warmup_": [chain.values[: chain.warmup] for chain in chains],
    }
    if not parts[""] or not all(map(len, parts[""])):
        raise refusal(columns.origin, "has no draws")
    stats = len(columns.stats)
    for prefix, rows in parts.items():
        if not any(map(len, rows)):
            continue
        layout.check_padding(columns.origin, list(map(len, rows)), stats + len(columns.scalars))
        draws = [values[:, stats:] for values in rows]
        groups[f"{prefix}posterior"] = _group(draws, list(columns.scalars), attrs)
        if stats:
            recorded = [values[:, :stats] for values in rows]
            groups[f"{prefix}sample_stats"] = _group(recorded, list(columns.stats), attrs, FLAGS)
    return groups


def _group(
    chains: list[Floats], names: list[str], attrs: Mapping[str, Any], flags: Sequence[str] = ()
) -> xr.Dataset:
    """Each variable gets contiguous memory, and the scalars are gathered in one step."""
    lengths = [len(chain) for chain in chains]
    shape = len(chains), max(lengths)
    arrays = labels.arrays(names)
    singles = [array.columns[0] for array in arrays if not array.axes]
    scalars = np.empty((len(singles), *shape))
    _fill(scalars.transpose(1, 2, 0), chains, np.array(singles, int))
    values: dict[str, NDArray[Any]] = {}
    unused = iter(scalars)
    for name, axes, columns in arrays:
        if axes:
            _fill(flat := np.empty((*shape, len(columns))), chains, columns)
            values[name] = flat.reshape(*shape, *map(len, axes))
        else:
            values[name] = next(unused) > 0 if name in flags else next(unused)
    return layout.dataset(values, lengths, {array.name: array.axes for array in arrays}, attrs)


def _fill(target: Floats, chains: list[Floats], columns: Any) -> None:
    step = max(16, 2**16 // max(1, len(columns)))  # rows that stay in the cache
    if len(columns) and (np.diff(columns) == 1).all():
        columns = slice(columns[0], columns[-1] + 1)
    for rows, chain in zip(target, chains, strict=True):
        for start in range(0, len(chain), step):
            part = chain[start : start + step, columns]
            rows[start : start + len(part)] = part
        rows[len(chain) :] = np.nan
