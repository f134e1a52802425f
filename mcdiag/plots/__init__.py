"""Diagnostic figures. Each takes any source, or an audit, and returns a matplotlib Figure."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mcdiag.plots.exhibits.choice import finding
    from mcdiag.plots.kinds.autocorrelation import autocorrelation
    from mcdiag.plots.kinds.energy import energy
    from mcdiag.plots.kinds.ess import ess
    from mcdiag.plots.kinds.evolution import evolution
    from mcdiag.plots.kinds.modes import modes
    from mcdiag.plots.kinds.overview import overview
    from mcdiag.plots.kinds.pairs import pairs
    from mcdiag.plots.kinds.rank import rank
    from mcdiag.plots.kinds.rank_ecdf import rank_ecdf
    from mcdiag.plots.kinds.running_mean import running_mean
    from mcdiag.plots.kinds.trace import trace

__all__ = [
    "autocorrelation",
    "energy",
    "ess",
    "evolution",
    "finding",
    "modes",
    "overview",
    "pairs",
    "rank",
    "rank_ecdf",
    "running_mean",
    "trace",
]

KINDS = tuple(name for name in __all__ if name != "finding")  # which takes only an audit


def __getattr__(name: str) -> Any:
    """Import on first use, so that listing the kinds does not wait for matplotlib."""
    if name not in __all__:
        raise AttributeError(f"module 'mcdiag.plots' has no attribute {name!r}")
    home = f"kinds.{name}" if name in KINDS else "exhibits.choice"
    return getattr(import_module(f"mcdiag.plots.{home}"), name)


def __dir__() -> list[str]:
    return [*__all__, "KINDS"]
