"""A temporary file that holds a variable scalar by scalar, for stores that are chunked by draws."""

import contextlib
import errno
import math
import os
import shutil
import tempfile
import threading
import weakref
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from mcdiag.blocks.batch import Stored, spans, stretch
from mcdiag.blocks.store import Store
from mcdiag.blocks.tiling import Box, extent
from mcdiag.errors import InputError
from mcdiag.text import printable
from mcdiag.trace import Ints


@dataclass(frozen=True)
class _Record:
    """One tile, written as (scalar, chain, draw) from the byte `start`."""

    start: int
    draws: Box


class Transposed:
    """The file has no name, so the system removes it however the process ends."""

    def __init__(self, store: Store, tiles: Iterable[tuple[Box, Stored]]) -> None:
        self.shape, self.dtype = store.shape, store.dtype
        self._lock = threading.Lock()
        # Tiles with the same scalars make a column: the scalars' numbers, and a record each.
        self._columns: dict[tuple[int, ...], tuple[Ints, list[_Record]]] = {}
        folder, needed = tempfile.gettempdir(), store.size * self.dtype.itemsize
        try:
            if shutil.disk_usage(folder).free < needed:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
            with contextlib.ExitStack() as unless_complete:
                self._file = unless_complete.enter_context(tempfile.TemporaryFile())
                self._write(tiles)
                weakref.finalize(self, unless_complete.pop_all().close)
        except OSError as error:
            raise InputError(
                f"{printable(store.name)} must be rearranged in a temporary file of "
                f"{needed / 1e6:,.0f} MB, which {folder} cannot take ({error.strerror}); "
                "set TMPDIR to a folder with room"
            ) from error

    def _write(self, tiles: Iterable[tuple[Box, Stored]]) -> None:
        numbers = np.arange(math.prod(self.shape[2:])).reshape(self.shape[2:])
        for box, values in tiles:
            corner = tuple(cut.start for cut in box[2:])
            if corner not in self._columns:
                self._columns[corner] = numbers[box[2:]].ravel(), []
            scalars, records = self._columns[corner]
            records.append(_Record(self._file.tell(), box[:2]))
            for span in spans(len(scalars), math.prod(values.shape[:2])):
                rows = stretch(values, span).transpose(2, 0, 1)
                self._file.write(np.ascontiguousarray(rows, self.dtype).data)
            del values, rows  # before the next is read
        self._file.flush()

    def read(self, span: range) -> Stored:
        """Consecutive scalars as (chain, draw, scalar)."""
        out = np.empty((len(span), *self.shape[:2]), self.dtype)
        for scalars, records in self._columns.values():
            first, last = scalars.searchsorted([span.start, span.stop]).tolist()
            rows = scalars[first:last] - span.start
            for record in records if first < last else ():
                part = np.empty((len(rows), *extent(record.draws)), self.dtype)
                with self._lock:
                    self._file.seek(record.start + first * part[0].nbytes)
                    self._file.readinto(part.data)
                out[:, *record.draws][rows] = part
        return out.transpose(1, 2, 0)

    def pick(self, scalars: Ints) -> Stored:
        return np.concatenate([self.read(range(n, n + 1)) for n in scalars.tolist()], axis=2)
