"""Parallel tempering."""

import numpy as np
from numpy.typing import ArrayLike

from samplers.arguments import Floats, finite_array
from samplers.kernels.base import Kernel, State, TargetLike, accept
from samplers.kernels.metropolis import Metropolis
from samplers.tuning import Tuner

TEMPERATURES = tuple(2.0**rung for rung in range(10))


class ParallelTempering(Kernel):
    """Run a replica on p^(1/T) for each temperature T, and let neighbours swap places.

    Hot replicas cross the valleys between modes, and swaps hand their positions down to the
    replica at T = 1, which is the chain. Every chain has replicas of its own.
    """

    def __init__(self, target: TargetLike, temperatures: ArrayLike = TEMPERATURES) -> None:
        super().__init__(target)
        self.temperatures = ladder = finite_array("temperatures", temperatures)
        if ladder.ndim != 1 or len(ladder) < 2 or ladder[0] != 1 or (np.diff(ladder) <= 0).any():
            raise ValueError(f"temperatures must be two or more that rise from 1, not {ladder}")

    def begin(self, start: Floats, rng: np.random.Generator) -> State:
        state, rungs = super().begin(start, rng), len(self.temperatures)
        return state | {
            "replicas": np.repeat(start[:, None], rungs, axis=1),
            "replica_lp": np.repeat(state["lp"][:, None], rungs, axis=1),
            "swap_rate": np.zeros(len(start)),
        }

    def tuner(self, start: Floats, warmup: int) -> Tuner:
        replicas = np.repeat(start, len(self.temperatures), axis=0)
        return Metropolis(self.target).tuner(replicas, warmup)

    def move(self, state: State, tuner: Tuner, rng: np.random.Generator) -> State:
        chains, rungs, size = state["replicas"].shape
        rows = {"position": state["replicas"].reshape(-1, size), "lp": state["replica_lp"].ravel()}
        rows = Metropolis(self.target).move(rows, tuner, rng, np.tile(self.temperatures, chains))
        replicas = rows["position"].reshape(chains, rungs, size)
        lp = rows["lp"].reshape(chains, rungs)
        swaps = self._swap(replicas, lp, 0, rng) + self._swap(replicas, lp, 1, rng)
        return {
            "position": replicas[:, 0],
            "lp": lp[:, 0],
            "acceptance_rate": rows["acceptance_rate"][::rungs],
            "replicas": replicas,
            "replica_lp": lp,
            "swap_rate": swaps / (rungs - 1),
        }

    def _swap(self, replicas: Floats, lp: Floats, first: int, rng: np.random.Generator) -> Floats:
        """Offer every second pair of neighbours a swap, in place; count each chain's swaps."""
        cold, hot = slice(first, -1, 2), slice(first + 1, None, 2)
        gap = 1 / self.temperatures[cold] - 1 / self.temperatures[hot]
        chain, pair = np.nonzero(accept(gap * (lp[:, hot] - lp[:, cold]), rng))
        rung = first + 2 * pair
        for values in (replicas, lp):
            values[chain, rung], values[chain, rung + 1] = (
                values[chain, rung + 1],
                values[chain, rung],
            )
        return np.bincount(chain, minlength=len(lp)).astype(np.float64)
