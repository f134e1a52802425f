"""Where each variable of a run is read from, and what is remembered between passes."""

from functools import cached_property
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary, WeakValueDictionary

import numpy as np

from mcdiag.blocks.batch import Stored, pick
from mcdiag.blocks.cluster import current_client
from mcdiag.blocks.local import Lazy
from mcdiag.blocks.store import Store, memory_map
from mcdiag.trace import SOURCE_NAME, SOURCES, Ints, Trace, Variable

if TYPE_CHECKING:
    from mcdiag.blocks.remote import Remote
    from mcdiag.blocks.store import Data

KEPT_BYTES = 2**28  # of the smallest variables, in all
PICKED_BYTES = 2**26  # of the scalars fetched last
FEWEST_PICKED = 16


class Sources:
    """Shared by all traces with the same variables, and gone with the last of them."""

    def __init__(self, trace: Trace) -> None:
        self._variables, self._offsets, self._tree = trace.variables, trace.offsets, trace.tree
        self._picked: dict[int, Stored] = {}  # the least recently used first
        self._scheduler: object = None
        self._open_all()

    def follow_scheduler(self) -> None:
        """Start afresh under another scheduler: what the last one kept may be gone."""
        changed = self._client is not current_client()
        if self._uses_dask:
            from mcdiag.blocks import remote

            changed |= remote.scheduler() != self._scheduler
        if changed:
            self._open_all()

    def _open_all(self) -> None:
        self._client, self._uses_dask = current_client(), False
        opened, room = {}, KEPT_BYTES
        stored = [(v.data.nbytes, n) for n, v in enumerate(self._variables) if _is_stored(v.data)]
        for size, number in sorted(stored):
            room -= size
            opened[number] = self._open(self._variables[number], small=room >= 0)
        self.each: list[Stored | Lazy | Remote] = [
            opened.get(number) or variable.data.values
            for number, variable in enumerate(self._variables)
        ]

    def _open(self, variable: Variable, small: bool) -> "Lazy | Remote":
        data = variable.data
        stored = self._as_stored.get(variable.name, data)
        is_transposed = stored.dims != data.dims and stored.sizes == data.sizes
        path = data.encoding.get("source") or self._tree.attrs.get(SOURCES)
        store = Store(variable.name, stored if is_transposed else data, data.dims, path)
        if data.chunks is None and (self._client is None or memory_map(data) is not None):
            return Lazy(store, small)

        from mcdiag.blocks import remote

        self._uses_dask, self._scheduler = True, remote.scheduler()
        may_keep = small or not remote.scheduler_is_local()
        if may_keep or store.tiling.has_slabs:
            return remote.Remote(store, may_keep)
        return Lazy(store, small)  # Dask's local schedulers would rearrange it all in memory

    @cached_property
    def _as_stored(self) -> dict[str, "Data"]:
        """The variables before the trace put chain and draw first."""
        stored = self._tree["posterior"].variables
        return {str(data.attrs.get(SOURCE_NAME, name)): data for name, data in stored.items()}

    def pick(self, scalars: list[int]) -> list[Stored]:
        """Every stored draw of each scalar, as (chain, draw)."""
        found = {n: self._picked.pop(n) for n in scalars if n in self._picked}
        found |= self._read(np.array(sorted(set(scalars) - found.keys()), np.int64))
        self._picked |= found
        most = max(FEWEST_PICKED, PICKED_BYTES // (8 * found[scalars[0]].size))
        for number in list(self._picked)[:-most]:
            self._picked.pop(number, None)
        return [found[number] for number in scalars]

    def _read(self, scalars: Ints) -> dict[int, Stored]:
        owners = self._offsets.searchsorted(scalars, side="right") - 1
        parts, elsewhere = {}, {}
        for owner in dict.fromkeys(owners.tolist()):
            source, within = self.each[owner], scalars[owners == owner] - self._offsets[owner]
            if isinstance(source, np.ndarray):
                parts[owner] = pick(source, within)
            elif isinstance(source, Lazy):
                parts[owner] = source.pick(within)
            else:
                elsewhere[owner] = source, within
        if elsewhere:
            from mcdiag.blocks import remote

            parts |= zip(elsewhere, remote.pick_all(list(elsewhere.values())), strict=True)
        rows = (row.copy() for owner in sorted(parts) for row in parts[owner].transpose(2, 0, 1))
        return dict(zip(scalars.tolist(), rows, strict=True))


_shared: WeakValueDictionary[int, Sources] = WeakValueDictionary()
_holders: WeakKeyDictionary[Trace, Sources] = WeakKeyDictionary()


def sources_of(trace: Trace) -> Sources:
    key = id(trace.variables)
    sources = _holders[trace] = _shared[key] = _shared.get(key) or Sources(trace)
    sources.follow_scheduler()
    return sources


def _is_stored(data: "Data") -> bool:
    return (not data._in_memory or memory_map(data) is not None) and data.size > 0
