"""A piece of text into numbers. Arrow splits and parses it, exactly and outside the GIL.

All the cells of a piece form one Arrow array, so the cost does not depend on the table's shape.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from mcdiag.readers.request import excerpt
from mcdiag.readers.sheet import Block, Words
from mcdiag.readers.text.cells import FILLER, PADDING, POINTED, SPELLINGS, is_remark, split_names
from mcdiag.readers.text.head import Head
from mcdiag.text import counted
from mcdiag.trace import Floats, Ints

QUOTED_SEPARATOR = "\x1f"


@dataclass
class DamageError(Exception):
    line: int  # from 0, within the piece
    cause: str


@dataclass(frozen=True)
class Piece:
    block: Block
    lines: int
    remarks: dict[int, str]  # blank lines and comments, by line


@dataclass(frozen=True)
class Parser:
    head: Head
    numeric: Ints
    textual: list[int]
    blank_is_missing: bool

    def __call__(self, text: str) -> Piece:
        whole = pa.array([text], pa.large_string())
        lines = pc.split_pattern(whole, "\n").flatten()[:-1]
        remarks = _remarks(lines)
        if self.head.width == 1:  # pandas writes a lone missing value as two quotes
            remarks = {at: line for at, line in remarks.items() if lines[at].as_py() != '""'}
        places = np.delete(np.arange(len(lines)), list(remarks))
        rows = lines.take(places) if remarks else lines
        try:
            cells, starts = self._cells(rows, quoted='"' in text)
            words = [self._words(cells.take(starts + column)) for column in self.textual]
            block = Block(self._numbers(cells, starts), words)
        except DamageError as damage:
            if split_names(rows[damage.line].as_py(), self.head.separator) == self.head.names:
                damage.cause = "the header appears again; keep each chain in a file of its own"
            raise DamageError(int(places[damage.line]), damage.cause) from None
        return Piece(block, len(lines), remarks)

    def _cells(self, rows: Any, quoted: bool) -> tuple[Any, Ints]:
        """Every cell, and where each row starts among them."""
        separator, width = self.head.separator, self.head.width
        if quoted and len(rows):
            rows = _hide_quoted(rows, separator or " ")
        if separator:
            fields = pc.split_pattern(rows, separator)
        else:
            fields = pc.ascii_split_whitespace(pc.ascii_trim_whitespace(rows))
        cells, offsets = fields.flatten(), fields.offsets.to_numpy().astype(np.int64)
        starts, counts = offsets[:-1], np.diff(offsets)
        wrong = counts < width
        if (counts > width).any():  # trailing separators are fine
            owner = np.repeat(np.arange(len(starts)), counts)
            extra = np.flatnonzero(np.arange(len(cells)) - starts[owner] >= width)
            filled = pc.binary_length(pc.utf8_trim(cells.take(extra), PADDING)).to_numpy() > 0
            wrong[owner[extra[filled]]] = True
        if wrong.any():
            row = int(wrong.argmax())
            raise DamageError(row, f"has {counted(int(counts[row]), 'field')}, not {width:,}")
        return cells, starts

    def _words(self, cells: Any) -> Words:
        coded = cells.dictionary_encode()
        separator = self.head.separator or " "
        labels = [
            label.strip(PADDING).replace(QUOTED_SEPARATOR, separator).replace('""', '"')
            for label in coded.dictionary.to_pylist()
        ]
        return Words(coded.indices.to_numpy(), labels)

    def _numbers(self, cells: Any, starts: Ints) -> Floats:
        shape = len(starts), len(self.numeric)
        if len(cells) != shape[0] * shape[1] or (self.numeric != np.arange(shape[1])).any():
            cells = cells.take((starts[:, None] + self.numeric).ravel())
        # Failing is slow, so the first cells show whether the plain spelling is worth a try.
        plain = not self.head.decimal_comma and _floats(cells[:256]) is not None
        values = _floats(cells) if plain else None
        if values is None:
            values = _floats(respelled := self._respelled(cells))
        if values is None:
            bad = _first_bad(respelled)
            row, column = divmod(bad, shape[1])
            raise DamageError(row, self._complaint(cells[bad].as_py(), self.numeric[column]))
        return values.reshape(shape)

    def _respelled(self, cells: Any) -> Any:
        """The cells as Arrow spells numbers."""
        cells = pc.ascii_lower(pc.utf8_trim(cells, PADDING))
        spellings = SPELLINGS | ({"": "nan"} if self.blank_is_missing else {})
        known = pc.index_in(cells, pa.array(list(spellings), cells.type))
        cells = pc.coalesce(pa.array(list(spellings.values()), cells.type).take(known), cells)
        cells = pc.replace_substring(cells, "−", "-") if b"\xe2" in _bytes(cells) else cells
        swaps = b"d", b"e"  # Fortran's exponent
        if self.head.decimal_comma:
            swaps = b"d," + QUOTED_SEPARATOR.encode(), b"e.."
            if b"." in _bytes(cells):
                ambiguous = pc.match_substring_regex(cells, f"^{POINTED.pattern}$")
                cells = pc.if_else(ambiguous, "?", cells)
        return _with_bytes(cells, _bytes(cells).translate(bytes.maketrans(*swaps)))

    def _complaint(self, cell: str, column: int) -> str:
        name = self.head.names[column] if self.head.names else ""
        cell = cell.strip(PADDING).replace(QUOTED_SEPARATOR, self.head.separator or " ")
        cause = f"{excerpt(cell)} in column {excerpt(name) if name else column + 1} is not a number"
        if "," in cell or (self.head.decimal_comma and "." in cell):
            cause += "; use one decimal mark throughout, and no thousands separator"
        return cause


def _remarks(lines: Any) -> dict[int, str]:
    starts = pc.ascii_ltrim(lines, FILLER)
    likely = pc.or_(pc.starts_with(starts, "#"), pc.equal(pc.binary_length(starts), 0))
    places = pc.indices_nonzero(likely)
    found = zip(places.to_pylist(), starts.take(places).to_pylist(), strict=True)
    return {place: line for place, line in found if is_remark(line)}


def _bytes(strings: Any) -> bytes:
    return bytes(strings.buffers()[2] or b"")


def _with_bytes(strings: Any, data: Any) -> Any:
    """The same array over other characters of the same lengths."""
    buffers = [*strings.buffers()[:2], pa.py_buffer(data)]
    return pa.Array.from_buffers(strings.type, len(strings), buffers, offset=strings.offset)


def _hide_quoted(rows: Any, separator: str) -> Any:
    data = np.frombuffer(_bytes(rows), np.uint8).copy()
    stretches = np.diff(np.flatnonzero(data == ord('"')), prepend=0, append=len(data))
    inside = np.repeat(np.arange(len(stretches)) & 1 == 1, stretches)
    data[inside & (data == ord(separator))] = ord(QUOTED_SEPARATOR)
    return _with_bytes(rows, data)


def _floats(cells: Any) -> Floats | None:
    try:
        return np.asarray(
            cells.cast(pa.float64())
        ).copy()  # out of Arrow's pool, which keeps memory
    except pa.ArrowInvalid:
        return None


def _first_bad(cells: Any) -> int:
    low, high = 0, len(cells)
    while high - low > 1:
        middle = (low + high) // 2
        low, high = (low, middle) if _floats(cells[low:middle]) is None else (middle, high)
    return low
