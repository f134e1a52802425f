"""The classical diagnostics, as R's coda computes them. They do not enter an audit's verdict."""

from mcdiag.coda.gelman import gelman_rubin
from mcdiag.coda.geweke_z import geweke
from mcdiag.coda.heidelberger import heidelberger_welch
from mcdiag.coda.raftery import raftery_lewis

__all__ = ["gelman_rubin", "geweke", "heidelberger_welch", "raftery_lewis"]
