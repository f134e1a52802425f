"""An audit for a terminal. Users' text goes in as text, never as markup."""

import textwrap
from typing import TYPE_CHECKING

from mcdiag.findings import Finding
from mcdiag.report.table import table_text
from mcdiag.text import counted, listed, printable

if TYPE_CHECKING:
    from rich.text import Text

    from mcdiag.auditing import Audit

STYLES = {"pass": "bold green", "note": "bold", "warn": "bold yellow", "fail": "bold red"}
ROWS_SHOWN = 8


def headline(audit: "Audit") -> str:
    """The verdict in plain words."""
    if audit.verdict == "pass":
        return "No problem found."
    consequence = {
        "warn": "Look at this before you use the estimates.",
        "fail": "Do not use these estimates.",
    }
    return f"{audit.findings[0].title}. {consequence[audit.verdict]}"


def skipped_lines(audit: "Audit") -> list[str]:
    """One line for each thing that skipped checks need."""
    by_need: dict[str, list[str]] = {}
    for skip in audit.skipped:
        by_need.setdefault(skip.needs, []).append(skip.code)
    return [
        f"{listed(codes, most=len(codes))} (need{'s' if len(codes) == 1 else ''} {need})"
        for need, codes in by_need.items()
    ]


def audit_text(audit: "Audit", width: int = 100) -> "Text":
    from rich.text import Text

    def wrapped(words: str, indent: str = "") -> str:
        lines = textwrap.wrap(
            printable(words),
            width,
            initial_indent=indent,
            subsequent_indent=indent,
            break_long_words=False,
            break_on_hyphens=False,
        )
        return "\n".join(lines) + "\n"

    trace, text = audit.evidence.trace, Text()
    text.append(audit.verdict.upper(), STYLES[audit.verdict]).append(
        f"  {headline(audit)}\n", "bold"
    )
    size = f"{counted(trace.chains, 'chain')} of {counted(trace.draws, 'draw')}"
    text.append(f"{size}, {counted(trace.scalars, 'scalar')}\n")
    for notice in audit.notices:
        text.append(wrapped(notice))

    for found in audit.findings:
        text.append(f"\n{found.severity}: {found.code}", STYLES[found.severity])
        text.append(f"  {found.title}\n", "bold")
        for paragraph in _paragraphs(found):
            text.append(wrapped(paragraph, "  "))

    rows = audit.summary
    if len(rows) > ROWS_SHOWN:
        rows = rows.sort_values("ess_bulk", kind="stable").head(ROWS_SHOWN)
        text.append(f"\nThe {ROWS_SHOWN} scalars with the lowest bulk ESS:", "bold")
    text.append(f"\n{table_text(rows, hidden=('q50', 'mcse_sd'))}\n\n")
    for line in skipped_lines(audit):
        text.append(wrapped(f"Not checked: {line}"), "dim")
    text.rstrip()
    return text


def _paragraphs(found: Finding) -> list[str]:
    explained = [f"This also explains: {', '.join(found.symptoms)}."] if found.symptoms else []
    advice = found.advice if found.severity == "note" else f"What to do: {found.advice}"
    return [found.message, *explained, advice]
