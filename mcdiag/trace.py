"""A run seen as numbered scalars: the view that statistics, checks and plots share."""

import itertools
import math
from collections import Counter
from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
import xarray as xr
from numpy.typing import NDArray

from mcdiag.errors import InputError
from mcdiag.text import counted

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]

# Attributes by which readers pass on what ArviZ's layout has no place for.
NOTICES = "notices"  # on the root: what was left out of the source, a sentence a line
SOURCES = "sources"  # on the root: the files read, one a line
SOURCE_NAME = "source_name"  # on a variable whose own name netCDF cannot hold
ENSEMBLE = "ensemble"  # on the posterior: 1 if the chains are interacting walkers
MAX_TREE_DEPTH = "max_tree_depth"  # on sample_stats: the sampler's limit


@dataclass(frozen=True)
class Variable:
    """One named array with dimensions (chain, draw, ...), in memory or not."""

    name: str
    data: "xr.Variable[Any, Any]"
    indices: tuple[Sequence[Any], ...] = ()  # the source's own, for each further axis

    @cached_property
    def size(self) -> int:
        return math.prod(self.data.shape[2:])

    def labels(self) -> list[str]:
        if not self.indices:
            return [self.name]
        axes = [[str(index) for index in axis] for axis in self.indices]
        return [f"{self.name}[{','.join(element)}]" for element in itertools.product(*axes)]


@dataclass(frozen=True, eq=False)
class Trace:
    """The scalars of a run, and which of its stored draws are in use.

    Each chain in use contributes its last `draws` draws. `mcdiag.blocks` reads them.
    """

    tree: xr.DataTree
    variables: tuple[Variable, ...]
    chain_ids: Ints  # where each chain in use stands in the source
    lengths: Ints  # their stored lengths, without padding
    burn_in: int = 0

    @classmethod
    def of(cls, tree: xr.DataTree) -> Self:
        """View a tree that `load` returned."""
        posterior = tree["posterior"].to_dataset()
        stored, axes = posterior.variables, posterior.coords.variables
        indices: dict[Hashable, Sequence[Any]] = {
            dim: _index_labels(axes[dim].values) if dim in axes else range(size)
            for dim, size in posterior.sizes.items()
            if dim not in ("chain", "draw")
        }
        variables = []
        for name in posterior.data_vars:
            data = stored[name]
            if data.dims[:2] != ("chain", "draw"):
                data = data.transpose("chain", "draw", ...)
            own = tuple(indices[dim] for dim in data.dims[2:])
            variables.append(Variable(str(data.attrs.get(SOURCE_NAME, name)), data, own))
        lengths = np.array(lengths_of(posterior))
        return cls(tree, tuple(variables), np.arange(len(lengths)), lengths)

    @property
    def chains(self) -> int:
        return len(self.chain_ids)

    @cached_property
    def draws(self) -> int:
        return int(self.lengths.min()) - self.burn_in

    @cached_property
    def starts(self) -> Ints:
        """Where each chain's first draw in use stands in the source."""
        return self.lengths - self.draws

    @cached_property
    def offsets(self) -> Ints:
        """The number of each variable's first scalar, and then the number of scalars."""
        return np.cumsum([0, *(variable.size for variable in self.variables)])

    @property
    def scalars(self) -> int:
        return int(self.offsets[-1])

    @cached_property
    def labels(self) -> list[str]:
        return [label for variable in self.variables for label in variable.labels()]

    @cached_property
    def is_ensemble(self) -> bool:
        attrs = self.tree["posterior"].attrs
        return bool(attrs.get(ENSEMBLE)) or "emcee" in str(attrs.get("inference_library"))

    @property
    def notices(self) -> list[str]:
        """What the reader left out, and what unequal lengths do."""
        notices = str(self.tree.attrs.get(NOTICES, "")).splitlines()
        if unused := int((self.lengths - self.lengths.min()).sum()):
            notices.append(
                f"The chains differ in length, so the last {counted(self.draws, 'draw')} of each "
                f"are used, which leaves out {counted(unused, 'draw')}."
            )
        return notices

    def in_use(self, stored: NDArray[Any]) -> NDArray[Any]:
        """The draws in use from a stored (chain, draw, ...) array; a view where possible."""
        if self.chains == len(stored) and self.starts.min() == self.starts.max():
            return stored[:, self.starts[0] : self.lengths[0]]
        gathered: NDArray[Any] = stored[
            self.chain_ids[:, None], self.starts[:, None] + np.arange(self.draws)
        ]
        return gathered

    def stat(self, name: str) -> Floats | None:
        """One of the sampler's statistics as (chain, draw), if the run has it."""
        stats = self.tree.children.get("sample_stats")
        data = None if stats is None else stats.variables.get(name)
        if data is None or set(data.dims) != {"chain", "draw"} or data.dtype.kind not in "biuf":
            return None
        values = data.transpose("chain", "draw").values
        if values.shape != self.variables[0].data.shape[:2]:
            return None
        return self.in_use(values).astype(np.float64)

    def after(self, burn_in: float | None) -> Self:
        """The same run without a further count or fraction of its first draws."""
        return replace(self, burn_in=self.burn_in + burn_in_count(burn_in, self.draws))

    def keeping(self, chains: Bools) -> Self:
        return replace(self, chain_ids=self.chain_ids[chains], lengths=self.lengths[chains])


def lengths_of(group: xr.Dataset) -> list[int]:
    """Each chain's number of draws, without padding."""
    lengths = np.full(group.sizes["chain"], group.sizes["draw"])
    if "padding" in group.coords:
        lengths -= group["padding"].astype(bool).sum("draw").values
    return [int(length) for length in lengths]


def _index_labels(values: NDArray[Any]) -> list[str]:
    """An axis's labels as they print, with repeats numbered so that each scalar has its own."""
    if values.dtype.kind == "M":
        values = np.datetime_as_string(values, unit="auto")
    seen = Counter[str]()
    labels = []
    for label in map(str, values.tolist() if values.dtype.kind in "iuU" else values):
        seen[label] += 1
        labels.append(label if seen[label] == 1 else f"{label} ({seen[label]})")
    return labels


def burn_in_count(burn_in: object, draws: int) -> int:
    """How many of `draws` a count, or a fraction below 1, drops."""
    if burn_in is None:
        return 0
    if isinstance(burn_in, bool) or not isinstance(burn_in, Real) or not float(burn_in) >= 0:
        raise InputError(f"burn_in must be a count or a fraction below 1, not {burn_in!r}")
    amount = float(burn_in)
    if not isinstance(burn_in, Integral) and amount >= 1 and (amount == 1 or amount % 1):
        raise InputError(f"burn_in={burn_in} is neither a whole count nor a fraction below 1")
    count = int(round(amount * draws, 6) if amount < 1 else amount)
    if count >= draws:
        raise InputError(f"burn_in={burn_in} leaves none of the {counted(draws, 'draw')} a chain")
    return count
