"""A text file's rows, parsed piece by piece on all cores."""

import os
import re
from bisect import bisect_right
from collections import deque
from collections.abc import Collection, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TYPE_CHECKING

import numpy as np

from mcdiag.readers.files import File
from mcdiag.readers.limits import MOST_REMARKS
from mcdiag.readers.request import Request, excerpt
from mcdiag.readers.sheet import Block, Sheet
from mcdiag.readers.text import cells
from mcdiag.readers.text.last_row import Ending, ending

if TYPE_CHECKING:
    from mcdiag.readers.text.parsing import Parser, Piece

PIECE_CHARACTERS = 2**19
THREADS = min(os.cpu_count() or 1, 8)
# Amounts as a spreadsheet shows them are damaged numbers, not text to leave out.
FORMATTED = re.compile(r"[-+−(]?[$€£]? ?\d+([.,'’\xa0\u202f]\d+| \d{3})* ?[%€)]?-?")


class TextSheet(Sheet):
    """`keep` says which last rows to keep when they have no line end."""

    def __init__(
        self,
        file: File,
        request: Request,
        keep: Collection[Ending] = (Ending.WHOLE,),
        blank_is_missing: bool = False,
    ) -> None:
        self.file, self.head, self.origin = file, file.head, str(file)
        self.request, self.keep, self.blank_is_missing = request, keep, blank_is_missing
        self.names = self.head.names or [""] * self.head.width
        self.remarks: list[tuple[int, str]] = []
        if self.head.has_rival:
            request.tell(
                f"{file}: line {self.head.start} is read as the header, not the one above."
            )
        for name in self.names:
            if "\ufffd" in name:
                raise self.error(f"the name {excerpt(name)} is not UTF-8; save the file as UTF-8")

    def sample(self, column: int) -> list[str]:
        return self.head.column(column)

    def is_text(self, column: int) -> bool:
        rows = self.head.rows
        if not rows or all(cells.NUMBER.fullmatch(rows[row][column]) for row in (0, -1)):
            return False
        if not self.blank_is_missing and not any(self.sample(column)):
            return True
        given = [cell for cell in self.sample(column) if not cells.is_missing(cell)]
        words = [c for c in given if not cells.is_number(c) and not FORMATTED.fullmatch(c)]
        return 2 * len(words) > len(given)

    def place(self, row: int) -> str:
        skipped = bisect_right(self.remarks, row, key=lambda remark: remark[0])
        return f"line {self.head.start + row + skipped + 1}"

    def blocks(self, numeric: Sequence[int], textual: Sequence[int] = ()) -> Iterator[Block]:
        from mcdiag.readers.text.parsing import DamageError, Parser

        parser = Parser(self.head, np.array(numeric, int), list(textual), self.blank_is_missing)
        self.remarks, lines, rows = [], self.head.start, 0
        try:
            for piece in self._parsed(parser):
                for before, (line, remark) in enumerate(piece.remarks.items()):
                    self.remarks.append((rows + line - before, remark))
                lines, rows = lines + piece.lines, rows + len(piece.block.numbers)
                if len(self.remarks) > rows + MOST_REMARKS:
                    raise self.error(f"has over {MOST_REMARKS:,} more blank lines than rows")
                yield piece.block
        except DamageError as damage:
            raise self.file.error(damage.cause, lines + damage.line + 1) from None

    def _parsed(self, parser: "Parser") -> Iterator["Piece"]:
        """In order, with only a few pieces in hand at a time."""
        with self.file.text() as text, ThreadPoolExecutor(THREADS) as pool:
            waiting: deque[Future[Piece]] = deque()
            for _ in range(self.head.start):
                text.read()
            previous, piece, position = "", text.read(PIECE_CHARACTERS), 0
            # Stop at a line with no end: a running job may add the rest of it at any moment.
            while piece.endswith("\n") and (following := text.read(PIECE_CHARACTERS)):
                waiting.append(pool.submit(parser, piece))
                previous, piece = piece, following
                self.request.advance(text.raw.tell() - position)
                position = text.raw.tell()
                if len(waiting) > THREADS + 1:
                    yield waiting.popleft().result()
            self.request.advance(self.file.size - position)
            while waiting:
                yield waiting.popleft().result()
        yield parser(self._whole_rows(piece, previous))  # so a small file starts no thread

    def _whole_rows(self, piece: str, previous: str) -> str:
        """The last piece, without a row that is half written."""
        *above, last = (previous + piece).rstrip("\n").rsplit("\n", 101)
        if not cells.is_remark(last) and self._is_cut(last, piece.endswith("\n"), above[-100:]):
            self.request.tell(f"{self.origin}: the last row looks half written and is left out.")
            piece = piece.rstrip("\n").rpartition("\n")[0]
        return piece if piece.endswith("\n") else piece + "\n"

    def _is_cut(self, last: str, ended: bool, above: list[str]) -> bool:
        separator, width = self.head.separator, self.head.width
        row = cells.split(last, separator)
        if len(row) < width:
            return True
        closed = last.endswith((" ", "\t", '"')) and last.count('"') % 2 == 0
        if ended or len(row) > width or (closed and row[-1]):
            return False
        rows = [cells.split(line, separator) for line in above if not cells.is_remark(line)]
        found = ending(row[width - 1], [row[width - 1] for row in rows if len(row) >= width])
        if found is Ending.LIKELY and found in self.keep:
            self.request.tell(
                f"{self.origin}: the last row has no line end. It is kept, though its last "
                "number may lack a digit."
            )
        return found not in self.keep
