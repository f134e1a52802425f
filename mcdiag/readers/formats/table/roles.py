"""What each column of a table is for."""

import re
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from itertools import takewhile
from typing import Self

from mcdiag.readers.chains import Columns
from mcdiag.readers.formats import stan
from mcdiag.readers.labels import arrays, stan_label, table_label
from mcdiag.readers.layout import STAN_STATS, STAT_NAMES
from mcdiag.readers.sheet import Sheet
from mcdiag.readers.text import cells

Names = tuple[str, ...]

# Names in order of preference, in lower case, with underscores for spaces.
CHAINS: Names = (
    ".chain",
    "chain__",
    "chain",
    "chains",
    "chain_id",
    "chainid",
    "chain_idx",
    "chain_index",
)
CHAINS += ("chain_no", "chain_num", "chain_number", "_chain", "walker", "walker_id")
ITERATIONS = (".iteration", "iter__", "iteration", "iterations", "iter", "draw", ".draw", "draw__")
# These name parameters too, so they must also count up.
COUNTERS: Names = ("step", "sample", "draws", "state", "gen", "generation", "index", "it", "_index")
COUNTERS += ("sample_id", "draw_id", "draw_idx", "sample_idx")
LOOSELY_SPELT = re.compile(r"(chain|iter|iteration|draw)(_?#|\.[a-z]*)")
# The row numbers of a table that was saved, read and saved again.
OLD_ROW_NAMES = ("", "unnamed:_0", "unnamed:_0.1", "x", "x.1", "...1", "...2", "index", "row")
ROW_NAMES = ("", "unnamed:_0", "...1")
VARIABLES: Names = (
    ".variable",
    "variable",
    "parameter",
    "parameters",
    "param",
    "name",
    "var",
    "term",
)
VARIABLES += ("key", "node", "par", "param_name", "parameter_name", "variable_name")
VALUES = (".value", "value", "values", "val", "estimate")
FLAG_CELLS = {"0", "1", "0.0", "1.0", "True", "False", "TRUE", "FALSE", "true", "false"}

# Likewise these are a sampler's statistics only beside one that no model would use.
SAMPLER_MARKS = {"hamiltonian_energy", "numerical_error", "is_accept", "diverging", "tree_depth"}
SAMPLER_MARKS |= {"acceptance_rate", "mean_tree_accept"}
SAMPLER_COLUMNS = SAMPLER_MARKS | {
    *("lp", "energy", "n_steps", "step_size", "nom_step_size", "log_density", "is_adapt"),
    *("hamiltonian_energy_error", "max_hamiltonian_energy_error", "logprior", "loglikelihood"),
    *("logjoint", "reached_max_treedepth", "energy_error", "max_energy_error", "step_size_bar"),
    *("num_steps", "accept_prob", "tree_size"),
}
LOG_POSTERIORS = ("lp", "logjoint", "log_prob", "lnprob", "log_posterior", "logposterior")
ARVIZ_COLUMN = re.compile(r"\((?:'(?P<group>\w+)', )?'(?P<name>[^']+)'(?:\)|(?<=\]'), .*\))$")
STAT_MARK = " (sample_stats)"

SUMMARY_TABLE = "is a summary table with a row for each parameter, not draws"
SUMMARY_COLUMN = re.compile(
    r"(mean|median|sd|std|stddev|mad|se|mcse|lower|upper|hdi|hpd|eti|q\d+|x?[\d.]+[%.])([\W_\d].*)?"
)
DIAGNOSTIC_COLUMN = re.compile(r"r[_.]?hat|n[_.]eff|ess[_.](bulk|tail)|(bulk|tail)_ess|se_mean")
LIKELIHOODS = {"logl", "log_likelihood", "loglike", "post", "lnl", "lnlike", "logpost", "chi2"}
WEIGHTED = {".log_weight", "logwt", "logvol", "logl_birth", "nlive", "log_weight", "log_weights"}
WEIGHTED |= {"_frequency"}  # Stata's count of repeats


@dataclass(frozen=True)
class Roles:
    sheet: Sheet
    chain: int | None
    iteration: int | None
    warmup: int | None
    long: tuple[int, int] | None  # the columns of the variable's name and of its value
    others: list[int]
    has_walkers: bool

    @classmethod
    def of(cls, sheet: Sheet) -> Self:
        keys = [_key(name) for name in sheet.names]
        places = {key: at for at, key in reversed(list(enumerate(keys)))}

        def find(names: Iterable[str], fits: Callable[[int], object]) -> list[int]:
            return [places[name] for name in names if name in places and fits(places[name])]

        def is_whole(column: int) -> bool:
            given = [cell for cell in sheet.sample(column) if not cells.is_missing(cell)]
            return 2 * sum(bool(cells.integers([cell])) for cell in given) > len(given)

        def is_empty(column: int) -> bool:
            return all(map(cells.is_missing, sheet.sample(column)))

        chains = find(CHAINS, lambda at: sheet.is_text(at) or is_whole(at))[:1]
        iterations = find(ITERATIONS, is_whole)
        if any(keys[at].startswith(".") for at in iterations):  # then `draw` is the user's own
            iterations = [at for at in iterations if keys[at][0] == "." or keys[at][-1] == "_"]
        variables = find(VARIABLES, sheet.is_text)[:1]
        values = find(VALUES, lambda at: not sheet.is_text(at))[:1]
        known = {*chains, *iterations, *values, *find(ROW_NAMES, lambda at: at == 0)}
        if values and not variables and len(keys) == len(known) + 1:  # names, under any heading
            variables = [at for at in range(len(keys)) if at not in known and sheet.is_text(at)]
        long = (variables[0], values[0]) if variables and values else None
        keyed = [*chains, *(variables if long else ())]
        iterations[1:] = [  # a parameter may be called `draw`
            at for at in iterations[1:] if not keys[at].isalpha() or _counts_up(sheet, at, keyed)
        ]
        counters = find(COUNTERS, lambda at: _counts_up(sheet, at, keyed))
        if not any(sheet.names) and len(keys) > 1 and _is_row_number(sheet, 0):
            counters = [0]
        iterations = iterations or counters[:1]
        has_draws = bool(iterations or long)
        if any(sheet.names) and not (iterations or chains or long):  # stacked chains restart them
            iterations = find(ROW_NAMES, lambda at: at == 0 and _is_row_number(sheet, 0))
        warmup = find(["warmup"], lambda at: set(sheet.sample(at)) <= FLAG_CELLS)

        unused = find([*CHAINS, *ITERATIONS], lambda at: keys[at][0] == "." and is_empty(at))
        if any(sheet.names):
            unused += find(ROW_NAMES, lambda at: at == 0 and (sheet.is_text(0) or is_whole(0)))
            leading = takewhile(lambda at: keys[at] in OLD_ROW_NAMES, range(len(keys)))
            unused += [at for at in leading if _is_row_number(sheet, at)]
            unnamed = [at for at, key in enumerate(keys) if not key]
            unused += [at for at in unnamed if is_empty(at) or _is_row_number(sheet, at)]
        _refuse_other_output(sheet, keys, has_draws=has_draws)
        taken = {*chains, *iterations, *warmup, *unused, *(long or ())}
        others = [at for at in range(len(keys)) if at not in taken]
        walkers = any(keys[at].startswith("walker") for at in chains)
        return cls(sheet, _first(chains), _first(iterations), _first(warmup), long, others, walkers)


def named_columns(origin: str, names: dict[int, str]) -> Columns:
    """Tell the sampler's statistics from the model's scalars."""
    names = _without_groups(names)
    present = set(names.values())
    from_stan = "lp__" in present or "accept_stat__" in present
    recorded: Collection[str] = SAMPLER_COLUMNS if present & SAMPLER_MARKS else ()
    density = None if from_stan else next((n for n in LOG_POSTERIORS if n in present), None)

    def stat_name(name: str) -> str | None:
        if name.endswith(STAT_MARK):
            return name.removesuffix(STAT_MARK)
        if name == density:
            return "lp"
        if name in recorded and name != "lp":
            return name if STAT_NAMES.get(name) in present else STAT_NAMES.get(name, name)
        # PyMC's transformed variables end in two underscores as well.
        is_stans = name.lower() in STAN_STATS or name == "int_time__"
        return stan.stat_name(name) if is_stans else None

    labels = _as_elements(list(names.values()), from_stan)
    return Columns.of(origin, names, stat_name, lambda name: labels.get(name, name))


def _without_groups(names: dict[int, str]) -> dict[int, str]:
    """ArviZ's `to_dataframe` writes `('posterior', 'b[0]', 0)`, or without the group."""
    plain = {}
    grouped = any(name.startswith("('posterior', ") for name in names.values())
    for at, name in names.items():
        if not (parts := ARVIZ_COLUMN.match(name)) or (parts["group"] and not grouped):
            plain[at] = name
        elif parts["group"] in (None, "posterior"):
            plain[at] = parts["name"]
        elif parts["group"] == "sample_stats":
            plain[at] = parts["name"] + STAT_MARK
    return plain


def _as_elements(names: list[str], from_stan: bool) -> dict[str, str]:
    """Labels for the names that spell out a whole array. A lone `sigma.2` is only a name."""
    labels = [table_label(name) for name in names]
    if from_stan:
        labels = [label if "[" in label else stan_label(label) for label in labels]
    if labels == names:
        return {}
    return {
        names[column]: labels[column]
        for array in arrays(labels)
        if array.axes and all(axis[0] in (0, 1, "real") for axis in array.axes)
        for column in array.columns
    }


def might_be_stat(name: str) -> bool:
    return name.endswith("__") or name in SAMPLER_COLUMNS or name in LOG_POSTERIORS


def _key(name: str) -> str:
    """A name as the lists above spell it. R turns `Chain ID` into `Chain.ID`."""
    key = name.lower().replace(" ", "_")
    return key.replace(".", "_").rstrip("_#") if LOOSELY_SPELT.fullmatch(key) else key


def _first(columns: list[int]) -> int | None:
    return columns[0] if columns else None


def _is_row_number(sheet: Sheet, column: int) -> bool:
    numbers = cells.integers(sheet.sample(column)[:10]) or []
    return cells.is_counter(numbers) and (len(numbers) > 4 or numbers[:3] == [1, 2, 3])


def _counts_up(sheet: Sheet, column: int, keys: list[int]) -> bool:
    """Whether the column rises along the first chain."""
    numbers = cells.integers(sheet.sample(column)) or []
    owners = list(zip(*(sheet.sample(key) for key in keys), numbers, strict=False))
    own = [owner[-1] for owner in owners if owner[:-1] == owners[0][:-1]][:10]
    if len(own) > 4 and own[0] == 1 < own[1]:  # MrBayes and MCMCTree count 1, 100, 200, ...
        own = own[1:]
    return cells.is_counter(own) or (len(own) == 1 and own[0] in (0, 1))


def _refuse_other_output(sheet: Sheet, keys: list[str], has_draws: bool) -> None:
    for name, method in stan.NOT_MCMC_COLUMNS.items():
        if name in keys:
            raise sheet.error(f"has the column {name} of Stan's {method} method, so is not MCMC")
    weights = {"weight", "weights"} if LIKELIHOODS & set(keys) else set()
    if found := sorted((WEIGHTED | weights) & set(keys)):
        raise sheet.error(
            f"has the column {found[0]}: nested or weighted samples are not MCMC. If it counts "
            "steps, repeat each row that often and remove it"
        )
    if has_draws or not keys:
        return
    summaries = sum(bool(SUMMARY_COLUMN.fullmatch(key)) for key in keys)
    diagnostics = sum(bool(DIAGNOSTIC_COLUMN.fullmatch(key)) for key in keys)
    labels = next((sheet.sample(at) for at in range(min(2, len(keys))) if sheet.is_text(at)), [])
    distinct = len(set(labels)) == len(labels) > 0
    alike = len({re.sub(r"\d+", "", label) for label in labels}) == 1 and "[" not in labels[0]
    is_labelled = distinct and (summaries > 1 or not alike)
    if is_labelled or (labels and summaries > 2) or (diagnostics and summaries > 1):
        raise sheet.error(SUMMARY_TABLE)
