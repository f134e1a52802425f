"""Compute on the user's Dask scheduler, from which only results and chosen scalars come back."""

import itertools
import math
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import CancelledError
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, TypeVar
from uuid import uuid4

import dask
import dask.array
import dask.multiprocessing
import numpy as np
import xarray as xr
from dask.callbacks import Callback

from mcdiag.blocks import allocator, batch, tiling
from mcdiag.blocks.batch import Batch, Stored, packed, pick
from mcdiag.blocks.store import ExplainedError, Store, reading
from mcdiag.progress import progress
from mcdiag.trace import Floats, Ints, Trace

Result = TypeVar("Result")
Merge = Callable[[Iterable[Result]], Result]

TASKS_WANTED = 64
FEWEST_SLABS_IN_PLACE = 8  # with fewer, fetching a scalar would cost most of a pass
MERGED_AT_ONCE = 8
POLL_SECONDS = 0.01


def scheduler() -> Any:
    """The user's choice, or None for Dask's own threads."""
    return dask.base.get_scheduler()


def scheduler_is_local() -> bool:
    """Whether the scheduler's memory is this machine's."""
    local = (None, dask.threaded.get, dask.local.get_sync, dask.multiprocessing.get)
    return scheduler() in local


def _client() -> Any:
    """None unless the scheduler is a `dask.distributed` one."""
    owner = getattr(scheduler(), "__self__", None)
    return owner if hasattr(owner, "gather") else None


def task_values(total: int) -> int:
    return min(max(total // TASKS_WANTED, batch.BLOCK_VALUES), tiling.TILE_VALUES)


class Remote:
    """A variable as a Dask array whose chunks are slabs."""

    def __init__(self, store: Store, may_keep: bool) -> None:
        layout, values = store.tiling, task_values(store.size)
        few = math.prod(layout.slab(0)) * FEWEST_SLABS_IN_PLACE > store.size
        self.name, self.size = store.name, store.size
        self.to_keep = may_keep and (few or not layout.has_slabs)
        slab = layout.free_slab(values) if self.to_keep else layout.slab(values)
        if store.stored.chunks is None:
            tile = layout.tile(values) if self.to_keep else slab
            meta = np.empty((0,) * store.ndim, store.dtype)
            array = dask.array.from_array(store, tile, name=False, fancy=False, meta=meta)
        else:
            array = store.stored.data.transpose(store.axes)
        self.array = array.rechunk(slab)

    def slabs(self) -> list[tuple[Any, int]]:
        """Each slab's `Delayed`, and its number of scalars."""
        sizes = map(math.prod, itertools.product(*self.array.chunks[2:]))
        return list(zip(self.array.to_delayed(optimize_graph=False).flat, sizes, strict=True))

    def picks(self, scalars: Ints) -> list[Any]:
        """A `Delayed` for each slab that has some of these scalars."""
        tasks, first = [], 0
        for slab, size in self.slabs():
            if len(inside := scalars[(first <= scalars) & (scalars < first + size)]):
                tasks.append(dask.delayed(pick)(slab, inside - first))
            first += size
        return tasks


def compute(
    trace: Trace,
    sources: Sequence[Remote],
    first: int,
    function: Callable[[Floats, int], Result],
    merge: Merge[Result] | None,
) -> Iterator[Result]:
    """The results for the blocks of neighbouring variables, whose first scalar is `first`."""
    _keep(sources)
    # Only which draws are in use travels, and not the trace's data.
    job = _Job(replace(trace, tree=xr.DataTree(), variables=()), function, merge)
    stored_draws = math.prod(sources[0].array.shape[:2])
    most = task_values(sum(source.size for source in sources)) // stored_draws
    slabs = ((slab, slab[1]) for source in sources for slab in source.slabs())
    run_job, tasks = dask.delayed(job, name=f"mcdiag-job-{uuid4().hex}", traverse=False), []
    for run in packed(slabs, most):
        tasks.append(dask.delayed(_Job.run)(run_job, first, *(slab for slab, _ in run)))
        first += sum(scalars for _, scalars in run)
    wanted = tasks
    while merge and len(wanted) > 1:
        groups = packed(((task, 1) for task in wanted), MERGED_AT_ONCE)
        wanted = [dask.delayed(_Job.combine)(run_job, *group) for group in groups]
    for results in _results("Computing", sources, wanted, tasks):
        yield from results


def pick_all(wanted: Sequence[tuple[Remote, Ints]]) -> list[Stored]:
    """The (chain, draw, scalar) draws of some ascending scalars of each source, in one request."""
    sources = [source for source, _ in wanted]
    _keep(sources)
    each = [source.picks(scalars) for source, scalars in wanted]
    tasks = list(itertools.chain(*each))
    parts = iter(_results("Reading", sources, tasks, tasks))
    return [np.concatenate([next(parts) for _ in own], axis=2) for own in each]


def _keep(sources: Sequence[Remote]) -> None:
    """Leave with the scheduler the slabs that are dear to make again."""
    if dear := [source for source in sources if source.to_keep]:
        arrays, client = [source.array for source in dear], _client()
        with reading(source.name for source in dear):
            kept = client.persist(arrays) if client else dask.persist(*arrays)
        for source, array in zip(dear, kept, strict=True):
            source.array, source.to_keep = array, False


class _FunctionFailed(Exception):
    """Carries an error of the block function, so that it is not taken for one of reading."""


@dataclass(frozen=True)
class _Job:
    trace: Trace
    function: Callable[[Floats, int], Any]
    merge: Merge[Any] | None

    def run(self, first: int, *slabs: Stored) -> list[Any]:
        held = Batch(self.trace, [np.asarray(slab) for slab in slabs])
        results = (self.function(held.block(span), first + span.start) for span in held.spans())
        with allocator.retaining():
            return self.combine(results)

    def combine(self, *parts: Iterable[Any]) -> list[Any]:
        results = itertools.chain(*parts)
        try:
            return [self.merge(results)] if self.merge else list(results)
        except Exception as error:
            raise _FunctionFailed(error) from error


def _results(
    description: str, sources: Sequence[Remote], wanted: list[Any], steps: list[Any]
) -> list[Any]:
    """Compute `wanted`, showing progress by the `steps` on the way."""
    run = partial(_on_cluster, client) if (client := _client()) else _on_scheduler
    with progress(description, len(steps)) as advance, reading(s.name for s in sources):
        try:
            return run(wanted, steps, advance)
        except _FunctionFailed as failed:
            error = failed.args[0]
    raise error


def _on_scheduler(
    wanted: list[Any], steps: list[Any], advance: Callable[[float], None]
) -> list[Any]:
    keys = {step.key for step in steps}
    with Callback(posttask=lambda key, *_: advance(key in keys)):
        return list(dask.compute(*wanted))


def _on_cluster(
    client: Any, wanted: list[Any], steps: list[Any], advance: Callable[[float], None]
) -> list[Any]:
    from distributed import KilledWorker

    pending = client.compute(steps + wanted)
    futures, pending = pending[len(steps) :], pending[: len(steps)]
    try:
        while pending:
            time.sleep(POLL_SECONDS)
            before = len(pending)
            pending = [step for step in pending if not _has_finished(step)]  # frees their results
            advance(before - len(pending))
        return list(client.gather(futures))
    except (KilledWorker, CancelledError) as error:
        raise ExplainedError(f"the Dask cluster could not finish the work: {error}") from error
    finally:
        for future in futures + pending:  # the scheduler drops what nobody waits for
            future.release()


def _has_finished(future: Any) -> bool:
    if future.status in ("error", "cancelled"):
        future.result()
    return bool(future.status == "finished")
