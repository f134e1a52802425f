"""Results in order, with only a few tasks in flight: that bounds memory and Ctrl-C's wait."""

import itertools
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

import numba

Result = TypeVar("Result")
Task = TypeVar("Task")


def in_threads(work: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Work on all cores."""
    threads = numba.config.NUMBA_NUM_THREADS
    return _in_order(work, tasks, threads, 2 * threads) if threads > 1 else map(work, tasks)


def one_ahead(read: Callable[[Task], Result], tasks: Iterable[Task]) -> Iterator[Result]:
    """Read the next while the caller uses the last."""
    return _in_order(read, tasks, threads=1, ahead=1)


def _in_order(
    work: Callable[[Task], Result], tasks: Iterable[Task], threads: int, ahead: int
) -> Iterator[Result]:
    tasks = iter(tasks)
    opening = list(itertools.islice(tasks, 2))
    if len(opening) < 2:
        yield from map(work, opening)
        return
    pool = ThreadPoolExecutor(threads)  # a pool per call is safe across a fork
    try:
        pending: deque[Future[Result]] = deque(pool.submit(work, task) for task in opening)
        opening.clear()
        while pending:
            more = itertools.islice(tasks, ahead + 1 - len(pending))
            pending.extend(pool.submit(work, task) for task in more)
            yield pending.popleft().result()
    finally:
        pool.shutdown(cancel_futures=True)
