"""Work through a trace's scalars block by block, so that nothing holds the whole array."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numba
import numpy as np

from mcdiag.blocks.reading import read
from mcdiag.progress import progress
from mcdiag.trace import Floats, Ints, Trace

Result = TypeVar("Result")
Task = TypeVar("Task")

BLOCK_VALUES = 2**18  # small enough for the cache, large enough to outweigh Python's overhead

# glibc hands freed memory back to the system unless it has seen a larger piece freed. Without
# this, every block would fault its pages in anew, which doubles the time.
np.empty(31 * 2**20, np.uint8)


def map_blocks(trace: Trace, function: Callable[[Floats, int], Result]) -> Iterator[Result]:
    """Yield `function(draws, first)` for each block in order, computed on all cores.

    `draws` is a fresh (scalar, chain, draw) array, and `first` the number of its first scalar.
    """
    blocks = spans(trace.scalars, trace.chains * trace.draws)
    with progress("Computing", len(blocks)) as advance:
        for result in in_threads(lambda span: function(read(trace, span), span.start), blocks):
            advance(1)
            yield result


def fetch(trace: Trace, scalars: Sequence[int] | Ints) -> Floats:
    """The draws of a few chosen scalars, as (scalar, chain, draw)."""
    out = np.empty((len(scalars), trace.chains, trace.draws))
    for row, scalar in enumerate(scalars):
        out[row] = read(trace, range(scalar, scalar + 1))[0]
    return out


def spans(scalars: int, draws_each: int) -> list[range]:
    step = max(1, BLOCK_VALUES // draws_each)
    return [range(start, min(start + step, scalars)) for start in range(0, scalars, step)]


def in_threads(work: Callable[[Task], Result], tasks: Sequence[Task]) -> Iterable[Result]:
    """Results in order, with only a few tasks in flight: that bounds memory and Ctrl-C's wait."""
    threads = min(numba.config.NUMBA_NUM_THREADS, len(tasks))
    if threads <= 1:
        yield from map(work, tasks)
        return
    pool = ThreadPoolExecutor(threads)  # a pool per call is safe across a fork
    pending: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            pending.append(pool.submit(work, task))
            if len(pending) > 2 * threads:
                yield pending.popleft().result()
        while pending:
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
