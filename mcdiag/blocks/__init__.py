"""Work through a trace's scalars block by block, so that nothing holds the whole array."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Any, TypeVar

import numpy as np

from mcdiag.blocks import local
from mcdiag.blocks.batch import spans
from mcdiag.blocks.sources import sources_of
from mcdiag.blocks.threads import in_threads
from mcdiag.trace import Floats, Ints, Trace

__all__ = ["fetch", "in_threads", "map_blocks", "spans"]

Result = TypeVar("Result")


def map_blocks(
    trace: Trace,
    function: Callable[[Floats, int], Result],
    merge: Callable[[Iterable[Result]], Result] | None = None,
) -> Iterator[Result]:
    """Yield `function(draws, first)` for each block in order, computed on all cores or by Dask.

    `draws` is a fresh (scalar, chain, draw) array, and `first` the number of its first scalar.
    Where blocks end depends on how the trace is stored. If `merge` can make one result of
    neighbouring ones, Dask's workers use it, so that less comes back.
    """
    each, number = sources_of(trace).each, 0
    for is_here, run in itertools.groupby(each, lambda s: isinstance(s, np.ndarray | local.Lazy)):
        sources: list[Any] = list(run)
        first = int(trace.offsets[number])
        number += len(sources)
        if is_here:
            yield from local.compute(trace, sources, first, function)
        else:
            from mcdiag.blocks import remote

            yield from remote.compute(trace, sources, first, function, merge)


def fetch(trace: Trace, scalars: Sequence[int] | Ints) -> Floats:
    """The draws of a few chosen scalars, as (scalar, chain, draw)."""
    out = np.empty((len(scalars), trace.chains, trace.draws))
    if len(scalars):
        for row, stored in enumerate(sources_of(trace).pick([int(n) for n in scalars])):
            out[row] = trace.in_use(stored)
    return out
