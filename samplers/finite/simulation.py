"""Running a finite chain."""

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from samplers.arguments import Floats, Ints, Seed, count
from samplers.driver import sample
from samplers.finite.inputs import distribution, state_numbers, transition_matrix
from samplers.finite.structure import is_irreducible, stationary
from samplers.kernels.base import Kernel, State
from samplers.targets import Target
from samplers.tuning import Tuner


def simulate(
    matrix: ArrayLike,
    *,
    start: ArrayLike | None = None,
    chains: int = 4,
    draws: int = 1000,
    warmup: int = 0,
    thin: int = 1,
    seed: Seed = None,
) -> xr.DataTree:
    """As `sample`, with the state's number as the variable `state`.

    `start` is a state for each chain, or one for all. `lp` is the log of the stationary
    probability, and is left out where the chain is not irreducible.
    """
    matrix = transition_matrix(matrix)
    if start is not None:
        states = state_numbers(start, len(matrix))
        start = states.reshape(-1, 1) if states.ndim else [[states]] * count("chains", chains, 1)
    kernel = _Transition(matrix)
    tree = sample(
        kernel, start=start, chains=chains, draws=draws, warmup=warmup, thin=thin, seed=seed
    )
    unknown = [] if is_irreducible(matrix) else ["lp"]
    for group in tree.children.values():
        if "state" in group:
            group["state"] = group["state"].astype(np.int64)
        else:
            group.dataset = group.to_dataset().drop_vars(unknown)
    return tree


def meeting_times(
    matrix: ArrayLike,
    start: ArrayLike,
    *,
    pairs: int = 1000,
    max_steps: int = 10_000,
    seed: Seed = None,
) -> Floats:
    """When two independent chains first share a state, for each of many pairs.

    One sets out from `start`, a state or a distribution, and the other from the stationary
    distribution. A pair that is still apart after `max_steps` has time inf.
    """
    matrix, rng = transition_matrix(matrix), np.random.default_rng(seed)
    states, cumulative = len(matrix), _cumulative(matrix)
    times = np.full(count("pairs", pairs, 1), np.inf)
    apart = np.arange(pairs)
    starts = distribution(start, states), stationary(matrix)
    at = np.array([rng.choice(states, pairs, p=shares) for shares in starts])
    for time in range(count("max_steps", max_steps, 0) + 1):
        met = at[0] == at[1]
        times[apart[met]] = time
        if met.all():
            break
        apart, at = apart[~met], _step(cumulative, at[:, ~met], rng)
    return times


def _cumulative(matrix: Floats) -> Floats:
    sums = matrix.cumsum(axis=1)
    return sums / sums[:, -1:]  # ending at exactly 1


def _step(cumulative: Floats, states: Ints, rng: np.random.Generator) -> Ints:
    return np.asarray((cumulative[states] > rng.random((*states.shape, 1))).argmax(axis=-1))


class _States(Target):
    def __init__(self, matrix: Floats) -> None:
        shares = stationary(matrix) if is_irreducible(matrix) else np.ones(len(matrix))
        self.lp = np.log(np.maximum(shares, np.finfo(np.float64).tiny))

    @property
    def variables(self) -> dict[str, tuple[int, ...]]:
        return {"state": ()}

    def log_density(self, points: Floats) -> Floats:
        return np.asarray(self.lp[points[:, 0].astype(np.int64)])

    def disperse(self, chains: int, rng: np.random.Generator) -> Floats:
        return np.linspace(0, len(self.lp) - 1, chains).round()[:, None]


class _Transition(Kernel):
    def __init__(self, matrix: Floats) -> None:
        super().__init__(_States(matrix))
        self.cumulative = _cumulative(matrix)

    def move(self, state: State, tuner: Tuner, rng: np.random.Generator) -> State:
        before = state["position"].astype(np.int64)
        after = _step(self.cumulative, before, rng).astype(np.float64)
        moved = (after != before)[:, 0].astype(np.float64)
        return {"position": after, "lp": self.target.log_density(after), "acceptance_rate": moved}

    def __repr__(self) -> str:
        return f"a transition matrix on {len(self.cumulative)} states"
