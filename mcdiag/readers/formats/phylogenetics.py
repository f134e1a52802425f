"""The logs of BEAST 1 and 2, MrBayes and RevBayes."""

import re

import numpy as np

from mcdiag.readers.chains import (
    Chain,
    Columns,
    agree,
    assemble,
    grouped,
    numbered,
    rows_of,
    whole_numbers,
)
from mcdiag.readers.files import File
from mcdiag.readers.request import Groups, Request
from mcdiag.readers.text import cells
from mcdiag.readers.text.rows import TextSheet
from mcdiag.text import listed
from mcdiag.trace import Floats

NAME = "a BEAST, MrBayes or RevBayes log"
PROGRAMS = {"state": "BEAST", "sample": "BEAST 2", "gen": "MrBayes", "iteration": "RevBayes"}
POSTERIORS = ("posterior", "joint")
LIKELIHOODS, PRIORS = ("lnl", "lnlike"), ("lnpr", "lnprior")
REPLICATE = "replicate_id"
POWERS = ("power", "pathlikelihood.theta")


def recognises(file: File) -> bool:
    header = file.head.names or [""]
    names = [name.lower() for name in header]
    if names[0] not in PROGRAMS or {"chain", ".chain", "walker"} & set(names):
        return False
    if any(line.startswith(("[ID", "# BEAST")) for line in file.head.preamble):
        return True
    densities = {*POSTERIORS, *LIKELIHOODS, *PRIORS, "likelihood", "prior", REPLICATE} & set(names)
    steps = cells.integers(file.head.column(0)[:5]) or []
    counts_up = len(set(steps)) > 2 and steps == sorted(steps)
    is_beasts = header[0] in ("state", "Sample") and file.head.separator == "\t" and counts_up
    return len(densities) > 1 or is_beasts


def read(files: list[File], request: Request) -> Groups:
    sheets = _counted_once([TextSheet(file, request) for file in files], request)
    sources = [_columns(sheet, request) for sheet in sheets]
    columns = agree(sources, request)
    chains = []
    for sheet, source in zip(sheets, sources, strict=True):
        replicate = _find(sheet, REPLICATE)
        values = sheet.numbers([0, replicate or 0, *source.places(columns)])
        if not len(values):
            raise sheet.error("has no draws yet")
        if "log_prior" in columns.stats:  # MrBayes logs the posterior in two parts
            values[:, 2] += values[:, 3]
        chains += _chains(sheet, values, replicate is not None)
    groups = assemble(chains, columns, inference_library=PROGRAMS[sheets[0].names[0].lower()])
    if "log_prior" in columns.stats:
        groups["sample_stats"] = groups["sample_stats"].drop_vars("log_prior")
    return groups


def _find(sheet: TextSheet, *wanted: str) -> int | None:
    names = [name.lower() for name in sheet.names]
    return next((names.index(name) for name in wanted if name in names), None)


def _counted_once(sheets: list[TextSheet], request: Request) -> list[TextSheet]:
    """RevBayes writes x_run_1.log and x_run_2.log, and the same draws again in x.log."""
    stems = {re.sub(r"_run_\d+", "", s.origin) for s in sheets if _find(s, REPLICATE) is None}
    combined = [sheet for sheet in sheets if _find(sheet, REPLICATE) and sheet.origin in stems]
    for sheet in combined:
        request.tell(f"{sheet.origin} repeats the draws of the single runs and is left out.")
    return [sheet for sheet in sheets if sheet not in combined]


def _columns(sheet: TextSheet, request: Request) -> Columns:
    if any("$acc" in name or name.startswith("Swap") for name in sheet.names):
        raise sheet.error("holds MrBayes's acceptance rates, not draws; pass the .p files")
    if _find(sheet, *POWERS):
        raise sheet.error("holds power posteriors for a marginal likelihood, not one posterior")
    posterior = _find(sheet, *POSTERIORS)
    others = set(range(1, len(sheet.names))) - {posterior, _find(sheet, REPLICATE)}
    others = {at for at in others if not sheet.names[at].startswith("ESS(")}  # BEAST's own tally
    names = numbered([name or f"column {at + 1}" for at, name in enumerate(sheet.names)])
    text = [at for at in sorted(others) if sheet.is_text(at)]
    if text:
        request.tell(f"Columns of text are left out: {listed(names[at] for at in text)}.")
    stats = {}
    if posterior:
        stats = {"lp": posterior}
    elif (likelihood := _find(sheet, *LIKELIHOODS)) and (prior := _find(sheet, *PRIORS)):
        stats = {"lp": likelihood, "log_prior": prior}
    return Columns(sheet.origin, {names[at]: at for at in sorted(others - set(text))}, stats)


def _chains(sheet: TextSheet, values: Floats, replicated: bool) -> list[Chain]:
    steps = whole_numbers(sheet, values[:, 0], 0, "step")
    replicates = values[:, 1] if replicated else np.zeros(len(values))
    chains = []
    for rows in grouped(sheet, replicates, "replicate"):
        if len(back := np.flatnonzero(np.diff(steps[rows]) < 0)):
            before, row = rows[back[0]], rows[back[0] + 1]
            cause = f"the step goes back from {steps[before]} to {steps[row]}"
            raise sheet.error(f"{cause}; keep each run in a file of its own", row)
        chains.append(Chain(rows_of(values, rows)[:, 2:]))
    return chains
