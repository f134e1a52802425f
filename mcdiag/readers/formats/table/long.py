"""Tables with a row for each value, as ggmcmc and tidybayes make them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcdiag.errors import InputError
from mcdiag.readers.chains import Chain, Columns, agree, whole_numbers
from mcdiag.readers.formats.table.roles import Roles, named_columns
from mcdiag.readers.labels import natural
from mcdiag.readers.limits import check_growth
from mcdiag.readers.request import Request, excerpt
from mcdiag.readers.sheet import Block
from mcdiag.readers.text import cells
from mcdiag.text import counted, listed
from mcdiag.trace import Floats, Ints


class RepeatError(InputError):
    """Two rows hold the same draw of the same scalar."""


@dataclass
class Rows:
    """A block of rows, in as few bytes as will do."""

    series: NDArray[Any]  # a number for each pair of chain and scalar
    steps: NDArray[Any]
    values: Floats


def read(tables: list[Roles], request: Request) -> tuple[list[Chain], Columns]:
    found = [_read_one(table, request) for table in tables]
    columns = agree([source for _, source in found], request)
    chains = []
    for matrices, source in found:
        places = source.places(columns)
        whole = places == list(range(matrices[0].shape[1]))
        chains += [Chain(matrix if whole else matrix[:, places]) for matrix in matrices]
    return chains, columns


def _read_one(table: Roles, request: Request) -> tuple[list[Floats], Columns]:
    sheet, indices = table.sheet, []
    try:
        matrices, names = _pivot(table, [], request)
    except RepeatError:  # tidybayes keeps an element's indices in columns of their own
        if not (indices := [at for at in table.others if _could_index(table, at)]):
            raise
        matrices, names = _pivot(table, indices, request)
    if unused := [sheet.names[at] for at in table.others if at not in indices]:
        request.tell(f"Further columns of the long table are left out: {listed(unused)}.")
    return matrices, named_columns(sheet.origin, dict(enumerate(names)))


def _could_index(table: Roles, column: int) -> bool:
    given = [cell for cell in table.sheet.sample(column) if not cells.is_missing(cell)]
    return table.sheet.is_text(column) or not given or bool(cells.integers(given))


def _series(block: Block, known: dict[tuple[str, ...], int]) -> Ints:
    """Number the combinations of words in the order in which they first appear."""
    codes = np.zeros(len(block.numbers), np.int64)
    keys: list[tuple[str, ...]] = [()]
    for column in block.words:
        size = max(1, len(column.labels))
        codes, pairs = pd.factorize(codes * size + column.codes)
        keys = [(*keys[pair // size], column.labels[pair % size]) for pair in pairs.tolist()]
    return np.array([known.setdefault(key, len(known)) for key in keys], np.int64)[codes]


def _collect(table: Roles, textual: list[int], known: dict[tuple[str, ...], int]) -> Iterator[Rows]:
    assert table.long is not None
    sheet, rows = table.sheet, 0
    counts = np.zeros(0, np.int64)
    numeric = [table.long[1], *([] if table.iteration is None else [table.iteration])]
    for block in sheet.blocks(numeric, textual):
        series = _series(block, known)
        if table.iteration is None:  # each scalar's rows are then in order
            counts = np.pad(counts, (0, len(known) - len(counts)))
            steps = counts[series] + pd.Series(series).groupby(series).cumcount().to_numpy()
            counts += np.bincount(series, minlength=len(known))
        else:
            steps = block.numbers[:, 1]
        yield Rows(
            series.astype(np.min_scalar_type(len(known))),
            whole_numbers(sheet, steps, rows, "iteration"),
            block.numbers[:, 0].copy(),
        )
        rows += len(series)


def _label(name: str, indices: list[str]) -> str:
    given = [index.removesuffix(".0") for index in indices if not cells.is_missing(index)]
    return f"{name}[{','.join(given)}]" if given else name


def _pivot(table: Roles, indices: list[int], request: Request) -> tuple[list[Floats], list[str]]:
    """A (draw, scalar) matrix for each chain, and the scalars' names."""
    assert table.long is not None
    sheet, known = table.sheet, dict[tuple[str, ...], int]()
    textual = [table.long[0], *indices, *([] if table.chain is None else [table.chain])]
    blocks = list(_collect(table, textual, known))
    if not (rows := sum(len(block.values) for block in blocks)):
        raise sheet.error("has no draws")
    labels = [_label(key[0], list(key[1 : 1 + len(indices)])) for key in known]
    owners = ["0" if table.chain is None else key[-1] for key in known]
    for number, (label, owner) in enumerate(zip(labels, owners, strict=True)):
        if not label or cells.is_missing(owner) or "\ufffd" in label:
            row = np.concatenate([block.series == number for block in blocks]).argmax()
            raise sheet.error("the name or the chain is missing, or is not UTF-8", int(row))
    scalars = {label: place for place, label in enumerate(dict.fromkeys(labels))}
    chains = {owner: place for place, owner in enumerate(sorted(set(owners), key=natural))}
    scalar_of = np.array([scalars[label] for label in labels])
    chain_of = np.array([chains[owner] for owner in owners])

    # Chains may count their iterations apart, so each has its own rows of one matrix.
    low = min(int(block.steps.min(initial=0)) for block in blocks)
    span = max(int(block.steps.max(initial=0)) for block in blocks) - low + 1
    if span * len(chains) >= 2**63:
        raise sheet.error("its iteration numbers are too large")

    def draw_keys(block: Rows) -> Ints:
        return chain_of[block.series] * span + block.steps - low  # type: ignore[no-any-return]

    draws = _distinct(_distinct_in_turn(map(draw_keys, blocks)))
    check_growth(sheet.origin, "its gaps", 8 * rows, 8 * len(draws) * len(scalars))
    matrix = np.empty((len(draws), len(scalars)))
    seen = np.zeros(matrix.shape, bool)
    row = 0
    while blocks:
        block = blocks.pop(0)
        places = np.searchsorted(draws, draw_keys(block)) * len(scalars) + scalar_of[block.series]
        _refuse_repeats(table, places, seen.ravel(), row)
        matrix.ravel()[places], seen.ravel()[places] = block.values, True
        row += len(places)

    bounds = np.searchsorted(draws, np.arange(1, len(chains)) * span)
    matrices = []
    parts = (np.split(array, bounds) for array in (matrix, seen, draws % span + low))
    for chain, values, filled, steps in zip(chains, *parts, strict=True):
        full = filled.all(axis=1)
        length = int(full.sum())
        if not length or not full[:length].all():
            gap = int(full.argmin())
            name = excerpt(list(scalars)[filled[gap].argmin()])
            raise sheet.error(f"chain {chain} has no row for {name} at iteration {steps[gap]}")
        if length < len(full):
            request.tell(
                f"{sheet.origin}: chain {chain} ends in {counted(len(full) - length, 'iteration')} "
                "that some variables lack, which are left out."
            )
        matrices.append(values[:length])
    return matrices, list(scalars)


def _distinct(keys: Ints) -> Ints:
    keys = np.sort(keys)
    return keys[np.diff(keys, prepend=-1) > 0]


def _distinct_in_turn(blocks: Iterator[Ints]) -> Ints:
    """The keys of all blocks, with repeats dropped often enough to keep them few."""
    merged, pending = np.empty(0, np.int64), []
    for keys in blocks:
        pending.append(_distinct(keys))
        if sum(map(len, pending)) > len(merged):
            merged, pending = _distinct(np.concatenate([merged, *pending])), []
    return np.concatenate([merged, *pending])


def _refuse_repeats(table: Roles, places: Ints, seen: NDArray[np.bool_], first_row: int) -> None:
    repeated = seen[places]
    if repeated.any() or len(_distinct(places)) < len(places):
        later = np.ones(len(places), bool)
        later[np.unique(places, return_index=True)[1]] = False
        cause = "repeats a chain, an iteration and a variable; a column of indices is missing"
        raise RepeatError(
            *table.sheet.error(cause, first_row + int((repeated | later).argmax())).args
        )
