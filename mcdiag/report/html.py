"""An audit as one self-contained page, and as a card for a notebook."""

import base64
from functools import cache
from typing import TYPE_CHECKING, Any, NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined

from mcdiag import __version__
from mcdiag.findings import TITLES
from mcdiag.report import methods
from mcdiag.report.table import rounded
from mcdiag.report.terminal import headline, skipped_lines
from mcdiag.text import counted, listed, printable
from mcdiag.trace import SOURCES, Ints

if TYPE_CHECKING:
    from mcdiag.auditing import Audit
    from mcdiag.plots.figure import Figure

DPI = 180
WORST_SCALARS = 4
ROWS_A_PAGE = 25
MOST_ROWS = 20_000


class Picture(NamedTuple):
    png: str  # in base64
    width: int
    height: int
    description: str


def page(audit: "Audit") -> str:
    """The whole report."""
    from mcdiag import plots
    from mcdiag.plots.exhibits.choice import figure_for
    from mcdiag.plots.view import view_of

    view = view_of(audit, None, None)
    worst = WORST_SCALARS if view.trace.scalars > WORST_SCALARS + 2 else None
    figures = [figure_for(audit, finding) for finding in audit.findings]
    return _render(
        "page.html",
        audit,
        exhibits=[figure and _picture(figure) for figure in figures],
        overview=_picture(plots.overview(view)),
        worst=[_picture(plot(view, most=worst)) for plot in (plots.trace, plots.rank)],
        table=_table(audit, view.worst_first),
        methods=methods.paragraph(audit),
        inputs=_inputs(audit),
        titles=TITLES,
        outcomes=_outcomes(audit),
    )


def card(audit: "Audit") -> str:
    """The verdict and the findings, with no script and no style that reaches outside it."""
    return _render("card.html", audit)


def _render(template: str, audit: "Audit", **more: Any) -> str:
    trace = audit.evidence.trace
    size = f"{counted(trace.chains, 'chain')} of {counted(trace.draws, 'draw')}"
    return (
        _templates()
        .get_template(template)
        .render(
            audit=audit,
            headline=headline(audit),
            size=f"{size}, {counted(trace.scalars, 'scalar')}",
            extremes=methods.extremes(audit),
            skipped=skipped_lines(audit),
            sources=str(trace.tree.attrs.get(SOURCES, "")).splitlines(),
            version=__version__,
            **more,
        )
    )


@cache
def _templates() -> Environment:
    templates = Environment(
        loader=PackageLoader("mcdiag.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.filters["printable"] = printable
    templates.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return templates


def _picture(figure: "Figure") -> Picture:
    from mcdiag.plots.png import rendered, small_png

    image = rendered(figure, DPI)
    description = ". ".join(text.get_text().replace("\n", " ") for text in figure.texts)
    return Picture(base64.b64encode(small_png(image)).decode(), *image.size, description)


def _table(audit: "Audit", worst_first: Ints) -> dict[str, Any]:
    """Rows of text, the worst first. Each ends with its place in the source and its findings."""
    kept = worst_first[:MOST_ROWS]
    text = rounded(audit.summary.iloc[kept])
    faults = [finding for finding in audit.findings if finding.severity != "note"]
    rows = [
        [printable(label), *cells, " ".join(f.code for f in faults if label in f.involved), place]
        for label, cells, place in zip(text.index, text.values.tolist(), kept.tolist(), strict=True)
    ]
    return {
        "columns": ["scalar", *text.columns, "findings"],
        "rows": rows,
        "left_out": len(worst_first) - len(kept),
        "page": ROWS_A_PAGE,
    }


def _outcomes(audit: "Audit") -> dict[str, str]:
    """For each check that ran: "clear", "symptom", or the severity of its finding."""
    outcomes = dict.fromkeys(audit.checked, "clear")
    for finding in audit.findings:
        outcomes |= dict.fromkeys(finding.symptoms, "symptom")
    return outcomes | {finding.code: finding.severity for finding in reversed(audit.findings)}


def _inputs(audit: "Audit") -> dict[str, str]:
    trace, settings = audit.evidence.trace, audit.evidence.settings
    names = [variable.name for variable in trace.variables]
    density = "none"
    if settings.log_density is not None:
        density = f"given, with up to {counted(settings.max_evaluations, 'evaluation')}"
        density += f", of {', '.join(settings.density_vars)}" if settings.density_vars else ""
    return {
        "Variables": listed(names, most=40),
        "Burn-in dropped": f"{counted(trace.burn_in, 'draw')} a chain" if trace.burn_in else "none",
        "R-hat limit": f"{settings.rhat_max or 'none fixed: chains are compared with chance'}",
        "ESS wanted": f"{settings.ess_wanted:,g}{' for every scalar' if settings.ess_min else ''}",
        "Log density": density,
        "Checks ignored": ", ".join(settings.ignore) or "none",
    }
