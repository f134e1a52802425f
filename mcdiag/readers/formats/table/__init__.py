"""Exported tables, wide or long, and plain columns of numbers."""

from collections.abc import Sequence

from mcdiag.readers.chains import assemble
from mcdiag.readers.files import File
from mcdiag.readers.formats import getdist
from mcdiag.readers.formats.table import long, spread, wide
from mcdiag.readers.formats.table.roles import Roles
from mcdiag.readers.request import Groups, Request, refusal
from mcdiag.readers.sheet import Sheet
from mcdiag.readers.text import cells
from mcdiag.readers.text.head import Head
from mcdiag.readers.text.last_row import Ending
from mcdiag.readers.text.rows import TextSheet
from mcdiag.text import listed
from mcdiag.trace import ENSEMBLE

NAME = "a table"


def recognises(file: File) -> bool:
    return bool(file.head.rows) and not file.opening.lstrip().startswith(("{", "[{", "[[", "<"))


def read(files: list[File], request: Request) -> Groups:
    for file in files:
        _refuse_ambiguous(file)
    keep = (Ending.WHOLE, Ending.LIKELY)  # editors drop the final line end
    sheets = [TextSheet(file, request, keep, blank_is_missing=True) for file in files]
    return from_sheets(sheets, request)


def from_sheets(sheets: Sequence[Sheet], request: Request) -> Groups:
    tables = [spread.widened(Roles.of(sheet), request) for sheet in sheets]
    if len({table.long is None for table in tables}) > 1:
        raise refusal(listed(sheet.origin for sheet in sheets), "mix wide and long tables")
    chains, columns = (long if tables[0].long else wide).read(tables, request)
    groups = assemble(chains, columns)
    if tables[0].has_walkers:
        groups["posterior"].attrs[ENSEMBLE] = 1
    return groups


def _refuse_ambiguous(file: File) -> None:
    head = file.head
    if getdist.NESTED.search(file.name):
        raise file.error("holds nested samples, not MCMC")
    is_cosmosis = any(line.startswith("#walkers=") for line in head.preamble)
    if is_cosmosis and "walker" not in (head.names or ()):
        raise file.error("its rows take turns among the walkers; add a column named walker")
    if head.names or head.width < 3 or not (first := cells.integers(head.column(0))):
        return
    weighted = getdist.looks_weighted(head.column(0)) and 1 in first
    if (weighted and not cells.integers(head.column(1))) or _could_number_chains(first, head):
        raise file.error(
            "has no header, and its first column could be weights, chains or a parameter; add a "
            "line of names, or put GetDist's .paramnames file beside it"
        )


def _could_number_chains(first: list[int], head: Head) -> bool:
    """Walkers in turn, as emcee 2's manual saves them, or a chain's number and then a counter."""
    walkers = len(set(first))
    if walkers == 1:
        return first[0] in (0, 1) and cells.is_counter(cells.integers(head.column(1)))
    in_turn = first == [first[0] + row % walkers for row in range(len(first))]
    return in_turn and len(first) > max(walkers, 10) and not cells.integers(head.rows[0][1:])
