"""Whether the draws follow the density: an exact Metropolis step must leave them as they are.

For draws x from p, a symmetric proposal y and any g with g(x, y) = -g(y, x), the flow
min(1, p(y) / p(x)) g(x, y) has mean zero. That needs no gradient and holds at boundaries.
"""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from scipy import special

from mcdiag.density.function import TESTING, Allowance, OutOfBudget, Unavailable
from mcdiag.density.geometry import Frame, unit
from mcdiag.density.target import Target
from mcdiag.trace import Floats, Ints

MOST_ROUNDING = 0.1  # standard deviations; this adds 1% to a variance
FEWEST_DRAWS = 200
LONE, LED, ALL = "lone", "led", "all"


@dataclass(frozen=True)
class Departure:
    """One way in which the draws may differ from the density."""

    scalar: int | None  # among the free ones; None for all together
    kind: str  # LONE: with the others fixed; LED: with the others following; ALL
    aspect: str  # "centre" or "spread"
    size: float  # by how much the draws are too high (in sd) or too wide (log ratio)
    t: float
    p: float  # corrected for the number of tests


@dataclass
class Move:
    """One kind of proposal, and the flows measured with it so far."""

    scalar: int | None
    kind: str
    order: Ints  # the rows, in the order in which they are used
    flows: Floats = field(default_factory=lambda: np.empty((0, 2)))  # upward, outward
    scores: Floats = field(default_factory=lambda: np.empty(0))  # the rows' normal scores

    @property
    def suspicion(self) -> float:
        spread = np.maximum(self.flows.std(0), 1e-300)
        return float((np.abs(self.flows.mean(0)) / spread).max() * np.sqrt(len(self.flows)))


def departures(target: Target, batches: int) -> list[Departure]:
    """The departures that were tested in full, the most significant first.

    Errors come from the means of so many consecutive `batches` of the draws.
    """
    grain = np.median(target.sample.grain[:, target.free], axis=0)
    if target.frame.rounding(grain) > MOST_ROUNDING:
        raise Unavailable("draws stored with more digits")
    rows = len(target.x)
    if rows < FEWEST_DRAWS:
        raise Unavailable(f"at least {FEWEST_DRAWS} draws, and max_evaluations to match")
    rng = np.random.default_rng(0)
    stepper = _Stepper(target, rng)
    lone, led = target.frame.lone_moves(), target.frame.led_moves()
    moves = [Move(j, LED, _evenly(stepper.z @ led[j])) for j in range(len(led))]
    differs = np.flatnonzero((lone * led).sum(1) < 0.9)
    moves += [Move(int(j), LONE, _evenly(stepper.z @ lone[j])) for j in differs]
    whole = [Move(None, ALL, rng.permutation(rows))] if target.frame.dimension > 1 else []
    tests = 2 * len(moves) + len(whole)

    with target.sample.density.job(TESTING) as evaluate:
        pairs = evaluate.left // 2
        for move in whole:
            stepper.extend(move, pairs // 6, evaluate)
        # The budget goes to fewer and fewer moves. The correction counts every one of them.
        for share, survivors in ((0.35, max(3, len(moves) // 5)), (0.3, 2), (1, 2)):
            each = max(int(share * evaluate.left / 2 / len(moves)), 4)
            for move in moves:
                stepper.extend(move, each, evaluate)
            moves = sorted(moves, key=lambda move: -move.suspicion)[:survivors]
    found = [
        _departure(move, aspect, rows, batches, tests)
        for move in moves + whole
        for aspect in ((1,) if move.kind == ALL else (0, 1))
        if len(move.flows) >= FEWEST_DRAWS
    ]
    if not found:
        raise OutOfBudget
    return sorted(found, key=lambda departure: -abs(departure.t))


def _evenly(values: Floats) -> Ints:
    """The rows in an order of which any beginning covers the range of the values evenly."""
    golden = np.arange(len(values)) * (np.sqrt(5) - 1) / 2 % 1
    return np.argsort(values).take(np.argsort((golden + 0.5) % 1))


def _departure(move: Move, aspect: int, rows: int, batches: int, tests: int) -> Departure:
    flow, scores = move.flows[:, aspect], move.scores
    batch = move.order[: len(flow)] * batches // rows
    sums = np.bincount(batch, flow - flow.mean())
    error = np.sqrt((sums**2).sum() / (1 - 1 / batches)) / len(flow)
    t = float(flow.mean() / error) if error else 0.0
    # The size is the shift or stretch of the normal scores that would bring the flow to zero.
    tilt = scores**2 - 1 if aspect and move.kind != ALL else scores
    response = -abs(np.cov(flow, tilt)[0, 1]) or -np.inf
    p = 2 * tests * float(special.stdtr(batches - 1, -abs(t)))
    size = float(flow.mean() / response)
    return Departure(move.scalar, move.kind, ("centre", "spread")[aspect], size, t, min(p, 1.0))


class _Stepper:
    """Proposes a step and its opposite from each row, which cancels most of the noise.

    Each half of the draws takes its proposals from the other half: proposals fitted to the
    draws that they test would bias the flow.
    """

    def __init__(self, target: Target, rng: np.random.Generator) -> None:
        self.target, self.rng = target, rng
        self.z = target.frame.whiten(target.x)
        self.half = np.arange(len(self.z)) * 2 // len(self.z)
        self.fitted = [self.half != half for half in (0, 1)]
        self.within = self.z.copy()
        for half, mode in set(zip(self.half.tolist(), target.mode.tolist(), strict=True)):
            rows = (self.half == half) & (target.mode == mode)
            self.within[rows] -= np.median(self.z[rows], axis=0)
        self.covariances = [_covariance(self.within[rows]) for rows in self.fitted]
        self.precisions = np.linalg.inv(self.covariances)

    def extend(self, move: Move, count: int, evaluate: Allowance) -> None:
        rows = move.order[len(move.flows) :][:count]
        target, sign = self.target, np.array([[1.0], [-1.0]])
        steps = np.empty((2, len(rows), self.z.shape[1]))
        gains, log_jacobian = np.empty((2, len(rows), 2)), np.zeros((2, len(rows)))
        scores = np.empty(len(rows))
        length = sign * np.exp(self.rng.uniform(np.log(0.3), np.log(1.2), len(rows)))
        for half in (0, 1):
            own = self.half[rows] == half
            propose = self._stretch if move.kind == ALL else self._shift
            steps[:, own], gains[:, own], log_jacobian[:, own], scores[own] = propose(
                move, half, self.z[rows[own]], length[:, own]
            )
        proposed = evaluate(target.complete(target.x[rows] + steps @ target.frame.axes, rows))
        accepted = np.exp(np.minimum(proposed - target.sample.lp[rows] + log_jacobian, 0))
        move.flows = np.vstack([move.flows, (accepted[..., None] * gains).sum(0)])
        move.scores = np.append(move.scores, scores)

    def _shift(self, move: Move, half: int, z: Floats, length: Floats) -> tuple[Floats, ...]:
        """Along one direction; g is the step's sign, and the change in distance from the middle."""
        frame, covariance = self.target.frame, self.covariances[half]
        if move.kind == LED:
            reading = unit(frame.axes[:, move.scalar])
            direction = covariance @ reading
        else:
            direction = unit(frame.inverse[move.scalar])
            reading = self.precisions[half] @ direction
        fitted = self.fitted[half]
        spread = np.median(np.abs(self.within @ reading)[fitted]) / 0.6745
        steps = length[..., None] * direction * spread / (direction @ reading)
        rank = _ranker((self.z @ reading)[fitted])
        before, after = rank(z @ reading), rank((z + steps) @ reading)
        outward = (2 * after - 1) ** 2 - (2 * before - 1) ** 2
        gains = np.stack([np.sign(length), outward], axis=-1)
        return steps, gains, 0 * length, special.ndtri(before)

    def _stretch(self, move: Move, half: int, z: Floats, length: Floats) -> tuple[Floats, ...]:
        """Away from the centre or toward it, in all scalars at once; g is the step's sign."""
        fitted, dimension = self.fitted[half], z.shape[1]
        main = fitted & (self.target.mode == np.bincount(self.target.mode[fitted]).argmax())
        offset = z - np.median(self.z[main], axis=0)
        log_factor = length / np.sqrt(2 * dimension)
        gains = np.stack([0 * length, np.sign(length)], axis=-1)
        radius = (offset**2).sum(1)
        # In these units a tilt of 1 stretches every scalar by a factor e.
        scores = special.ndtri(_ranker(radius)(radius)) * np.sqrt(2 * dimension) if len(z) else 0
        steps = np.expm1(log_factor)[..., None] * offset
        return steps, gains, dimension * log_factor, np.asarray(scores)


def _covariance(z: Floats) -> Floats:
    """With outliers drawn in, and never singular."""
    limit = 4 * np.median(np.abs(z), axis=0) / 0.6745
    axes = Frame.of(np.clip(z, -limit, limit)).axes
    return axes.T @ axes + 1e-9 * np.eye(z.shape[1])


def _ranker(values: Floats) -> Callable[[Floats], Floats]:
    """A smooth estimate of the distribution function."""
    levels = np.linspace(0.005, 0.995, 21)
    knots = np.quantile(values, levels)
    return lambda x: np.interp(x, knots, levels)
