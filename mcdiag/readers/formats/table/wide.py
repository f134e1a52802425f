"""Tables with a row for each draw."""

import re

import numpy as np

from mcdiag.readers.chains import Chain, Columns, agree, grouped, rows_of, whole_numbers
from mcdiag.readers.formats import stan
from mcdiag.readers.formats.table.roles import Roles, named_columns
from mcdiag.readers.labels import natural
from mcdiag.readers.request import Request
from mcdiag.readers.text.cells import is_missing
from mcdiag.text import counted, listed
from mcdiag.trace import Floats, Ints

# `chain 1`, or `chain:1.mu` as R flattens an array of iterations, chains and parameters.
CHAIN_COLUMN = re.compile(r"chain[\W_]?(\d{1,6})(?:[._:](.+))?", re.IGNORECASE)
# `1.mu` or `X1.mu`, as R flattens posterior's draws_array.
NUMBERED_COLUMN = re.compile(r"X?(\d{1,6})\.([^\d].*)")


def read(tables: list[Roles], request: Request) -> tuple[list[Chain], Columns]:
    sources = [(table, source) for table in tables for source in _sources(table, request)]
    columns = agree([source for _, source in sources], request)
    chains = []
    for table, source in sources:
        chains += _chains(table, source.places(columns), request)
    return chains, columns


def _sources(table: Roles, request: Request) -> list[Columns]:
    """The table's columns: one set, or one for each chain where they stand side by side."""
    sheet = table.sheet
    if not any(sheet.names):
        if table.iteration is not None:
            request.tell("The first column counts up, and is taken for the iteration.")
        return [Columns(sheet.origin, {f"x[{n}]": at for n, at in enumerate(table.others)})]
    names = {at: sheet.names[at] or f"column {at + 1}" for at in table.others}
    if text := [names.pop(at) for at in table.others if sheet.is_text(at)]:
        request.tell(f"Columns of text are left out: {listed(text)}.")
    sets = []
    if table.chain is None and not (sets := _by_chain(names, CHAIN_COLUMN)):
        sets = _by_chain(names, NUMBERED_COLUMN)
        if len(sets) == 1 or len({tuple(own.values()) for own in sets}) > 1:
            sets = []
    return [named_columns(sheet.origin, own) for own in sets or [names]]


def _by_chain(names: dict[int, str], pattern: re.Pattern[str]) -> list[dict[int, str]]:
    """Each chain's columns, if every name holds a chain's number."""
    found: dict[int, dict[int, str]] = {}
    for at, name in names.items():
        if not (parts := pattern.fullmatch(name)):
            return []
        found.setdefault(int(parts[1]), {})[at] = parts[2] or "x"
    return [found[chain] for chain in sorted(found)]


def _chains(table: Roles, places: list[int], request: Request) -> list[Chain]:
    sheet = table.sheet
    values, keys = _read(table, places)
    if not len(values):
        raise sheet.error("has no draws")
    if not keys and (warmup := stan.marked_warmup(sheet)):  # Stan's file without its settings
        return [Chain(values, warmup)]
    groups = grouped(sheet, keys.get("chain", np.zeros(len(values))), "chain")
    if "iteration" in keys:
        steps = whole_numbers(sheet, keys.pop("iteration"), 0, "iteration")
        if "chain" not in keys and len(groups := _stacked(steps)) > 1:
            if not any(sheet.names):
                raise sheet.error("looks like a CODA chain; pass its index file with it")
            request.tell(
                f"{sheet.origin} has no chain column, but its iterations start again, so it is "
                f"read as {counted(len(groups), 'chain')}."
            )
        if "warmup" in keys:  # which may be numbered apart from the draws
            steps = np.where(keys["warmup"] > 0, steps - 2.0 * np.abs(steps).max() - 1, steps)
        groups = [_in_order(table, rows, steps) for rows in groups]
    warmups = [int((keys["warmup"][rows] > 0).sum()) if "warmup" in keys else 0 for rows in groups]
    for rows, warmup in zip(groups, warmups, strict=True):
        if warmup and (warmup == len(rows) or not keys["warmup"][rows[:warmup]].all()):
            raise sheet.error("the chain is still in warm-up, or returns to it", rows[-1])
    return [Chain(rows_of(values, rows), n) for rows, n in zip(groups, warmups, strict=True)]


def _read(table: Roles, places: list[int]) -> tuple[Floats, dict[str, Floats]]:
    """The draws, and the columns that arrange them. Chains named in words become their ranks."""
    roles = {"chain": table.chain, "iteration": table.iteration, "warmup": table.warmup}
    numeric = {role: at for role, at in roles.items() if at is not None}
    named = table.chain is not None and table.sheet.is_text(table.chain)
    textual = [numeric.pop("chain")] if named else []
    draws, words = [np.empty((0, len(places)))], []
    keys: dict[str, list[Floats]] = {role: [np.empty(0)] for role in numeric}
    for block in table.sheet.blocks([*numeric.values(), *places], textual):
        for column, parts in enumerate(keys.values()):
            parts.append(block.numbers[:, column].copy())
        draws.append(block.numbers[:, len(numeric) :].copy())
        words += block.words
    if words:
        labels = {label for column in words for label in column.labels if not is_missing(label)}
        rank = {label: place for place, label in enumerate(sorted(labels, key=natural))}
        keys["chain"] = [
            np.array([rank.get(label, np.nan) for label in column.labels])[column.codes]
            for column in words
        ]
    return np.concatenate(draws), {role: np.concatenate(keys.pop(role)) for role in list(keys)}


def _stacked(steps: Ints) -> list[Ints]:
    """Chains one below another, each counting from the same start."""
    restarts = np.flatnonzero(np.diff(steps) <= 0) + 1
    apart = np.diff(restarts, prepend=0).min(initial=2) > 1
    stacked = apart and (steps[restarts] == steps[0]).all()
    return np.split(np.arange(len(steps)), restarts if stacked else [])


def _in_order(table: Roles, rows: Ints, steps: Ints) -> Ints:
    if (np.diff(steps[rows]) > 0).all():
        return rows
    rows = rows[np.argsort(steps[rows], kind="stable")]
    if len(repeats := np.flatnonzero(np.diff(steps[rows]) == 0)):
        raise table.sheet.error(
            "repeats an iteration of its chain; a column that tells chains or elements apart is "
            "missing or not recognised",
            int(rows[repeats + 1].min()),
        )
    return rows
