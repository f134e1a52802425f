"""Keep glibc from handing each block's memory back to the system.

The next block would fault its pages in anew, which doubles the time.
"""

import ctypes
import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

RETAINED_BYTES = 31 * 2**20
M_TRIM_THRESHOLD, M_MMAP_THRESHOLD, USUAL_MMAP_THRESHOLD = -1, -3, 2**17  # as in mallopt(3)

_at_work: list[None] = []  # an entry for each thread


def retain() -> None:
    """glibc retains pieces as large as the largest that it has seen freed."""
    np.empty(RETAINED_BYTES, np.uint8)


def release() -> None:
    """Hand back what the reading threads have freed, which no other thread would reuse."""
    _call_glibc("malloc_trim", ctypes.c_size_t(0))


@contextmanager
def retaining() -> Iterator[None]:
    """For Dask's workers, which are started with a setting that defeats `retain`."""
    setting = os.environ.get("MALLOC_TRIM_THRESHOLD_", "")
    if not setting.isdecimal():
        yield
        return
    _at_work.append(None)
    _set_thresholds(2 * RETAINED_BYTES, RETAINED_BYTES)
    try:
        yield
    finally:
        _at_work.pop()
        if not _at_work:
            _set_thresholds(int(setting), USUAL_MMAP_THRESHOLD)


def _set_thresholds(trim: int, mmap: int) -> None:
    _call_glibc("mallopt", M_TRIM_THRESHOLD, trim)
    _call_glibc("mallopt", M_MMAP_THRESHOLD, mmap)


def _call_glibc(name: str, *arguments: object) -> None:
    if sys.platform == "linux" and (function := getattr(ctypes.CDLL(None), name, None)):
        function(*arguments)
