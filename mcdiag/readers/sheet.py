"""Rows under column names, whether in a text file or a data frame."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from mcdiag.errors import InputError
from mcdiag.readers.request import refusal
from mcdiag.trace import Floats


class Words(NamedTuple):
    """A text column: row i holds `labels[codes[i]]`."""

    codes: NDArray[Any]
    labels: list[str]


class Block(NamedTuple):
    numbers: Floats  # (row, column)
    words: list[Words]


class Sheet(ABC):
    origin: str
    names: list[str]
    remarks: Sequence[tuple[int, str]] = ()  # once read, each with the number of rows before it

    @abstractmethod
    def sample(self, column: int) -> list[str]:
        """The column's first cells, as text."""

    @abstractmethod
    def is_text(self, column: int) -> bool: ...

    @abstractmethod
    def blocks(self, numeric: Sequence[int], textual: Sequence[int] = ()) -> Iterator[Block]:
        """These columns of every row, some rows at a time."""

    @abstractmethod
    def place(self, row: int) -> str:
        """Where a row that has been read stands, as a user would look for it."""

    def numbers(self, columns: Sequence[int]) -> Floats:
        blocks = [block.numbers for block in self.blocks(columns)]
        return np.concatenate([np.empty((0, len(columns))), *blocks])

    def error(self, cause: str, row: int | None = None) -> InputError:
        return refusal(self.origin if row is None else f"{self.origin}, {self.place(row)}", cause)
