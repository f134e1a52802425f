"""MCMC convergence diagnostics that name the failure, show it and say what to do."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from mcdiag.errors import InputError, InputWarning

if TYPE_CHECKING:
    from mcdiag import plots
    from mcdiag.auditing import Audit, audit
    from mcdiag.coda import gelman_rubin, geweke, heidelberger_welch, raftery_lewis
    from mcdiag.findings import Finding, Skipped
    from mcdiag.readers import convert, load
    from mcdiag.statistics import (
        autocorrelation,
        bfmi,
        ess_bulk,
        ess_mean,
        ess_quantile,
        ess_sd,
        ess_tail,
        mcse_mean,
        mcse_quantile,
        mcse_sd,
        pareto_khat,
        rhat,
        rhat_basic,
        rhat_nested,
        summary,
    )

__version__ = "0.1.0"

__all__ = [
    "Audit",
    "Finding",
    "InputError",
    "InputWarning",
    "Skipped",
    "audit",
    "autocorrelation",
    "bfmi",
    "convert",
    "ess_bulk",
    "ess_mean",
    "ess_quantile",
    "ess_sd",
    "ess_tail",
    "gelman_rubin",
    "geweke",
    "heidelberger_welch",
    "load",
    "mcse_mean",
    "mcse_quantile",
    "mcse_sd",
    "pareto_khat",
    "plots",
    "raftery_lewis",
    "rhat",
    "rhat_basic",
    "rhat_nested",
    "summary",
]

_HOMES = {
    **dict.fromkeys(["Audit", "audit"], "auditing"),
    **dict.fromkeys(["Finding", "Skipped"], "findings"),
    **dict.fromkeys(["convert", "load"], "readers"),
    **dict.fromkeys(["gelman_rubin", "geweke", "heidelberger_welch", "raftery_lewis"], "coda"),
}


def __getattr__(name: str) -> Any:
    """Import on first use, so that `import mcdiag` and `--help` wait for no heavy library."""
    if name not in __all__:
        raise AttributeError(f"module 'mcdiag' has no attribute {name!r}")
    if name == "plots":
        return import_module("mcdiag.plots")
    return getattr(import_module(f"mcdiag.{_HOMES.get(name, 'statistics')}"), name)


def __dir__() -> list[str]:
    return [*__all__, "__version__"]
