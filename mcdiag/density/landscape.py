"""The density as ground to climb: whitened, and with the walls of its support moved away."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from mcdiag.density.function import Allowance
from mcdiag.density.geometry import Frame, unit
from mcdiag.density.sample import spaced
from mcdiag.density.target import Target
from mcdiag.trace import Floats

REACH = 30_000  # standard deviations
BISECTIONS = 24


@dataclass(frozen=True)
class Walls:
    """Bounds on single scalars, and a map from the whole line onto what lies between them.

    The map is the identity except near a wall, where it is logarithmic. So a mode in the
    interior keeps its shape, and a mode against a wall gets a proper peak.
    """

    lower: Floats
    upper: Floats
    softness: Floats

    def inside(self, y: Floats) -> Floats:
        below, above = (self.lower - y) / self.softness, (y - self.upper) / self.softness
        bend = np.log1p(np.exp(-np.abs(below))) - np.log1p(np.exp(-np.abs(above)))
        return np.asarray(np.clip(y, self.lower, self.upper) + self.softness * bend)

    def _nearness(self, x: Floats) -> tuple[Floats, Floats]:
        gaps = np.array([x - self.lower, self.upper - x]) / self.softness
        below, above = np.log(-np.expm1(-np.maximum(gaps, 1e-300)))
        return below, above

    def unbounded(self, x: Floats) -> Floats:
        below, above = self._nearness(x)
        return np.asarray(x + self.softness * (below.clip(-30) - above.clip(-30)))

    def log_jacobian(self, x: Floats) -> Floats:
        below, above = self._nearness(x)
        return np.asarray((below + above).sum(-1))

    def fold(self, y: Floats) -> Floats:
        """Reflect far points back, so that a probe in many dimensions still lands inside."""
        low, high = self.lower - self.softness, self.upper + self.softness
        bouncing = low + np.abs((y - high) % (2 * (high - low)) - (high - low))
        once = np.where(y < low, 2 * low - y, np.where(y > high, 2 * high - y, y))
        return np.where(np.isfinite(high - low), bouncing, once)


@dataclass(frozen=True)
class Landscape:
    """Log density over coordinates in which the most visited mode is about a unit ball.

    Scalars that are held fixed take their values from the row `anchor`.
    """

    target: Target
    evaluate: Allowance
    anchor: int
    walls: Walls | None
    frame: Frame

    @classmethod
    def of(cls, target: Target, evaluate: Allowance, anchor: int) -> Self:
        walls = _find_walls(target, evaluate, anchor)
        if walls is None:
            return cls(target, evaluate, anchor, None, target.frame.through(target.x[anchor]))
        main = target.mode == np.bincount(target.mode).argmax()
        return cls(target, evaluate, anchor, walls, Frame.of(walls.unbounded(target.x[main])))

    @property
    def dimension(self) -> int:
        return self.frame.dimension

    @cached_property
    def fineness(self) -> float:
        """The shortest finite difference that the density's noise allows, as in float32."""
        line, start = np.linspace(-1, 1, 12), self.coordinates(self.target.x[self.anchor])
        heights = self(start + 0.003 * line[:, None] * unit(np.ones_like(start)))
        if not np.isfinite(heights).all():
            return 0.01
        noise = np.std(heights - np.polynomial.Polynomial.fit(line, heights, 3)(line))
        return float(np.clip(3 * np.sqrt(noise), 1e-5, 0.03))

    def __call__(self, z: Floats) -> Floats:
        x = self.values(np.nan_to_num(z))
        return self.evaluate(self.target.complete(x, self.anchor)) + self.log_jacobian(x)

    def values(self, z: Floats) -> Floats:
        y = self.frame.restore(z)
        return y if self.walls is None else self.walls.inside(y)

    def coordinates(self, x: Floats) -> Floats:
        return self.frame.whiten(x if self.walls is None else self.walls.unbounded(x))

    def log_jacobian(self, x: Floats) -> Floats:
        return np.zeros(x.shape[:-1]) if self.walls is None else self.walls.log_jacobian(x)

    def fold(self, z: Floats) -> Floats:
        if self.walls is None:
            return z
        return self.frame.whiten(self.walls.fold(self.frame.restore(z)))


def _find_walls(target: Target, evaluate: Allowance, anchor: int) -> Walls | None:
    """Find by bisection where each scalar leaves the support, if that is the same everywhere."""
    count = len(target.free)
    if target.frame.dimension < count or 8 * count * BISECTIONS > evaluate.left:
        return None
    start, scale = target.x[anchor], np.linalg.norm(target.frame.axes, axis=0)
    scalar, side = np.repeat(np.arange(count), 2), np.tile([-1.0, 1.0], count)

    def place(reach: Floats | float) -> Floats:
        return np.asarray(start[scalar] + side * scale[scalar] * np.sinh(reach))

    def height(reach: Floats | float, row: int = anchor) -> Floats:
        x = np.where(np.eye(count, dtype=bool)[scalar], place(reach)[:, None], target.x[row])
        return evaluate(target.complete(x, row))

    farthest = np.arcsinh(REACH)
    closed = np.isinf(height(farthest))
    scalar, side = scalar[closed], side[closed]
    inner, outer = np.zeros(len(side)), np.full(len(side), farthest)
    for _ in range(BISECTIONS):
        middle = (inner + outer) / 2
        within = np.isfinite(height(middle))
        inner, outer = np.where(within, middle, inner), np.where(within, outer, middle)

    # The log of a probability that underflows is -inf too, with ground beyond it.
    fall = target.sample.lp[anchor] - height(inner)
    real = ~((fall > 650) & (fall < 800))
    for row in spaced(len(target.x), 3):
        real &= np.isfinite(height(inner, row)) & np.isinf(height(outer, row))
    for share in np.geomspace(0.02, 0.9, 8):
        real &= np.isinf(height(outer + share * (farthest - outer)))
    if not real.any():
        return None
    rng = np.random.default_rng(0)
    rays = unit(rng.standard_normal((min(500, evaluate.left // 20), count)))
    probes = start + np.geomspace(3, 1000, len(rays))[:, None] * rays @ target.frame.axes
    probes = np.vstack([probes, -start])
    seen = np.vstack([target.x, probes[np.isfinite(evaluate(target.complete(probes, anchor)))]])
    real &= (side * (seen[:, scalar] - place(outer)) <= 0).all(0)

    bounds = np.array([[-np.inf], [np.inf]]).repeat(count, 1)
    edge = np.where(place(inner) * place(outer) <= 0, 0.0, place(inner))  # zero, exactly
    bounds[(side[real] > 0).astype(int), scalar[real]] = edge[real]
    return Walls(bounds[0], bounds[1], scale) if real.any() else None
