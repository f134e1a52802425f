"""The summary for people: each estimate with the digits that its MCSE supports."""

import math

import pandas as pd

from mcdiag.text import printable

UNDEFINED = "-"


def rounded(summary: pd.DataFrame) -> pd.DataFrame:
    """The table as text. Quantiles are rounded like the mean, or finer if they lie close."""
    columns = {name: summary[name].tolist() for name in summary.columns}
    quantiles = [name for name in columns if name.startswith("q")]
    spans = (summary[quantiles].max(axis=1) - summary[quantiles].min(axis=1)).tolist()
    # Under heavy tails the mean's error says nothing about the quantiles'.
    quantile_errors = [
        min(error, span / 20) if span > 0 else error
        for error, span in zip(columns["mcse_mean"], spans, strict=True)
    ]
    errors = {"mean": columns["mcse_mean"], "sd": columns["mcse_sd"]}
    errors |= dict.fromkeys(quantiles, quantile_errors)
    text = {}
    for name, values in columns.items():
        if name in errors:
            text[name] = [_to_error(*pair) for pair in zip(values, errors[name], strict=True)]
        elif name.startswith("mcse"):
            text[name] = [_to_error(value, value / 10) for value in values]
        else:
            form = ".3f" if name == "rhat" else ".0f"
            text[name] = [UNDEFINED if math.isnan(v) else format(v, form) for v in values]
    return pd.DataFrame(text, summary.index)


def table_text(summary: pd.DataFrame, hidden: tuple[str, ...] = ()) -> str:
    from rich.cells import cell_len

    labels = ["", *map(printable, summary.index)]
    widest = max(map(cell_len, labels))
    columns = [[label + " " * (widest - cell_len(label)) for label in labels]]
    for name, column in rounded(summary).drop(columns=list(hidden)).items():
        cells = [str(name), *column.tolist()]
        width = max(map(len, cells))
        columns.append([cell.rjust(width) for cell in cells])
    return "\n".join("  ".join(row) for row in zip(*columns, strict=True))


def _to_error(value: float, error: float) -> str:
    """`value` down to the first significant digit of `error`."""
    if math.isnan(value):
        return UNDEFINED
    if not (0 < error < math.inf and math.isfinite(value)):
        return f"{value:.6g}"
    last = math.floor(math.log10(error))
    first = math.floor(math.log10(abs(value))) if value else last
    if -8 <= last <= 5 and -6 <= max(first, last) < 12:
        return f"{round(value, -last) + 0.0:.{max(-last, 0)}f}"
    return f"{value:.{min(max(first - last, 0), 16)}e}"
