"""Tables with a column for each variable and a row for each element of each draw.

tidybayes's `spread_draws` and xarray's `to_dataframe` make them, with the indices in columns.
"""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcdiag.readers.formats.table.long import could_index, element_label
from mcdiag.readers.formats.table.roles import Roles
from mcdiag.readers.frames import FrameSheet
from mcdiag.readers.request import Request
from mcdiag.text import listed
from mcdiag.trace import Floats, Ints


def widened(table: Roles, request: Request) -> Roles:
    """The table with one row for each draw, if it is of this kind."""
    sheet, names = table.sheet, table.sheet.names
    if table.long or table.iteration is None or table.warmup is not None:
        return table
    keys = [at for at in (table.chain, table.iteration) if at is not None]
    if any(map(sheet.is_text, keys)) or not (candidates := _possible_indices(table, keys)):
        return table
    if (rows := _rows_by_draw(draws := sheet.numbers(keys))) is None:
        return table
    words = _words(table, candidates)
    indices = {
        at: column[rows[0]]
        for at, column in words.items()
        if (column[rows] == column[rows[0]]).all() and len(set(column[rows[0]])) > 1
    }
    if len(set(zip(*indices.values(), strict=True))) < rows.shape[1]:
        return table

    request.tell(f"Read as the indices of elements: {listed(names[at] for at in indices)}.")
    rest = [at for at in table.others if at not in indices]
    variables = [at for at in rest if not sheet.is_text(at)]
    if text := [names[at] for at in rest if at not in variables]:
        request.tell(f"Columns of text are left out: {listed(text)}.")
    columns = {names[at]: key[rows[:, 0]] for at, key in zip(keys, draws.T, strict=True)}
    for at, values in zip(variables, sheet.numbers(variables).T, strict=True):
        columns |= _elements(names[at], values[rows], list(indices.values()))
    return Roles.of(FrameSheet(pd.DataFrame(columns), sheet.origin))


def _possible_indices(table: Roles, keys: list[int]) -> list[int]:
    """Judged by the first rows, so that an ordinary table is read only once."""
    names = table.sheet.names
    if ".draw" not in names and names[:2] != ["chain", "draw"]:
        return []
    draws = list(zip(*map(table.sheet.sample, keys), strict=True))
    if len(set(draws[:2])) == 1 or (".draw" in names and len(set(draws)) < len(draws)):
        return [at for at in table.others if could_index(table, at)]
    # tidybayes may list all the draws of one element first.
    steady = [
        at for at in table.others if ".draw" in names and len(set(table.sheet.sample(at))) == 1
    ]
    return [at for at in steady if could_index(table, at) and not names[at].endswith("__")]


def _rows_by_draw(keys: Floats) -> Ints | None:
    """(draw, element), if every draw has the same number of rows, and several."""
    _, draws, counts = np.unique(keys, axis=0, return_inverse=True, return_counts=True)
    if not len(counts) or not 1 < counts.min() == counts.max():
        return None
    return np.argsort(draws.ravel(), kind="stable").reshape(len(counts), -1)


def _words(table: Roles, columns: list[int]) -> dict[int, NDArray[Any]]:
    blocks = [block.words for block in table.sheet.blocks([], columns)]
    return {
        at: np.concatenate([np.array(part.labels, object)[part.codes] for part in parts])
        for at, parts in zip(columns, zip(*blocks, strict=True), strict=True)
    }


def _elements(name: str, values: Floats, indices: list[NDArray[Any]]) -> dict[str, Floats]:
    """A variable is repeated along the indices that are not its own."""

    def labels(used: list[NDArray[Any]]) -> list[str]:
        return [element_label(name, tuple(i[row] for i in used)) for row in range(values.shape[1])]

    for index in indices:
        fewer = [other for other in indices if other is not index]
        _, firsts, alike = np.unique(labels(fewer), return_index=True, return_inverse=True)
        if np.array_equal(values, values[:, firsts[alike]], equal_nan=True):
            indices = fewer
    return dict(zip(labels(indices), values.T, strict=True))
