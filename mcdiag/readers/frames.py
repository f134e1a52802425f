"""A pandas DataFrame as a sheet."""

from collections.abc import Iterator, Sequence

import numpy as np
import pandas as pd

from mcdiag.readers.sheet import Block, Sheet, Words

NUMERIC = ("boolean", "integer", "floating", "mixed-integer-float", "decimal", "empty")
BLOCK_CELLS = 2**21


class FrameSheet(Sheet):
    def __init__(self, frame: pd.DataFrame, origin: str) -> None:
        levels = [name for name in frame.index.names if name is not None and name not in frame]
        self.frame = frame.reset_index(levels) if levels else frame
        self.origin = origin
        self.names = [str(name).strip() for name in self.frame.columns]
        self.kinds = [dtype.kind for dtype in self.frame.dtypes]

    def sample(self, column: int) -> list[str]:
        return ["" if pd.isna(cell) else str(cell) for cell in self.frame.iloc[:120, column]]

    def is_text(self, column: int) -> bool:
        if self.kinds[column] in "biuf":
            return False
        return pd.api.types.infer_dtype(np.asarray(self.frame.iloc[:, column])) not in NUMERIC

    def place(self, row: int) -> str:
        return f"row {row}"

    def blocks(self, numeric: Sequence[int], textual: Sequence[int] = ()) -> Iterator[Block]:
        step = max(1000, BLOCK_CELLS // max(1, len(numeric)))
        for start in range(0, len(self.frame), step):
            rows = self.frame.iloc[start : start + step]
            numbers = rows.iloc[:, list(numeric)].to_numpy(np.float64, na_value=np.nan)
            yield Block(numbers, [_words(rows.iloc[:, column]) for column in textual])


def _words(column: "pd.Series[str]") -> Words:
    codes, labels = pd.factorize(column, use_na_sentinel=False)
    return Words(codes, ["" if pd.isna(label) else str(label).strip() for label in labels])
