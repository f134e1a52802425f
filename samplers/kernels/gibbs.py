"""Coordinate-wise Gibbs sampling."""

import numpy as np

from samplers.kernels.base import Kernel, State, TargetLike
from samplers.targets import Target
from samplers.tuning import Tuner


class Gibbs(Kernel):
    """Redraw each coordinate in turn from its exact distribution given the others."""

    def __init__(self, target: TargetLike) -> None:
        super().__init__(target)
        if type(self.target).conditional is Target.conditional:
            raise ValueError(
                f"Gibbs needs exact conditionals, and {self.target!r} has none; "
                "use Metropolis or HMC, or a Target with a `conditional` method"
            )

    def move(self, state: State, tuner: Tuner, rng: np.random.Generator) -> State:
        position = state["position"].copy()
        for coordinate in range(position.shape[1]):
            position[:, coordinate] = self.target.conditional(coordinate, position, rng)
        lp = self.target.checked_log_density(position)
        return {"position": position, "lp": lp, "acceptance_rate": np.ones(len(position))}
