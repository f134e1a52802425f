"""Copy a span of scalars out of the variables that store them."""

import numpy as np

from mcdiag.numerics.layout import scalars_first
from mcdiag.trace import Floats, Trace


def read(trace: Trace, span: range) -> Floats:
    """The draws in use of consecutive scalars, as (scalar, chain, draw)."""
    out = np.empty((len(span), trace.chains, trace.draws))
    number = int(np.searchsorted(trace.offsets, span.start, side="right")) - 1
    filled, start = 0, span.start - int(trace.offsets[number])
    while filled < len(span):
        variable = trace.variables[number]
        count = min(variable.size - start, len(span) - filled)
        stored = variable.data.values
        try:
            part = stored.reshape((*stored.shape[:2], -1), copy=False)[..., start : start + count]
        except ValueError:  # the axes cannot be flattened in place
            part = stored[:, :, *np.unravel_index(range(start, start + count), stored.shape[2:])]
        scalars_first(trace.in_use(part).astype(np.float64, copy=False), out[filled:][:count])
        number, filled, start = number + 1, filled + count, 0
    return out
