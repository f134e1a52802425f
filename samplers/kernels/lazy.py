"""The lazy version of a kernel."""

import numpy as np

from samplers.arguments import Floats
from samplers.kernels.base import Kernel, State, choose
from samplers.tuning import Tuner

ZERO_WHEN_RESTING = ("acceptance_rate", "diverging", "n_steps", "swap_rate")


class Lazy(Kernel):
    """Flip a coin for each chain: heads moves by `kernel`, tails stays. No cycle survives that."""

    def __init__(self, kernel: Kernel) -> None:
        if not isinstance(kernel, Kernel):
            raise ValueError(f"Lazy needs a kernel, such as Metropolis(target), not {kernel!r}")
        super().__init__(kernel.target)
        self.kernel = kernel

    def begin(self, start: Floats, rng: np.random.Generator) -> State:
        return self.kernel.begin(start, rng)

    def tuner(self, start: Floats, warmup: int) -> Tuner:
        return self.kernel.tuner(start, warmup)

    def move(self, state: State, tuner: Tuner, rng: np.random.Generator) -> State:
        moved = self.kernel.move(state, tuner, rng)
        heads = rng.random(len(state["position"])) < 0.5
        return {
            name: choose(
                heads, moved[name], np.zeros_like(old) if name in ZERO_WHEN_RESTING else old
            )
            for name, old in state.items()
        }

    def __repr__(self) -> str:
        return f"Lazy({self.kernel!r})"
