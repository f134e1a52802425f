"""CmdStan's CSV, and RStan's `sample_file`."""

import math
import re
from typing import Any

from mcdiag.readers.chains import Chain, Columns, agree, assemble
from mcdiag.readers.files import File
from mcdiag.readers.labels import stan_label
from mcdiag.readers.layout import STAN_STATS
from mcdiag.readers.request import Groups, Request, refusal
from mcdiag.readers.sheet import Sheet
from mcdiag.readers.text.rows import TextSheet
from mcdiag.text import counted, listed
from mcdiag.trace import MAX_TREE_DEPTH

NAME = "Stan CSV"
SETTING = re.compile(r"#\s*(\w+)\s*=(.*)")
NOT_MCMC_COLUMNS = {"lp_approx__": "pathfinder", "log_g__": "variational", "log_q__": "laplace"}


def recognises(file: File) -> bool:
    return "stan_version_major" in _settings(file)


def stat_name(name: str) -> str | None:
    return STAN_STATS.get(name.lower(), name[:-2]) if name.endswith("__") else None


def read(files: list[File], request: Request) -> Groups:
    settings = [_settings(file) for file in files]
    for file, own in zip(files, settings, strict=True):
        _require_mcmc(file, own)
        if (model := own.get("model")) != (first := settings[0].get("model")):
            raise refusal(listed([files[0], file]), f"come from different models: {first}, {model}")
    sheets = [TextSheet(file, request, keep=()) for file in files]
    sources: list[Columns] = []
    for sheet in sheets:
        if sources and sheet.names == sheets[0].names:
            sources.append(sources[0])
        else:
            names = dict(enumerate(sheet.names))
            sources.append(Columns.of(sheet.origin, names, stat_name, stan_label))
    columns = agree(sources, request)

    chains, limits, waiting = [], [], []
    for sheet, source, own in zip(sheets, sources, settings, strict=True):
        values = sheet.numbers(source.places(columns))
        warmup = _warmup_rows(sheet, own)
        if len(values) > warmup:
            chains.append(Chain(values, warmup))
            limits.append(_count(own, "max_depth", "max_treedepth"))
        else:
            waiting.append(sheet.origin)
    if not chains:
        done = f" ({counted(len(values), 'warm-up row')} so far)" if len(values) else ""
        raise refusal(listed(waiting), f"has no draws: the run is still in warm-up{done}")
    if waiting:
        request.tell(f"Still in warm-up, and left out of the chains: {listed(waiting)}.")

    groups = assemble(chains, columns, **_library(settings[0]))
    if "tree_depth" in columns.stats and all(limits):
        stats = groups["sample_stats"]
        stats.attrs[MAX_TREE_DEPTH] = max(limits)
        if min(limits) < max(limits):
            stats["reached_max_treedepth"] = stats["tree_depth"] >= [[limit] for limit in limits]
    return groups


def _settings(file: File) -> dict[str, str]:
    found = filter(None, map(SETTING.match, reversed(file.head.preamble)))
    return {match[1]: match[2].replace("(Default)", "").strip() for match in found}


def _count(settings: dict[str, str], *keys: str) -> int:
    """The first of these settings that is given, or 0."""
    given = [re.fullmatch(r"[0-9]{1,12}", settings.get(key, "")) for key in keys]
    return next((int(match[0]) for match in given if match), 0)


def _require_mcmc(file: File, settings: dict[str, str]) -> None:
    names, first = file.head.names, file.head.preamble[0]
    method = settings.get("method", "sample")
    if "method" not in settings:  # RStan
        if "Point Estimate" in first:
            method = "optimize"
        elif "Variational" in first or "elbo_samples" in settings:
            method = "variational"
    if method == "generate_quantities":
        raise file.error("holds generate_quantities output; pass the sampler's own files")
    if method != "sample":
        raise file.error(f"holds the output of Stan's {method} method, not MCMC")
    if not names and not file.head.rows:
        raise file.error("has no draws: the run is still in warm-up, or failed to start")
    if not names or "lp__" not in map(str.lower, names):
        raise file.error("the header is missing or does not fit the rows", file.head.start + 1)
    own = [name for name in names if not name.endswith("__")]
    positions = own[: len(own) // 3]
    if own and own == [prefix + name for prefix in ("", "p_", "g_") for name in positions]:
        raise file.error(
            "is Stan's diagnostic_file, of momenta and gradients; pass the output file"
        )


def marked_warmup(sheet: Sheet) -> int | None:
    """How many of the rows that have been read precede Stan's comment on the end of warm-up."""
    marks = [rows for rows, remark in sheet.remarks if "Adaptation terminated" in remark]
    if len(marks) > 1:
        cause = "warm-up ends a second time; keep each chain in a file of its own"
        raise sheet.error(cause, marks[1])
    return marks[0] if marks else None


def _warmup_rows(sheet: TextSheet, settings: dict[str, str]) -> int:
    if (marked := marked_warmup(sheet)) is not None:
        return marked
    saved = settings.get("save_warmup", "0").lower() in ("1", "true")
    is_fixed = settings.get("algorithm") == "fixed_param" or "stepsize__" not in sheet.names
    if not saved or is_fixed:  # a fixed-parameter run has no warm-up
        return 0
    return math.ceil(_count(settings, "num_warmup", "warmup") / (_count(settings, "thin") or 1))


def _library(settings: dict[str, str]) -> dict[str, Any]:
    parts = [settings.get(f"stan_version_{part}", "0") for part in ("major", "minor", "patch")]
    library = "cmdstan" if "method" in settings else "rstan"
    return {"inference_library": library, "inference_library_version": ".".join(parts)}
