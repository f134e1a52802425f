"""Random-walk Metropolis."""

import numpy as np
from numpy.typing import ArrayLike

from samplers.arguments import Floats, step_sizes
from samplers.kernels.base import Kernel, State, TargetLike, accept, choose
from samplers.tuning import Tuner


class Metropolis(Kernel):
    """Propose a normal step, and accept it with probability min(1, p(new) / p(old)).

    `step` is the proposal's standard deviation, one number or one per coordinate.
    Without it, the warm-up finds one for each chain and coordinate.
    """

    def __init__(self, target: TargetLike, step: ArrayLike | None = None) -> None:
        super().__init__(target)
        self.step = step_sizes(step)

    def tuner(self, start: Floats, warmup: int) -> Tuner:
        # The best rate for a Gaussian falls from 0.44 in one dimension to 0.234 in many.
        return Tuner(start, warmup, 0.234 + 0.206 / start.shape[1], self.step)

    def move(
        self,
        state: State,
        tuner: Tuner,
        rng: np.random.Generator,
        temperature: Floats | float = 1.0,
    ) -> State:
        proposal = state["position"] + tuner.step * rng.standard_normal(tuner.step.shape)
        lp = self.target.checked_log_density(proposal)
        log_ratio = (lp - state["lp"]) / temperature
        accepted = accept(log_ratio, rng)
        position = choose(accepted, proposal, state["position"])
        tuner.learn(position, log_ratio)
        return {
            "position": position,
            "lp": np.where(accepted, lp, state["lp"]),
            "acceptance_rate": accepted.astype(np.float64),
        }
