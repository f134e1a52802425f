"""An audit and a summary for programs: JSON and CSV, at full precision."""

import json
import math
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, TextIO

import numpy as np
import pandas as pd

from mcdiag import __version__
from mcdiag.text import printable
from mcdiag.trace import SOURCES

if TYPE_CHECKING:
    from mcdiag.auditing import Audit

SCHEMA_VERSION = 1
FINDING_FIELDS = [
    "code",
    "severity",
    "title",
    "message",
    "advice",
    "scalars",
    "chains",
    "evidence",
    "symptoms",
]


def audit_data(audit: "Audit") -> dict[str, Any]:
    trace, settings = audit.evidence.trace, audit.evidence.settings
    return {
        "schema_version": SCHEMA_VERSION,
        "verdict": audit.verdict,
        "findings": [
            {name: _plain(getattr(found, name)) for name in FINDING_FIELDS}
            for found in audit.findings
        ],
        "skipped": [{"code": skip.code, "needs": skip.needs} for skip in audit.skipped],
        "notices": audit.notices,
        "run": {
            "sources": str(trace.tree.attrs.get(SOURCES, "")).splitlines(),
            "chains": trace.chains,
            "draws": trace.draws,
            "scalars": trace.scalars,
            "burn_in": trace.burn_in,
        },
        "settings": _plain({**vars(settings), "log_density": settings.log_density is not None}),
        "mcdiag_version": __version__,
        "summary": summary_data(audit.summary),
    }


def summary_data(summary: pd.DataFrame) -> dict[str, dict[str, Any]]:
    rows = zip(summary.index, summary.to_numpy().tolist(), strict=True)
    columns = list(summary.columns)
    return {label: dict(zip(columns, map(_number, row), strict=True)) for label, row in rows}


def write_json(data: object, stream: TextIO) -> None:
    json.dump(data, stream, indent=2, allow_nan=False)
    stream.write("\n")


def as_csv(summary: pd.DataFrame) -> str:
    """A label that a spreadsheet would run as a formula gets a leading apostrophe."""
    labels = [printable(label) for label in summary.index]
    safe = [f"'{label}" if label.lstrip().startswith(tuple("=+-@")) else label for label in labels]
    return summary.set_axis(safe).to_csv(index_label="scalar", lineterminator="\n")


def _number(value: float) -> float | str | None:
    """JSON has neither NaN nor infinity."""
    if math.isfinite(value):
        return value
    return None if math.isnan(value) else "Infinity" if value > 0 else "-Infinity"


def _plain(value: Any) -> Any:
    if isinstance(value, np.ndarray | np.generic):
        value = value.tolist()
    if isinstance(value, Mapping):
        return {key: _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    return _number(value) if isinstance(value, float) else value
