"""What every kernel has in common."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from samplers.arguments import Bools, Floats
from samplers.targets import Density, Target
from samplers.tuning import Tuner

# Arrays with a row per chain: "position", its "lp", the last move's statistics, and
# whatever else the kernel carries along.
State = dict[str, NDArray[Any]]
TargetLike = Target | Callable[[Floats], Any]


class Kernel(ABC):
    """A random move that leaves the target's distribution as it is.

    A kernel holds settings only, so one kernel serves any number of runs.
    """

    def __init__(self, target: TargetLike) -> None:
        self.target = target if isinstance(target, Target) else Density(target)

    def begin(self, start: Floats, rng: np.random.Generator) -> State:
        """State 0, which no move led to."""
        lp = self.target.log_density(start)
        return {"position": start, "lp": lp, "acceptance_rate": np.zeros(len(start))}

    def tuner(self, start: Floats, warmup: int) -> Tuner:
        return Tuner(start, warmup)

    @abstractmethod
    def move(self, state: State, tuner: Tuner, rng: np.random.Generator) -> State:
        """The next state of every chain."""

    def __repr__(self) -> str:
        settings = (
            f"{name}={value.tolist() if isinstance(value, np.ndarray) else value!r}"
            for name, value in vars(self).items()
        )
        return f"{type(self).__name__}({', '.join(settings)})"


def accept(log_ratio: Floats, rng: np.random.Generator) -> Bools:
    """Metropolis's rule: true with probability min(1, ratio)."""
    return np.log(rng.random(log_ratio.shape)) < log_ratio


def choose(chosen: Bools, new: NDArray[Any], old: NDArray[Any]) -> NDArray[Any]:
    """The new rows for the chosen chains, and the old for the rest."""
    return np.where(chosen, new.T, old.T).T
