"""What the first lines say: the separator, the decimal mark, the header and a sample of rows."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from statistics import mode

from mcdiag.readers.text import cells

SEPARATORS = ("\t", ";", ",", "|", None)
SAMPLE_LINES = 120
SAMPLE_CHARACTERS = 100_000
FEWEST_LINES = 4
SAMPLE_COLUMNS = 50


@dataclass(frozen=True)
class Head:
    separator: str | None
    names: list[str] | None = None
    rows: list[list[str]] = field(default_factory=list)  # a sample, of full rows only
    start: int = 0  # how many lines precede the rows
    preamble: list[str] = field(default_factory=list)  # comments and titles
    is_headerless: bool = False  # though a comment may give names
    has_rival: bool = False  # the line above the header would do as well

    @property
    def width(self) -> int:
        return len(self.names or self.rows[0])

    def column(self, index: int) -> list[str]:
        return [row[index] for row in self.rows]

    @cached_property
    def decimal_comma(self) -> bool:
        numbers = [c for row in self.rows for c in row if "," in c and cells.is_number(c)]
        if self.separator == ",":  # where "1,234" is more likely a thousand
            numbers = [c for c in numbers if not re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", c)]
        return bool(numbers) and not any(
            cells.POINTED.fullmatch(cell) for row in self.rows for cell in row
        )


def read_head(text: Iterable[str]) -> Head:
    lines: list[str] = []
    content: dict[int, str] = {}
    size = 0
    for number, ended in enumerate(text):
        lines.append(line := ended.removesuffix("\n"))
        if not cells.is_remark(line) and (line != ended or _is_needed(line, content)):
            content[number] = line
            size += len(line)
        if len(content) >= (SAMPLE_LINES if size < SAMPLE_CHARACTERS else FEWEST_LINES):
            break
    if not content:
        return Head(None, [], [], len(lines), _preamble(lines))
    head = max((_split_at(separator, content) for separator in _candidates(content)), key=_merit)
    head = replace(head, preamble=_preamble(lines[: head.start]))
    return head if head.names else _named_by_comment(head)


def _is_needed(last: str, content: dict[int, str]) -> bool:
    """A last line with no end may be half written, so it counts only as the one full row."""
    return len(content) < 2 and all(
        last.count(separator) >= line.count(separator)
        for line in content.values()
        if "[" not in line and '"' not in line
        for separator in ",\t"
    )


def _preamble(lines: list[str]) -> list[str]:
    return [stripped for line in lines if (stripped := line.strip(cells.FILLER))]


def _candidates(content: dict[int, str]) -> list[str | None]:
    """The separators that occur, and one that does not, in case there is a single column."""
    text = "".join(content.values())
    absent = [s for s in SEPARATORS if not any(character in text for character in s or " \t")]
    return [separator for separator in SEPARATORS if separator not in absent[1:]]


def _merit(head: Head) -> tuple[bool, bool, int]:
    numbers = sum(cells.is_number(cell) for row in head.rows[-9:] for cell in row[:SAMPLE_COLUMNS])
    return bool(head.rows), bool(head.names), numbers if head.rows else len(head.names or ())


def _split_at(separator: str | None, content: dict[int, str]) -> Head:
    """The table that this separator would make of the lines."""
    rows = {number: cells.split(line, separator) for number, line in content.items()}
    body = [row for row in rows.values() if any(map(cells.is_number, row[:SAMPLE_COLUMNS]))]
    if not body:
        last = max(content)
        return Head(separator, cells.split_names(content[last], separator), [], last + 1)
    body.reverse()  # so that a tie is settled far from the titles
    most = mode(len(row) for row in body)
    body = [row for row in body if len(row) == most]
    least = mode(len(cells.without_trailing_blanks(row)) for row in body)
    numeric = [
        index
        for index in range(min(least, SAMPLE_COLUMNS))
        if 2 * sum(cells.is_number(row[index]) for row in body[:9]) >= len(body[:9])
    ]

    start, names, most_words, has_rival = min(content), None, 1, False
    for number, line in content.items():
        candidate = cells.split_names(line, separator)
        could_lack_one = len(candidate) == least - 1 and (separator != "," or '"' in line)
        if could_lack_one and _are_row_names([row[0] for row in body[::-1]], '"' in line):
            candidate = ["", *candidate]
        elif len(candidate) == least - 1 and len(rows[number]) == least:
            candidate = [*candidate, ""]
        if not least <= len(candidate) <= most:
            continue
        found = [candidate[index] for index in numeric if candidate[index]]
        words = len({name for name in found if not cells.is_number(name)})
        if not words:
            if names is None and _are_column_numbers(candidate, body[0], separator):
                start, names = number + 1, candidate
            break
        is_damaged_row = cells.is_number(candidate[0]) or any(map(_is_fraction, found))
        if words >= most_words and not is_damaged_row:
            has_rival = names is not None and words == most_words and start == number
            start, names, most_words = number + 1, candidate, words

    width = len(names) if names else least
    sample = [
        row[:width]
        for number, row in rows.items()
        if number >= start and len(row) >= width and not any(row[width:])
    ]
    return Head(separator, names, sample, start, is_headerless=names is None, has_rival=has_rival)


def _is_fraction(cell: str) -> bool:
    return "." in cell and cells.is_number(cell)


def _are_row_names(column: list[str], quoted: bool) -> bool:
    """R's write.table numbers the rows, and leaves that column out of the header."""
    numbers = cells.integers(column)
    if numbers is None:
        return not any(map(cells.is_number, column))
    if quoted and cells.is_counter(numbers):  # thinned rows keep their numbers
        return True
    return numbers[0] > 0 and numbers == list(range(numbers[0], numbers[0] + len(numbers)))


def _are_column_numbers(names: list[str], row: list[str], separator: str | None) -> bool:
    """pandas heads unnamed columns with 0, 1, 2, ..."""
    given = names if names[0] else names[1:]
    counts = given == [str(number) for number in range(len(given))]
    return counts and len(names) > (1 if separator else 2) and not cells.integers(row)


def _named_by_comment(head: Head) -> Head:
    """Cobaya and NumPy write the header as a comment."""
    for comment in head.preamble[-1:] + head.preamble[:1] if head.rows else ():
        names = cells.split_names(comment.lstrip("#"), head.separator)
        plain = not any(cells.is_number(name) or name.endswith(("=", ":")) for name in names)
        if len(names) == head.width and plain:
            return replace(head, names=[name.removesuffix(",") for name in names])
    return head
