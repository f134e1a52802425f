"""Learning step sizes during the warm-up. Each chain learns alone, so chains stay independent."""

import numpy as np

from samplers.arguments import Floats

# Shares of the warm-up at which the scales are measured anew, from the draws since the last.
WINDOW_ENDS = (0.05, 0.1, 0.15, 0.25, 0.4, 0.75)
SHORTEST_WINDOW = 20


class Tuner:
    """A step for each chain and coordinate: the chain's `size` times the coordinate's `scale`.

    The size is steered towards the acceptance rate `goal`, and the scales follow the standard
    deviations of the draws. Both are fixed after `warmup` moves, and a given `step` never changes.
    """

    last_error: Floats

    def __init__(
        self, start: Floats, warmup: int, goal: float = 0.5, step: Floats | None = None
    ) -> None:
        chains, coordinates = start.shape
        if step is not None and step.size not in (1, coordinates):
            raise ValueError(f"step has {step.size} values for {coordinates} coordinates")
        self.goal, self.moves = goal, 0
        self.warmup = warmup if step is None else 0
        self.window_ends = {round(share * warmup) for share in WINDOW_ENDS}
        self.size = np.full(chains, coordinates**-0.5 if step is None else 1.0)
        self.scale = np.ones(start.shape) * (1.0 if step is None else step)
        self.step = self.size[:, None] * self.scale
        self._open_window(start)

    def learn(self, position: Floats, log_ratio: Floats) -> None:
        """Take in one move: where it ended, and the log of its acceptance ratio."""
        if self.moves == self.warmup:
            return
        self.moves += 1
        self._steer(np.exp(np.minimum(log_ratio, 0)) - self.goal)
        self.seen += 1
        self.sum += position - self.origin
        self.sum_of_squares += (position - self.origin) ** 2
        if self.moves in self.window_ends and self.seen >= SHORTEST_WINDOW:
            self._rescale()
            self._open_window(position)
        self.step = self.size[:, None] * self.scale

    def _steer(self, error: Floats) -> None:
        # Kesten's rule: corrections shrink only as the error changes sign, so a size
        # that is wrong by many powers of ten is still put right quickly.
        self.sign_changes += error * self.last_error < 0
        self.last_error = error
        self.size = self.size * np.exp(2 * error / (1 + self.sign_changes) ** 0.75)

    def _rescale(self) -> None:
        variance = self.sum_of_squares / self.seen - (self.sum / self.seen) ** 2
        usable = np.isfinite(variance) & (variance > 0)
        scale = np.sqrt(np.where(usable, variance, self.scale**2))
        self.size = self.size * np.exp(np.log(self.scale / scale).mean(axis=1))
        self.scale = scale

    def _open_window(self, position: Floats) -> None:
        self.origin, self.seen = position, 0
        self.sum, self.sum_of_squares = np.zeros(position.shape), np.zeros(position.shape)
        self.sign_changes, self.last_error = np.zeros(len(position)), np.zeros(len(position))
