"""What the four diagnostics share: a source and settings in, a labelled table out."""

from collections.abc import Callable
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from mcdiag.blocks import map_blocks
from mcdiag.errors import InputError
from mcdiag.trace import Floats, Trace

Columns = dict[str, NDArray[Any]]


def check_between(low: float, high: float, **settings: object) -> None:
    for name, value in settings.items():
        if not isinstance(value, Real) or not low < float(value) < high:
            raise InputError(f"{name} must be a number above {low} and below {high}, not {value!r}")


def require_draws(trace: Trace, least: int, who: str) -> None:
    if trace.draws < least:
        raise InputError(f"{who} needs {least:,} draws a chain, but has {trace.draws:,}")


def by_scalar(trace: Trace, diagnose: Callable[[Floats], Columns]) -> pd.DataFrame:
    """A row for each scalar, from a function of (scalar, chain, draw) blocks."""
    return _table(trace, diagnose, pd.Index(trace.labels, name="scalar"))


def by_chain(trace: Trace, diagnose: Callable[[Floats], Columns]) -> pd.DataFrame:
    """A row for each scalar and chain, from a function of (row, draw) blocks."""
    chains = trace.tree["posterior"].to_dataset()["chain"].values
    index = pd.MultiIndex.from_product([trace.labels, chains.tolist()], names=["scalar", "chain"])
    return _table(trace, lambda draws: diagnose(draws.reshape(-1, trace.draws)), index)


def _table(trace: Trace, diagnose: Callable[[Floats], Columns], index: pd.Index) -> pd.DataFrame:
    def quietly(draws: Floats, _: int) -> Columns:
        with np.errstate(all="ignore"):  # 0 / 0 is how a constant comes to be NaN
            return diagnose(draws)

    parts = list(map_blocks(trace, quietly))
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}
    table = pd.DataFrame(columns, index)
    if notices := trace.notices:
        table.attrs["notices"] = notices
    return table


def standardise(rows: Floats) -> tuple[Floats, Floats, Floats]:
    """Write each row as origin + unit × values, and return the values, origins and units.

    The values are at most 4, so no square overflows, and exactly 0 for a constant.
    A row with a NaN or infinite draw becomes NaN throughout.
    """
    largest = np.maximum(rows.max(axis=1), -rows.min(axis=1))
    power_of_two = np.ldexp(0.5, np.frexp(largest)[1])  # by which dividing is exact
    unit = np.where(np.isfinite(largest), power_of_two, np.nan)
    values = rows / unit[:, None]
    values -= values[:, -1:].copy()
    return values, rows[:, -1], unit
