"""Column names as elements of arrays."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from mcdiag.trace import Ints

MOST_AXES = 30  # NumPy allows 64; an element with more indices stays a scalar
STAN_INDICES = re.compile(r"([^.]*)((?:\.\d+)*(?:\.real|\.imag)?)")
R_INDICES = re.compile(r"(.*?[^.])((?:\.\d{1,9}){1,30})\.")
PYMC3_INDICES = re.compile(r"(.+)__(\d{1,9}(?:_\d{1,9}){0,30})")
WHOLE_NUMBER = re.compile(r"0|-?[1-9][0-9]{0,17}")


class Array(NamedTuple):
    name: str
    axes: list[Sequence[Any]]
    columns: Ints  # last index fastest


def stan_label(name: str) -> str:
    """`Z.2.3` is Z[2,3], `z.real` is z[real], and the tuple slot `a.2:1` is a[2].1."""
    stem, _, indices = name.partition(".")
    if indices.replace(".", "").isdecimal() and ":" not in stem:  # by far the commonest
        return f"{stem}[{indices.replace('.', ',')}]"
    slots = []
    for slot in name.split(":"):
        parts = STAN_INDICES.fullmatch(slot)
        indexed = parts and parts[2]
        slots.append(f"{parts[1]}[{parts[2][1:].replace('.', ',')}]" if parts and indexed else slot)
    return ".".join(slots) if all(slot[:1].isdigit() for slot in slots[1:]) else name


def table_label(name: str) -> str:
    """R's data frames write b[1,2] as `b.1.2.`, and PyMC3 as `b__1_2`."""
    if name.endswith(".") and (parts := R_INDICES.fullmatch(name)):
        return f"{parts[1]}[{parts[2][1:].replace('.', ',')}]"
    if "__" in name and (parts := PYMC3_INDICES.fullmatch(name)):
        return f"{parts[1]}[{parts[2].replace('_', ',')}]"
    return name


def element(label: str) -> tuple[str, tuple[str, ...]]:
    """A label's variable and indices."""
    name, _, rest = label.rpartition("[")
    indices, bracket, after = rest.partition("]")
    if after or not (name and indices and bracket):
        return label, ()
    return name, tuple(map(str.strip, indices.split(",")))


def arrays(labels: Sequence[str]) -> list[Array]:
    """Gather elements into whole arrays. Those of an array with holes stay scalars."""
    families: dict[str, list[tuple[int, tuple[str, ...]]]] = {}
    for column, label in enumerate(labels):
        name, indices = element(label)
        families.setdefault(name, []).append((column, indices))
    found = []
    for name, members in families.items():
        columns, elements = zip(*members, strict=True)
        if array := _whole(name, columns, elements):
            found.append(array)
        else:
            found += [Array(labels[column], [], np.array([column])) for column in columns]
    return found


def _whole(name: str, columns: Sequence[int], elements: Sequence[tuple[str, ...]]) -> Array | None:
    ranks = set(map(len, elements))
    if len(ranks) > 1 or not 0 < ranks.pop() <= MOST_AXES:
        return None
    axes: list[Sequence[Any]] = []
    positions = []
    for indices in zip(*elements, strict=True):
        axis: Sequence[Any] = list(dict.fromkeys(indices))
        if all(map(WHOLE_NUMBER.fullmatch, axis)):
            axis = sorted(map(int, axis))
            if axis[-1] - axis[0] >= len(axis):
                return None
        position = {str(index): place for place, index in enumerate(axis)}
        axes.append(axis)
        positions.append([position[index] for index in indices])
    if not math.prod(map(len, axes)) == len(set(elements)) == len(elements):
        return None
    return Array(name, axes, np.array(columns)[np.lexsort(positions[::-1])])


def natural(text: object) -> list[Any]:
    """A sort key that puts chain 2 before chain 10."""
    parts = re.split(r"([0-9]{1,18})", str(text))
    return [int(part) if place % 2 else part for place, part in enumerate(parts)]
