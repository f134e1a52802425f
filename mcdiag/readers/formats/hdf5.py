"""What the readers of HDF5 files share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcdiag.readers.files import File

MAGIC = b"\x89HDF"


@contextmanager
def opened(file: File) -> Iterator[Any]:
    import h5py

    with file.blamed(KeyError, ValueError, TypeError, RuntimeError):
        try:
            root = h5py.File(file.path, "r")
        except BlockingIOError:  # a running job holds the lock
            root = h5py.File(file.path, "r", locking=False)
        with root:
            yield root
