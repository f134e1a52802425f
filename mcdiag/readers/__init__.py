"""Any source of draws in, a tree in ArviZ's layout out. Only this layer knows of formats."""

from mcdiag.readers.converting import convert
from mcdiag.readers.loading import load, trace_of

__all__ = ["convert", "load", "trace_of"]
