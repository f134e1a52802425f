"""NumPy's .npy and .npz."""

from tokenize import TokenError
from typing import Any

import numpy as np

from mcdiag.readers import arrays
from mcdiag.readers.files import File
from mcdiag.readers.request import Groups, Request

NAME = "a NumPy file"
MAPPED_BYTES = 10**9  # a larger .npy stays on disk
FEW_CHAINS = 16


def recognises(file: File) -> bool:
    if file.members:
        return all(member.filename.endswith(".npy") for member in file.members)
    return file.magic.startswith(b"\x93NUMPY")


def read(files: list[File], request: Request) -> Groups:
    """One file holds (chain, draw, ...); each of several holds one chain, (draw, ...)."""
    contents = [_arrays(file, request) for file in files]
    named = contents[0]
    if len(files) > 1:
        for file, content in zip(files, contents, strict=True):
            if all(a.ndim > 1 and len(a) <= FEW_CHAINS < a.shape[1] for a in content.values()):
                raise file.error("seems to hold several chains; each of several files holds one")
        draws = [{name: a for name, a in content.items() if a.ndim} for content in contents]
        named = arrays.by_variable(draws, [str(file) for file in files])
    return {"posterior": arrays.from_mapping(named, str(files[0]), request)}


def _arrays(file: File, request: Request) -> dict[str, Any]:
    with file.blamed(ValueError, OverflowError, MemoryError, SyntaxError, TokenError, RuntimeError):
        try:
            # Mapping checks the header against the file's size before anything is allocated.
            stored = np.load(file.path, mmap_mode="r", allow_pickle=False)
            if file.members:
                with stored:
                    asked = request.var_names or []
                    names = asked if asked and set(asked) <= set(stored.files) else stored.files
                    return {name: np.asarray(stored[name]) for name in names}
        except ValueError as fault:
            if "object" not in str(fault).lower():
                raise
            raise file.error("holds pickled objects, which are never loaded") from fault
    array = stored if stored.nbytes > MAPPED_BYTES else np.array(stored)
    return {name: array[name] for name in array.dtype.names or ()} or {"x": array}
