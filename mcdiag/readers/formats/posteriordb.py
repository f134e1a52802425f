"""posteriordb's reference draws: a JSON list of chains, each from a scalar's name to its draws."""

import json
import re
from functools import partial
from typing import Any

import numpy as np

from mcdiag.readers.chains import Chain, Columns, agree, assemble
from mcdiag.readers.files import File
from mcdiag.readers.formats.stan import stat_name
from mcdiag.readers.request import Groups, Request, excerpt, refusal
from mcdiag.readers.text.cells import SPELLINGS
from mcdiag.trace import Floats

NAME = "posteriordb JSON"


def recognises(file: File) -> bool:
    return bool(re.match(r'\s*\[\s*\{\s*"[^"]*"\s*:\s*\[', file.opening))


def read(files: list[File], request: Request) -> Groups:
    found = {
        f"{file}, chain {number}": chain
        for file in files
        for number, chain in enumerate(_chains(file))
    }
    sources = [Columns.of(at, dict(enumerate(chain)), stat_name) for at, chain in found.items()]
    columns = agree(sources, request)
    chains = []
    for source in sources:
        named = list(found.pop(source.origin).items())
        draws = [_draws(source.origin, *named[place]) for place in source.places(columns)]
        if len(set(map(len, draws))) > 1:
            raise refusal(source.origin, "its scalars differ in their numbers of draws")
        chains.append(Chain(np.stack(draws).T))
    return assemble(chains, columns)


def _chains(file: File) -> list[dict[str, Any]]:
    with file.text() as text, file.blamed(ValueError, RecursionError):
        try:
            chains: list[Any] = json.loads("".join(iter(partial(text.read, 2**20), "")))
        except json.JSONDecodeError as fault:
            raise file.error(f"is not valid JSON: {fault.msg}", fault.lineno) from fault
    if not all(isinstance(chain, dict) for chain in chains):
        raise file.error("is not a list of chains, each an object of draws by name")
    return chains


def _draws(origin: str, name: str, given: Any) -> Floats:
    try:
        if str in set(map(type, given)):  # R writes NA as a string
            given = [SPELLINGS.get(str(value).lower(), value) for value in given]
        draws = np.array(given, dtype=np.float64)
    except (TypeError, ValueError, OverflowError):
        draws = np.empty(())
    if draws.ndim != 1:
        raise refusal(origin, f"{excerpt(name)} is not a list of numbers")
    return draws
