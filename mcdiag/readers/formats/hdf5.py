"""What the readers of HDF5 files share."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcdiag.readers.files import File

MAGIC = b"\x89HDF"


def open_file(file: File) -> Any:
    import h5py

    with file.blamed():
        try:
            return h5py.File(file.path, "r")
        except BlockingIOError:  # a running job holds the lock
            return h5py.File(file.path, "r", locking=False)


@contextmanager
def opened(file: File) -> Iterator[Any]:
    with file.blamed(KeyError, ValueError, TypeError, RuntimeError), open_file(file) as root:
        yield root
