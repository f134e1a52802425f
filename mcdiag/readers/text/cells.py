"""How a line splits into cells, and which cells are numbers."""

import csv
import re

import numpy as np

MISSING = ["na", "n/a", "<na>", "null", "none", "missing", "#n/a", "#num!", "#div/0!", "#value!"]
SPELLINGS = {
    **dict.fromkeys([*MISSING, "1.#qnan", "-1.#qnan", "1.#ind", "-1.#ind"], "nan"),
    **dict.fromkeys(["∞", "+∞", "1.#inf"], "inf"),
    **dict.fromkeys(["-∞", "-1.#inf"], "-inf"),
    "true": "1",
    "false": "0",
}
NUMBER = re.compile(
    r"[-+−]?(?:(?:\d+(?:[.,]\d*)?|[.,]\d+)(?:[ed][-+−]?\d+)?|inf(?:inity)?|nan(?:\(\w*\))?)",
    re.IGNORECASE | re.ASCII,
)
POINTED = re.compile(r"-?\d*\.[\d.]*")  # beside decimal commas, the point may group thousands
PADDING = ' \t\xa0"'
FILLER = ' \t,;"'  # all that a spreadsheet leaves of an empty row


def is_number(cell: str) -> bool:
    return bool(NUMBER.fullmatch(cell)) or cell.lower() in SPELLINGS


def is_missing(cell: str) -> bool:
    return cell.lower() in ("", "nan", *MISSING)


def integers(cells: list[str]) -> list[int] | None:
    """The cells' values, if there are some and all are whole numbers."""
    try:
        values = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return None
    return [int(v) for v in values] if values and all(v.is_integer() for v in values) else None


def is_counter(values: list[int] | None) -> bool:
    """Whether they rise by equal steps."""
    steps = set(np.diff(np.array(values or [], dtype=float)))
    return len(steps) == 1 and steps.pop() > 0


def is_remark(line: str) -> bool:
    """Whether a line is blank or a comment."""
    start = line.lstrip(FILLER)[:7].lower()
    return not start or (start[0] == "#" and not start.startswith(tuple(MISSING)))


def split(line: str, separator: str | None) -> list[str]:
    """A line's cells. No separator means any run of white space."""
    if '"' not in line:
        if separator is None and ", " in line:  # NIMBLE and Turing write `b[1, 2]`
            line = re.sub(r", (?=[\w, ]{1,99}\])", ",", line)
        cells = line.split(separator)
        if line.isascii() and " " not in line and (separator == "\t" or "\t" not in line):
            return cells  # nothing to strip, which counts with 100,000 columns
    else:
        line = line if separator else line.strip().replace("\t", " ")
        try:
            cells = next(csv.reader([line], delimiter=separator or " ", skipinitialspace=True))
        except csv.Error:
            cells = [line]
    return [cell.strip() for cell in cells]


def without_trailing_blanks(cells: list[str]) -> list[str]:
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]


def split_names(line: str, separator: str | None) -> list[str]:
    """A header's names. Hand-made headers leave the comma of `b[1,2]` unquoted."""
    if separator == "," and "[" in line and '"' not in line:
        names = [name.strip() for name in re.split(r",(?![\w, ]{0,99}\])", line)]
    else:
        names = split(line, separator)
    return without_trailing_blanks(names)
