"""CODA, as JAGS and BUGS write it: an index, and a file of `iteration value` for each chain."""

import re
from functools import reduce
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcdiag.readers import paths
from mcdiag.readers.chains import Chain, Columns, agree, assemble, whole_numbers
from mcdiag.readers.files import File
from mcdiag.readers.request import Groups, Request, excerpt
from mcdiag.readers.text import cells
from mcdiag.readers.text.last_row import Ending
from mcdiag.readers.text.rows import TextSheet
from mcdiag.text import counted
from mcdiag.trace import Floats

NAME = "CODA"
INDEX_NAME = re.compile(r"(.*?)(?:[-_.]?index.*|\.ind)", re.IGNORECASE)
CHAIN_NAME = re.compile(r"(.*?)(?:[-_.]?(?:chain)?[-_.]?\d+\.\w+|\.out)", re.IGNORECASE)

Spans = dict[str, slice]  # the rows of each variable


def recognises(file: File) -> bool:
    if _is_index(file):
        return True
    return is_chain(file) and (
        bool(re.match(r"coda", file.name, re.IGNORECASE)) or any(map(_is_index, _indexes_by(file)))
    )


def read(files: list[File], request: Request) -> Groups:
    indexes = [file for file in files if _is_index(file)]
    outputs = [file for file in files if file not in indexes]
    outputs = outputs or [file for index in indexes for file in _chains_by(index)]
    own = [_index_of(file, indexes) for file in outputs]
    spans = {index: _spans(index) for index in dict.fromkeys(own)}
    sources = [Columns(str(index), dict.fromkeys(spans[index], 0)) for index in spans]
    columns = agree(sources, request)
    chains = [
        _chain(file, spans[index], list(columns.scalars), request)
        for file, index in zip(outputs, own, strict=True)
    ]
    return assemble(chains, columns, inference_library="CODA")


def _is_index(file: File) -> bool:
    head = file.head
    if head.names or not head.rows or head.width != 3 or cells.is_number(head.rows[0][0]):
        return False
    firsts, lasts = cells.integers(head.column(1)), cells.integers(head.column(2))
    return bool(firsts and lasts and all(map(int.__le__, firsts, lasts)))


def is_chain(file: File) -> bool:
    head = file.head
    if head.names or not head.rows or head.width != 2:
        return False
    return bool(cells.integers(head.column(0)[:2]))


def _stem(pattern: re.Pattern[str], file: File) -> str | None:
    match = pattern.fullmatch(file.name)
    return match[1].lower() if match else None


def _beside(file: File) -> list[File]:
    return [File(path) for path in paths.inside(file.path.parent) if path.is_file()]


def _indexes_by(chain: File) -> list[File]:
    """The files beside a chain that are named as indexes, its own first."""
    named = [file for file in _beside(chain) if _stem(INDEX_NAME, file) is not None]
    named = [file for file in named if Path(file.name).suffix.lower() in (".txt", ".ind", "")]
    return sorted(named, key=lambda index: not _belong(index, chain))


def _belong(index: File, chain: File) -> bool:
    stem = _stem(INDEX_NAME, index)
    return stem is not None and stem in (_stem(CHAIN_NAME, chain), Path(chain.name).stem.lower())


def _chains_by(index: File) -> list[File]:
    found = [f for f in _beside(index) if _belong(index, f) and not paths.SIDE_FILE.search(f.name)]
    if chains := [file for file in found if file.path != index.path and is_chain(file)]:
        return chains
    raise index.error("is a CODA index; pass the chains' files with it")


def _index_of(chain: File, given: list[File]) -> File:
    if len(given) == 1:
        return given[0]
    for index in given or _indexes_by(chain):
        near = index.path.parent == chain.path.parent
        if near and _belong(index, chain) and not paths.SIDE_FILE.search(index.name):
            return index
    raise chain.error("is a CODA chain, which has no names; pass its index file with it")


def _spans(index: File) -> Spans:
    spans: Spans = {}
    with index.text() as text:
        for line, content in enumerate(iter(text.read, ""), start=1):
            if cells.is_remark(content := content.rstrip("\n")):
                continue
            name, *bounds = cells.split(content, index.head.separator) or [""]
            numbers = cells.integers(cells.without_trailing_blanks(bounds)) or []
            if len(numbers) != 2 or not 0 < numbers[0] <= numbers[1]:
                raise index.error("expected a name, then its first and its last line", line)
            if name in spans or "\ufffd" in name:
                raise index.error(f"the name {excerpt(name)} is repeated, or not UTF-8", line)
            spans[name] = slice(numbers[0] - 1, numbers[1])
    return spans


def _chain(file: File, spans: Spans, names: list[str], request: Request) -> Chain:
    sheet = TextSheet(file, request, keep=(Ending.WHOLE, Ending.LIKELY))
    own, rows = _series(sheet, [spans[name] for name in names])
    promised = max(span.stop for span in spans.values())
    if rows > promised:
        request.tell(f"{file}: its index leaves out the last {counted(rows - promised, 'row')}.")
    for name, (steps, _) in zip(names, own, strict=True):
        if not len(steps):
            raise sheet.error(f"ends before the draws of {excerpt(name)}, which its index lists")
        if len(back := np.flatnonzero(np.diff(steps) <= 0)):
            cause = f"the iterations of {excerpt(name)} go back: the rows do not fit the index"
            raise sheet.error(cause, spans[name].start + int(back[0]) + 1)

    # Variables may be monitored over different ranges, or thinned differently.
    ranges = [steps for steps, _ in own]
    shared = reduce(lambda a, b: a if np.array_equal(a, b) else np.intersect1d(a, b), ranges)
    if not len(shared):
        raise sheet.error("its variables share no iteration; choose some with var_names")
    if rows < promised or len(shared) < max(map(len, ranges)):
        request.tell(
            f"{file}: its variables cover different iterations, or it is cut short. Only the "
            f"{counted(len(shared), 'iteration')} that all share are used."
        )
    draws = np.empty((len(names), len(shared)))
    for row, (steps, values) in zip(draws, own, strict=True):
        row[:] = values if len(steps) == len(shared) else values[np.searchsorted(steps, shared)]
    return Chain(draws.T)


def _series(sheet: TextSheet, spans: list[slice]) -> tuple[list[tuple[NDArray[Any], Floats]], int]:
    """The iterations and the values in each span, and the number of rows in the file."""
    starts, stops = np.array([(span.start, span.stop) for span in spans], float).T
    parts: list[list[tuple[NDArray[Any], Floats]]] = [[] for _ in spans]
    rows = 0
    for numbers, _ in sheet.blocks([0, 1]):
        steps = whole_numbers(sheet, numbers[:, 0], rows, "iteration")
        for at in np.flatnonzero((starts < rows + len(steps)) & (stops > rows)):
            inside = slice(max(spans[at].start - rows, 0), spans[at].stop - rows)
            parts[at].append((steps[inside].copy(), numbers[inside, 1].copy()))
        rows += len(steps)
    series = []
    for own in parts:
        steps_of, values_of = zip(*own or [(np.empty(0), np.empty(0))], strict=True)
        series.append((np.concatenate(steps_of), np.concatenate(values_of)))
        own.clear()
    return series, rows
