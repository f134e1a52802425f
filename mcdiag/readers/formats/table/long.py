"""Tables with a row for each value, as ggmcmc and tidybayes make them."""

import numpy as np
import pandas as pd

from mcdiag.readers.chains import Chain, Columns, agree, whole_numbers
from mcdiag.readers.formats.table.pivot import Entries, RepeatError, pivot
from mcdiag.readers.formats.table.roles import SUMMARY_TABLE, Roles, might_be_stat, named_columns
from mcdiag.readers.labels import natural
from mcdiag.readers.request import Request
from mcdiag.readers.selection import might_choose
from mcdiag.readers.sheet import Block
from mcdiag.readers.text import cells
from mcdiag.text import listed
from mcdiag.trace import Floats, Ints

NO_INDEX = ("", "NA", "<NA>", "NaN", "nan")  # `none` may well be a level of a factor
# A number for each pair of scalar and chain, by its name, its indices and its chain.
Series = dict[tuple[str, ...], int]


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
    indices: list[int] = []
    try:
        found = _matrices(table, indices, request)
    except RepeatError:  # tidybayes keeps an element's indices in columns of their own
        if not (indices := [at for at in table.others if could_index(table, at)]):
            raise
        found = _matrices(table, indices, request)
    if unused := [table.sheet.names[at] for at in table.others if at not in indices]:
        request.tell(f"Further columns of the long table are left out: {listed(unused)}.")
    return found


def could_index(table: Roles, column: int) -> bool:
    given = [cell for cell in table.sheet.sample(column) if not cells.is_missing(cell)]
    return table.sheet.is_text(column) or not given or bool(cells.integers(given))


def _matrices(table: Roles, indices: list[int], request: Request) -> tuple[list[Floats], Columns]:
    """A (draw, scalar) matrix for each chain."""
    sheet = table.sheet
    blocks, series, wanted = _collect(table, indices, request)
    if not series:
        raise sheet.error("has no draws")
    labels = [element_label(key[0], key[1 : 1 + len(indices)]) for key in series]
    owners = ["0" if table.chain is None else key[-1] for key in series]
    kept = dict.fromkeys(label for label, keep in zip(labels, wanted, strict=True) if keep)
    places = {label: place for place, label in enumerate(kept | dict.fromkeys(labels))}
    columns = named_columns(sheet.origin, dict(enumerate(places)))
    agree([columns], request)  # refuses unknown names, for which no row was kept
    chains = {owner: place for place, owner in enumerate(sorted(set(owners), key=natural))}
    layout = np.array([(chains[o], places[n]) for o, n in zip(owners, labels, strict=True)])
    matrices = pivot(sheet, blocks, layout, list(chains), list(kept), request)
    if table.iteration is None and max(map(len, matrices)) == 1:
        raise sheet.error(SUMMARY_TABLE)
    return matrices, columns


def element_label(name: str, indices: tuple[str, ...]) -> str:
    given = [index.removesuffix(".0") for index in indices if index not in NO_INDEX]
    return f"{name}[{','.join(given)}]" if given else name


def _collect(
    table: Roles, indices: list[int], request: Request
) -> tuple[list[Entries], Series, list[bool]]:
    """The rows that may be wanted, every series, and which series may be wanted."""
    assert table.long is not None
    (name, value), sheet = table.long, table.sheet
    textual = [name, *indices, *([] if table.chain is None else [table.chain])]
    numeric = [value, *([] if table.iteration is None else [table.iteration])]
    is_chosen = might_choose(request.var_names)
    blocks, series, wanted = [], Series(), list[bool]()
    first, counts = 0, np.zeros(0)
    for block in sheet.blocks(numeric, textual):
        codes, keys = _combinations(block)
        for code, key in enumerate(keys):
            if key in series:
                continue
            unowned = table.chain is not None and cells.is_missing(key[-1])
            if unowned or not key[0] or "\ufffd" in key[0]:
                row = first + int((codes == code).argmax())
                raise sheet.error("the name or the chain is missing, or is not UTF-8", row)
            series[key] = len(series)
            wanted.append(is_chosen(key[0]) or might_be_stat(key[0]))
        numbers = np.array([series[key] for key in keys], np.min_scalar_type(len(series)))
        if table.iteration is None:  # each series' rows are then in order
            counts = np.pad(counts, (0, len(series) - len(counts)))
            steps = counts[numbers[codes]] + _earlier_alike(codes)
            np.add.at(counts, numbers, np.bincount(codes))
        else:
            steps = block.numbers[:, 1]
        steps = whole_numbers(sheet, steps, first, "iteration")
        keep = np.array([wanted[number] for number in numbers], bool)[codes]
        values = block.numbers[:, 0][keep]
        blocks.append(Entries(numbers[codes[keep]], steps[keep], values, first, np.packbits(keep)))
        first += len(codes)
    return blocks, series, wanted


def _earlier_alike(codes: Ints) -> Ints:
    """How many earlier rows have each row's code."""
    order = np.argsort(codes, kind="stable")
    earlier = np.empty_like(order)
    earlier[order] = np.arange(len(codes)) - np.searchsorted(codes[order], codes[order])
    return earlier


def _combinations(block: Block) -> tuple[Ints, list[tuple[str, ...]]]:
    """Number the rows' combinations of words in the order in which they first appear."""
    codes = np.zeros(len(block.numbers), np.int64)
    keys: list[tuple[str, ...]] = [()]
    for column in block.words:
        size = max(1, len(column.labels))
        codes, pairs = pd.factorize(codes * size + column.codes)
        keys = [(*keys[pair // size], column.labels[pair % size]) for pair in pairs.tolist()]
    return codes, keys
