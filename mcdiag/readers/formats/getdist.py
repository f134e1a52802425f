"""GetDist's chains, as CosmoMC, Cobaya and MontePython write them: weight, -lp, parameters."""

import re

import numpy as np

from mcdiag.readers.chains import Chain, Columns, agree, assemble, numbered
from mcdiag.readers.files import File
from mcdiag.readers.limits import check_growth
from mcdiag.readers.request import Groups, Request
from mcdiag.readers.text import cells
from mcdiag.readers.text.rows import TextSheet
from mcdiag.text import counted, listed
from mcdiag.trace import Floats

NAME = "a GetDist chain"
HEADERS = re.compile(
    r"(weights?|mult|multiplicity) (minus_?l|neg_?l|-log|-ln|like|loglike).*", re.IGNORECASE
)
BOOKKEEPING = re.compile(r"(minuslogprior|chi2)(__.*)?")
NESTED = re.compile(r"equal_weights|dead-birth|_dead\.txt|phys_live")
POST = re.compile(r"[._]post[._].+(?=[._]\d+\.txt$)")
FORTRAN_WEIGHT = re.compile(r"0\.\d+E\+0\d")


def recognises(file: File) -> bool:
    head = file.head
    if head.names and HEADERS.fullmatch(" ".join(head.names[:2])):
        return True
    if not head.rows or head.width < 3 or not head.is_headerless:
        return False
    if not file.name.lower().endswith((".txt", ".dat", ".csv")):  # GetDist's own results lie there
        return False
    signed = FORTRAN_WEIGHT.fullmatch(head.rows[0][0]) or re.search(r"__\d+\.txt$", file.name)
    return bool(_paramnames(file) or (signed and looks_weighted(head.column(0))))


def looks_weighted(column: list[str]) -> bool:
    counts = cells.integers(column)
    return bool(counts and min(counts) > 0 and not cells.is_counter(counts))


def read(files: list[File], request: Request) -> Groups:
    sheets = [TextSheet(file, request) for file in _counted_once(files, request)]
    sources = [_columns(sheet, request) for sheet in sheets]
    columns = agree(sources, request)
    tables = [
        sheet.numbers([0, *source.places(columns)])
        for sheet, source in zip(sheets, sources, strict=True)
    ]
    steps = [_steps(sheet, table[:, 0]) for sheet, table in zip(sheets, tables, strict=True)]
    stored, row_bytes = sum(table.nbytes for table in tables), 8 * tables[0].shape[1]
    check_growth(files[np.argmax(steps)], "expanding the weights", stored, sum(steps) * row_bytes)
    chains = []
    while tables:
        table = tables.pop(0)
        table[:, 1] *= -1
        chains.append(Chain(np.repeat(table[:, 1:], np.rint(table[:, 0]).astype(int), axis=0)))
    library = "Cobaya" if "minuslogpost" in sheets[0].names else "GetDist"
    return assemble(chains, columns, inference_library=library)


def _counted_once(files: list[File], request: Request) -> list[File]:
    """Post-processing writes the draws of run.1.txt again, reweighted, in run.post.NAME.1.txt."""
    given = {file.name for file in files}
    again = [file for file in files if POST.sub("", file.name) in given - {file.name}]
    if again:
        request.tell(f"Left out, as post-processed copies of the chains: {listed(again)}.")
    return [file for file in files if file not in again]


def _paramnames(file: File) -> File | None:
    stem = file.name.rpartition(".")[0]
    roots = [re.sub(end, "", stem) for end in (r"[._]\d+$", r"__\d+$", "$", "_equal_weights$")]
    for root in roots:
        if (path := file.path.with_name(f"{root}.paramnames")).is_file():
            return File(path)
    # A restarted MontePython run has another date, and all of a folder's runs are of one model.
    others = sorted(file.path.parent.glob("*_.paramnames")) if re.search(r"__\d+$", stem) else []
    return File(others[0]) if others else None


def _columns(sheet: TextSheet, request: Request) -> Columns:
    if NESTED.search(sheet.file.name):
        raise sheet.error("holds nested samples, not MCMC")
    if sheet.file.name.endswith((".minimum.txt", ".bestfit.txt")):
        raise sheet.error("holds the result of a minimizer, not MCMC")
    count = len(sheet.names) - 2
    if HEADERS.fullmatch(" ".join(sheet.names[:2])):
        names = sheet.names[2:]
    elif side := _paramnames(sheet.file):
        with side.text() as text:
            lines = [line for line in iter(text.read, "") if not cells.is_remark(line.strip())]
        names = [line.split()[0] for line in lines]
        if len(names) != count:
            raise sheet.error(f"has {counted(count, 'parameter')}, but {side} names {len(names)}")
    else:
        request.tell("No .paramnames file lies beside the chains, so the parameters are numbered.")
        names = [f"param{number + 1}" for number in range(count)]
    placed = dict(enumerate(numbered([name.removesuffix("*") for name in names]), start=2))
    found = Columns.of(
        sheet.origin, placed, lambda name: name if BOOKKEEPING.fullmatch(name) else None
    )
    return Columns(sheet.origin, found.scalars, {"lp": 1, **found.stats})


def _steps(sheet: TextSheet, weights: Floats) -> float:
    """A row's weight is the number of steps for which the chain stayed there."""
    with np.errstate(invalid="ignore"):
        wrong = ~((weights >= 0) & (np.abs(weights - np.rint(weights)) <= 1e-9 * weights))
    if wrong.any():
        row = int(wrong.argmax())
        raise sheet.error(
            f"the weight {weights[row]:g} is not a count of steps; importance-weighted or nested "
            "samples are not a Markov chain",
            row,
        )
    if not weights.any():
        raise sheet.error("has no draws yet")
    return float(np.minimum(weights, 1e100).sum())
