"""Hamiltonian Monte Carlo, with paths of random length."""

import numpy as np
from numpy.typing import ArrayLike

from samplers.arguments import Floats, Ints, between, count, step_sizes
from samplers.kernels.base import Kernel, State, TargetLike, accept, choose
from samplers.tuning import Tuner

DIVERGENT_ENERGY_ERROR = 1000.0  # as in Stan


class HMC(Kernel):
    """Give the point a random push, follow its motion by leapfrog steps, and accept or reject.

    Without a `step`, the warm-up finds a step size with acceptance rate `target_accept`, and a
    diagonal metric. A path lasts a random time of up to `length`, in which a point travels about
    that many standard deviations (or units, where `step` is given), but at most `max_steps` steps.
    """

    def __init__(
        self,
        target: TargetLike,
        step: ArrayLike | None = None,
        *,
        length: float = 4.0,
        max_steps: int = 64,
        target_accept: float = 0.94,
    ) -> None:
        super().__init__(target)
        self.step = step_sizes(step)
        self.length = between("length", length, 0, np.inf)
        self.max_steps = count("max_steps", max_steps, 1)
        self.target_accept = between("target_accept", target_accept, 0, 1)

    def begin(self, start: Floats, rng: np.random.Generator) -> State:
        state = super().begin(start, rng)
        return state | {
            "energy": _energy(state["lp"], rng.standard_normal(start.shape)),
            "diverging": np.zeros(len(start), bool),
            "n_steps": np.zeros(len(start), np.int64),
        }

    def tuner(self, start: Floats, warmup: int) -> Tuner:
        return Tuner(start, warmup, self.target_accept, self.step)

    def move(self, state: State, tuner: Tuner, rng: np.random.Generator) -> State:
        momentum = rng.standard_normal(state["position"].shape)
        energy = _energy(state["lp"], momentum)
        # A fixed length or step could match a period of the motion, and the chain would cycle.
        size = tuner.size if self.step is None else self.step.min()
        longest = np.clip(self.length / size, 1, self.max_steps)
        n_steps = np.ceil(longest * (1 - rng.random(len(energy)))).astype(np.int64)
        step = tuner.step * rng.uniform(0.8, 1.2, (len(energy), 1))

        end = self._leapfrog(state["position"], momentum, energy, step, n_steps)
        log_ratio = np.where(end["diverging"], -np.inf, energy - end["energy"])
        accepted = accept(log_ratio, rng)
        position = choose(accepted, end["position"], state["position"])
        tuner.learn(position, log_ratio)
        return end | {
            "position": position,
            "lp": np.where(accepted, end["lp"], state["lp"]),
            "energy": np.where(accepted, end["energy"], energy),
            "acceptance_rate": np.exp(np.minimum(log_ratio, 0)),
        }

    def _leapfrog(
        self, position: Floats, momentum: Floats, energy: Floats, step: Floats, n_steps: Ints
    ) -> State:
        """Follow each chain's path to its end, or until it diverges."""
        taken, diverging = np.zeros_like(n_steps), np.zeros(len(n_steps), bool)
        gradient = self.target.gradient(position, step)
        while (moving := (taken < n_steps) & ~diverging).any():
            momentum = choose(moving, momentum + step / 2 * gradient, momentum)
            ahead = position + step * momentum
            position = choose(moving & np.isfinite(ahead).all(axis=1), ahead, position)
            lp, gradient = self.target.log_density(position), self.target.gradient(position, step)
            momentum = choose(moving, momentum + step / 2 * gradient, momentum)
            reached = _energy(lp, momentum)
            diverging = ~np.isfinite(reached) | (reached - energy > DIVERGENT_ENERGY_ERROR)
            taken += moving
        return {
            "position": position,
            "lp": lp,
            "energy": reached,
            "diverging": diverging,
            "n_steps": taken,
        }


def _energy(lp: Floats, momentum: Floats) -> Floats:
    energy: Floats = np.vecdot(momentum, momentum) / 2 - lp
    return energy
