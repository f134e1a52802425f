"""Whether a last row with no line end is whole.

A killed job stops anywhere, even inside a number; an editor merely drops the final line end.
The digits of the last cell, beside those above it, tell the two apart.
"""

import re
from enum import Enum

import numpy as np

DIGITS = re.compile(r"[-+]?(\d*)[.,]?(\d*)((?:[ed][-+]?\d+)?)", re.IGNORECASE)


class Ending(Enum):
    WHOLE = "as long as any above it"
    LIKELY = "as long as many above it"
    CUT = "shorter than nearly all above it"


def ending(cell: str, above: list[str]) -> Ending:
    lengths = np.array([length for other in above if (length := _lengths(other))])
    if 2 * len(lengths) < len(above) and not _lengths(cell):  # a column of text
        is_start = any(other.startswith(cell) for other in above)
        return Ending.CUT if is_start and cell not in above else Ending.WHOLE
    if (own := _lengths(cell)) is None or not len(lengths):
        return Ending.WHOLE if cell in above else Ending.CUT
    fixed_decimals = lengths[:, 1].min() == lengths[:, 1].max() > 0
    telling = [1 if fixed_decimals else 0, 2]
    mine, theirs = np.array(own)[telling], lengths[:, telling]
    if (mine >= theirs.max(axis=0)).all():
        return Ending.WHOLE
    usual = np.quantile(theirs, 0.05, axis=0, method="lower")
    return Ending.LIKELY if (mine >= usual).all() else Ending.CUT


def _lengths(cell: str) -> tuple[int, int, int] | None:
    """The significant digits, the decimals and the characters of the exponent."""
    parts = DIGITS.fullmatch(cell)
    if not parts or not cell[-1:].isdigit():
        return None
    return max(1, len((parts[1] + parts[2]).lstrip("0"))), len(parts[2]), len(parts[3])
