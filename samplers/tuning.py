"""Learning step sizes during the warm-up. Each chain learns alone, so chains stay independent."""

import numpy as np

from samplers.arguments import Floats

# Shares of the warm-up at which the scales are measured anew, from the draws since the last.
WINDOW_ENDS = (0.05, 0.1, 0.15, 0.2, 0.25, 0.3, 0.4, 0.5, 0.8)
SHORTEST_WINDOW = 20
RANDOM_WALK_NOISE = 0.15  # the variance of the log sd of a chain that does not mix at all


class Tuner:
    """A step for each chain and coordinate: the chain's `size` times the coordinate's `scale`.

    The size is steered towards the acceptance rate `goal`, and the scales follow the standard
    deviations of the draws. Both are fixed after `warmup` moves, and a given `step` never changes.
    """

    # Set anew for each window.
    seen: int
    sums: Floats
    previous: Floats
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
        offset, jump = position - self.origin, position - self.previous
        self.sums += offset, offset**2, jump**2
        self.seen, self.previous = self.seen + 1, position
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
        total, squares, travel = self.sums
        variance = squares / self.seen - (total / self.seen) ** 2
        moved = (variance > 0) & np.isfinite(variance)
        change = np.where(moved, np.log(np.sqrt(variance) / self.scale), 0)
        common = change.mean(axis=1, keepdims=True)
        # A slow chain measures scales badly, so shrink their differences by the share that is
        # noise. A log sd has variance 1 / (2 ESS), and the ESS is about travel / (4 variance).
        noise = np.fmin(2 * variance / travel, RANDOM_WALK_NOISE).mean(axis=1, keepdims=True)
        trust = np.fmax(0, 1 - noise / change.var(axis=1, keepdims=True))
        growth = np.exp(common + trust * (change - common))
        self.scale = self.scale * growth
        # Keep the step's length in standard deviations, on which acceptance depends.
        self.size = self.size * np.sqrt((growth**-2).mean(axis=1))

    def _open_window(self, position: Floats) -> None:
        self.origin = self.previous = position
        self.seen, self.sums = 0, np.zeros((3, *position.shape))
        self.sign_changes, self.last_error = np.zeros(len(position)), np.zeros(len(position))
