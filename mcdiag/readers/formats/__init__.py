"""Files, recognised by their content. A format is a module with `recognises` and `read`."""

import os
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Protocol

from mcdiag.errors import InputError
from mcdiag.progress import progress
from mcdiag.readers import paths
from mcdiag.readers.files import File
from mcdiag.readers.formats import (
    coda,
    ensemble,
    getdist,
    netcdf,
    npy,
    phylogenetics,
    posteriordb,
    stan,
    table,
    zarr_store,
)
from mcdiag.readers.request import Groups, Request, refusal
from mcdiag.text import listed, printable


class Format(Protocol):
    NAME: str

    def recognises(self, file: File) -> bool: ...

    def read(self, files: list[File], request: Request) -> Groups: ...


# The first to recognise a file reads it: binary before text, the particular before the general.
FORMATS: list[Format] = [
    zarr_store,
    ensemble,
    netcdf,
    npy,
    posteriordb,
    stan,
    phylogenetics,
    coda,
    getdist,
    table,
]


def read(given: Iterable[str | os.PathLike[str]], request: Request) -> Groups:
    files = []
    for path in paths.expand(given):
        is_folder = path.is_dir() and not paths.is_store(path)
        files += _run_in(path, request) if is_folder else [File(path)]
    files = [file for file in files if not paths.SIDE_FILE.search(file.name)] or files
    paths.require_distinct(files)
    files = _started(files, request)
    found = _one_format(files)
    request.sources += [printable(file.path.absolute()) for file in files]
    with progress("Reading", sum(file.size for file in files)) as request.advance:
        return found.read(files, request)


def _format_of(file: File) -> Format:
    for candidate in FORMATS:
        if candidate.recognises(file):
            return candidate
    if not file.opening.strip():
        raise file.error("is empty")
    raise file.error("holds no rows of numbers, and is in no other known format of draws")


def _started(files: list[File], request: Request) -> list[File]:
    """Leave out a running job's files that hold no more than the start of the others' header."""
    heads = {}
    for file in files if len(files) > 1 else ():
        with suppress(InputError):  # not text
            heads[file] = file.head
    header = next((",".join(head.names or ()) for head in heads.values() if head.rows), None)
    waiting = [
        file
        for file, head in heads.items()
        if header is not None and not head.rows and header.startswith(",".join(head.names or ()))
    ]
    if waiting:
        request.tell(f"Still in warm-up or not started, and left out: {listed(waiting)}.")
    return [file for file in files if file not in waiting]


def _one_format(files: list[File]) -> Format:
    known = {file: _format_of(file) for file in files}
    if coda in known.values():  # whose chains, away from their index, are only columns of numbers
        known |= {file: coda for file in files if known[file] is table and coda.is_chain(file)}
    examples = {found: file for file, found in reversed(known.items())}
    if len(examples) > 1:
        kinds = [f"{file} is {found.NAME}" for found, file in reversed(examples.items())]
        raise refusal("the files are not of one run", listed(kinds))
    return examples.popitem()[0]


def _run_in(folder: Path, request: Request, depth: int = 1) -> list[File]:
    """The draws in a folder, or else in its subfolders. A sampler's own files outrank tables."""
    entries = paths.inside(folder)
    files = [File(path) for path in entries if path.is_file() or paths.is_store(path)]
    files = [file for file in files if not paths.SIDE_FILE.search(file.name)]
    known: dict[File, Format] = {}
    for file in files:
        with suppress(InputError):
            known[file] = _format_of(file)
    run = [file for file in known if known[file] is not table] or list(known)
    suffixes = {Path(file.name).suffix for file in run}
    passed_over = [f for f in files if f not in set(run) and Path(f.name).suffix in suffixes]
    if passed_over:
        request.tell(f"Left out, as no part of the run: {listed(passed_over)}.")
    if not run and depth:
        folders = [path for path in entries if path.is_dir()]
        run = [file for path in folders for file in _run_in(path, request, depth - 1)]
        if not run:
            raise refusal(folder, "the folder holds no MCMC draws in a known format")
    return run
