"""A long table's values, each put in its place in a matrix for its chain."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcdiag.errors import InputError
from mcdiag.readers.limits import check_growth
from mcdiag.readers.request import Request, excerpt
from mcdiag.readers.sheet import Sheet
from mcdiag.text import counted
from mcdiag.trace import Bools, Floats, Ints


class RepeatError(InputError):
    """Two rows hold the same draw of the same scalar."""


@dataclass
class Entries:
    """What is kept of a block of rows, in as few bytes as will do."""

    series: NDArray[Any]
    steps: NDArray[Any]
    values: Floats
    first_row: int
    kept: NDArray[np.uint8]  # a bit for each row of the block

    def row(self, entry: int) -> int:
        return self.first_row + int(np.flatnonzero(np.unpackbits(self.kept))[entry])


def pivot(
    sheet: Sheet,
    blocks: list[Entries],
    layout: Ints,
    chains: list[str],
    scalars: list[str],
    request: Request,
) -> list[Floats]:
    """`layout` holds each series' chain and scalar. The blocks are used up."""
    # Chains may count their iterations apart, so a draw is known by its chain and its iteration.
    low = min(int(block.steps.min(initial=0)) for block in blocks)
    span = max(int(block.steps.max(initial=0)) for block in blocks) - low + 1
    if span * len(chains) >= 2**63:
        raise sheet.error("its iteration numbers are too large")
    origins, columns = layout[:, 0] * span - low, layout[:, 1].copy()
    draws = _distinct_in_turn(origins[block.series] + block.steps for block in blocks)
    stored = sum(block.values.nbytes for block in blocks)
    check_growth(sheet.origin, "filling its gaps", stored, 8 * len(draws) * len(scalars))

    matrix = np.empty(len(draws) * len(scalars))
    seen = np.zeros(len(matrix), bool)
    while blocks:
        block = blocks.pop(0)
        rows = np.searchsorted(draws, origins[block.series] + block.steps)
        places = columns[block.series] * len(draws) + rows
        _refuse_repeats(sheet, block, places, seen)
        matrix[places], seen[places] = block.values, True

    bounds = np.searchsorted(draws, np.arange(1, len(chains)) * span)
    tables = [flat.reshape(len(scalars), -1).T for flat in (matrix, seen)]
    parts = [np.split(array, bounds) for array in (*tables, draws % span + low)]
    matrices = []
    for chain, values, filled, steps in zip(chains, *parts, strict=True):
        full = filled.all(axis=1)
        length = int(full.sum())
        if not len(full):
            raise sheet.error(f"chain {chain} has no row for {excerpt(scalars[0])}")
        if not length or not full[:length].all():
            gap = int(full.argmin())
            name = excerpt(scalars[filled[gap].argmin()])
            raise sheet.error(f"chain {chain} has no row for {name} at iteration {steps[gap]}")
        if length < len(full):
            request.tell(
                f"{sheet.origin}: some variables of chain {chain} end early, which leaves out "
                f"{counted(len(full) - length, 'iteration')}."
            )
        matrices.append(values[:length])
    return matrices


def _distinct(keys: Ints) -> Ints:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def _distinct_in_turn(blocks: Iterable[Ints]) -> Ints:
    """Repeats are dropped often enough to keep the keys few."""
    merged, pending = np.empty(0, np.int64), []
    for keys in blocks:
        pending.append(_distinct(keys))
        if sum(map(len, pending)) > len(merged):
            merged, pending = _distinct(np.concatenate([merged, *pending])), []
    return _distinct(np.concatenate([merged, *pending]))


def _refuse_repeats(sheet: Sheet, block: Entries, places: Ints, seen: Bools) -> None:
    repeated = seen[places]
    if repeated.any() or len(_distinct(places)) < len(places):
        later = np.ones(len(places), bool)
        later[np.unique(places, return_index=True)[1]] = False
        cause = "repeats a chain, an iteration and a variable; a column of indices is missing"
        raise RepeatError(str(sheet.error(cause, block.row(int((repeated | later).argmax())))))
