"""Keeping chosen states, and laying them out as ArviZ does."""

import math
from typing import Any

import numpy as np
import xarray as xr

from samplers.kernels.base import State
from samplers.targets import Target

RECORDED = ("position", "lp", "acceptance_rate", "energy", "diverging", "n_steps", "swap_rate")
# These describe every move since the last kept state, so that thinning hides no divergence.
POOLED = ("acceptance_rate", "diverging", "swap_rate")


class Recording:
    """The states at the given times, as arrays (chain, draw, ...)."""

    def __init__(self, times: range) -> None:
        self.times = times
        self.arrays: State = {}
        self.sums: State = {}
        self.moves = 0

    def add(self, time: int, state: State) -> None:
        if self.times.step > 1:
            state = self._pooled(time, state)
        if time not in self.times:
            return
        if not self.arrays:
            self.arrays = {
                name: np.empty((len(value), len(self.times), *value.shape[1:]), value.dtype)
                for name, value in state.items()
                if name in RECORDED
            }
        draw = self.times.index(time)
        for name, array in self.arrays.items():
            array[:, draw] = state[name]

    def _pooled(self, time: int, state: State) -> State:
        self.sums = {name: self.sums.get(name, 0) + state[name] for name in POOLED if name in state}
        self.moves += 1
        if time in self.times:
            # Cast back to a boolean, a mean above zero reads "at least once".
            state = state | {
                name: (total / self.moves).astype(state[name].dtype)
                for name, total in self.sums.items()
            }
            self.sums, self.moves = {}, 0
        return state

    def groups(self, target: Target, prefix: str, attrs: dict[str, Any]) -> dict[str, xr.Dataset]:
        if not self.arrays:
            return {}
        stats = dict(self.arrays)
        position = stats.pop("position")
        chains, draws, size = position.shape
        dims, coords = ("chain", "draw"), {"chain": np.arange(chains), "draw": np.arange(draws)}
        variables, indices, first = {}, {}, 0
        for name, shape in (target.variables or {"x": (size,)}).items():
            axes = {f"{name}_dim_{axis}": np.arange(length) for axis, length in enumerate(shape)}
            values = position[:, :, first : first + math.prod(shape)]
            variables[name] = ((*dims, *axes), values.reshape(chains, draws, *shape))
            indices.update(axes)
            first += math.prod(shape)
        return {
            f"{prefix}posterior": xr.Dataset(variables, coords | indices, attrs),
            f"{prefix}sample_stats": xr.Dataset({n: (dims, v) for n, v in stats.items()}, coords),
        }
