"""From what the user typed to files."""

import glob
import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mcdiag.readers.files import File
from mcdiag.readers.labels import natural
from mcdiag.readers.request import refusal

ZARR_MARKS = ("zarr.json", ".zgroup")
# What samplers write beside their chains, and a shell's `run*` picks up.
SIDE_FILE = re.compile(
    r"(\.(paramnames|ranges|covmat|progress|checkpoint|ya?ml|ini|inputparams|param|chk|locked"
    r"|dill_pickle|bestfit|minimum|(bestfit|minimum)\.txt|likelihoods|converge_stat"
    r"|trees?|t|mcmc|ckp~?|state|ops|xml|nex|nexus|[ptlv]stat|parts|tre|trprobs"
    r"|stan|hpp|py|r|jl|rev|md|html|pdf|png)"
    r"|[-_]stdout[-_\d]*\.txt|(^|\d[-_])(profile|diagnostic)[-_\d]*\.csv|_(config|metric)(_\d+)?\.json"
    r"|^CODA(index0|chain0|table\d+)\.txt)$",
    re.IGNORECASE,
)


def is_store(path: Path) -> bool:
    return any((path / mark).is_file() for mark in ZARR_MARKS)


def expand(given: Iterable[str | os.PathLike[str]]) -> Iterator[Path]:
    """The paths that exist. A name is a glob only if no file has it."""
    for name in given:
        path = Path(os.path.expanduser(name))
        if os.path.exists(path) and os.fspath(name):
            matches = [path]
        elif "\0" in str(path) or not os.fspath(name):
            matches = []
        elif re.search(r"[*?\[]", str(path)):
            matches = [Path(match) for match in glob.glob(str(path), recursive=True)]
        else:  # GetDist's users name a run by its root
            chain = re.compile(re.escape(path.name) + r"[._]+\d+\.txt")
            beside = glob.glob(glob.escape(str(path)) + "*.txt")
            matches = [Path(match) for match in beside if chain.fullmatch(Path(match).name)]
        if not matches:
            raise refusal(os.fspath(name) or "''", "no such file")
        for match in sorted(matches, key=natural):
            if not (match.is_file() or match.is_dir()):
                raise refusal(match, "is not a regular file; save the draws to one first")
            yield match


def inside(folder: Path) -> list[Path]:
    with File(folder).blamed():
        found = [path for path in folder.iterdir() if not path.name.startswith(".")]
    return sorted(found, key=natural)


def require_distinct(files: list[File]) -> None:
    seen: dict[tuple[int, int | Path], File] = {}
    for file in files:
        status = file.path.stat()
        first = seen.setdefault((status.st_dev, status.st_ino or file.path.resolve()), file)
        if first is not file:
            again = "is given twice" if first == file else f"is the same file as {first}"
            raise file.error(f"{again}, and would count as two chains")
