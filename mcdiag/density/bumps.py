"""The mass of a peak, from a bell-shaped stand-in that can be sampled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy import special

from mcdiag.density.climbing import Ground
from mcdiag.density.geometry import Frame
from mcdiag.trace import Bools, Floats

DRAWS_PER_EFFECTIVE = 5  # assumed within a mode; it affects errors more than estimates


@dataclass(frozen=True)
class Bump:
    """A Student t with tails a little heavier than a normal's: x = centre + t @ axes."""

    centre: Floats
    axes: Floats

    @classmethod
    def of_draws(cls, z: Floats) -> Self:
        """Fitted with outliers drawn in, since heavy tails have no useful covariance."""
        weight = np.ones(len(z))
        dimension = z.shape[1]
        for _ in range(4):
            centre = np.average(z, 0, weight)
            axes = Frame.of((z - centre) * np.sqrt(weight)[:, None]).axes
            if len(axes) < dimension:
                return cls(centre, np.eye(dimension))
            radius = cls(centre, axes).squared_radius(z)
            weight = np.minimum(1, special.chdtri(dimension, 0.01) / np.maximum(radius, 1e-300))
        return cls(centre, axes)

    @property
    def freedom(self) -> int:
        return 4 + 2 * len(self.centre)

    @cached_property
    def log_volume(self) -> float:
        """The log mass of a normal curve of this shape and of height one."""
        return float(np.linalg.slogdet(self.axes)[1] + len(self.axes) * np.log(2 * np.pi) / 2)

    @cached_property
    def _inverse(self) -> Floats:
        return np.asarray(np.linalg.pinv(self.axes), float)

    def whiten(self, z: Floats) -> Floats:
        return (z - self.centre) @ self._inverse

    def squared_radius(self, z: Floats) -> Floats:
        return np.asarray((self.whiten(z) ** 2).sum(-1))

    def log_density(self, z: Floats) -> Floats:
        half, power = self.freedom / 2, (self.freedom + len(self.centre)) / 2
        constant = special.gammaln(power) - special.gammaln(half) - (power - half) * np.log(half)
        tail = power * np.log1p(self.squared_radius(z) / self.freedom)
        return np.asarray(constant - self.log_volume - tail)

    def sample(self, count: int, rng: np.random.Generator) -> Floats:
        t = rng.standard_normal((count, len(self.centre)))
        t *= np.sqrt(self.freedom / rng.chisquare(self.freedom, (count, 1)))
        return self.centre + t @ self.axes

    def adapted(self, z: Floats, log_weights: Floats) -> Self:
        """Moved toward weighted points, as far as their effective number warrants."""
        dimension = len(self.centre)
        weight = special.softmax(log_weights)
        weight = np.minimum(weight, 1 / np.sqrt(len(weight)))
        weight /= weight.sum()
        effective = 1 / (weight**2).sum()
        t = self.whiten(z)
        mean = weight @ t
        covariance = ((t - mean).T * weight) @ (t - mean)
        trust, full_trust = (effective / (effective + n) for n in (5 + dimension, dimension**2))
        covariance = full_trust * covariance + (1 - full_trust) * np.diag(np.diag(covariance))
        root = np.linalg.cholesky(trust * covariance + (1 - trust) * np.eye(dimension)).T
        return replace(self, centre=self.centre + trust * mean @ self.axes, axes=root @ self.axes)


def wins(bump: Bump, rivals: list[Bump], z: Floats, margin: float = 0.0) -> Bools:
    """Which points belong to this bump rather than to any of its rivals."""
    own = bump.log_density(z) - margin
    return np.asarray(np.all([own > -np.inf, *(own >= b.log_density(z) for b in rivals)], axis=0))


def widths(ground: Ground, peak: Floats, height: float, directions: Floats) -> Floats:
    """The standard deviation that the fall of the ground implies along each direction."""
    width = np.ones(len(directions))
    short, long = np.zeros_like(width), np.full_like(width, np.inf)
    going = np.arange(len(width))
    for _ in range(12):
        step = width[going, None] * directions[going]
        sides = height - ground(peak + np.array([step, -step]))
        fall = np.where(np.isfinite(sides).all(0), sides.mean(0), sides.min(0))
        too_long, too_short = going[fall > 0.5], going[fall <= 0.5]
        long[too_long], short[too_short] = width[too_long], width[too_short]
        guess = width[going] * np.clip(np.sqrt(0.5 / np.maximum(fall, 1e-9)), 0.05, 10)
        bracketed = (guess >= short[going]) & (guess <= long[going])
        width[going] = np.where(bracketed, guess, np.sqrt(short[going] * long[going]))
        going = going[~((fall > 0.25) & (fall < 1))]
        if not len(going):
            break
    return width


def laplace(ground: Ground, peak: Floats, height: float, axis_widths: Floats) -> Bump:
    """The bump with the peak's curvature, its widths then measured along its own axes."""
    dimension = len(peak)
    steps = np.diag(axis_widths / 4)
    i, j = np.triu_indices(dimension, 1)
    up, down = np.minimum(height - ground(peak + np.array([steps, -steps])), 1e6)
    curvature = np.diag(up + down)
    curvature[i, j] = curvature[j, i] = height - ground(peak + steps[i] + steps[j]) - up[i] - up[j]
    if not (np.abs(curvature) < 1e5).all():  # the peak is at the edge of the support
        return Bump(peak, 4 * steps)
    values, vectors = np.linalg.eigh(curvature)
    axes = vectors.T / np.sqrt(np.maximum(np.abs(values), 1e-8))[:, None] @ steps
    return Bump(peak, widths(ground, peak, height, axes)[:, None] * axes)


def log_mean(log_values: Floats) -> tuple[float, float]:
    """The log of the mean of exp(log_values), and its standard error."""
    if not np.isfinite(log_values).any():
        return -np.inf, np.inf
    values = np.exp(log_values - log_values.max())
    error = values.std() / values.mean() / np.sqrt(len(values))
    return float(log_values.max() + np.log(values.mean())), float(error)


def bridge(at_draws: Floats, at_proposals: Floats) -> tuple[float, float]:
    """A log mass and its error by bridge sampling (Meng and Wong 1996).

    Both arrays hold log p - log q: at draws from p, and at independent proposals from q.
    """
    odds = np.log(len(at_draws) / DRAWS_PER_EFFECTIVE / len(at_proposals))
    log_mass = float(np.median(at_draws))
    for _ in range(100):
        top, top_error = log_mean(-np.logaddexp(odds, log_mass - at_proposals))
        bottom, bottom_error = log_mean(-np.logaddexp(odds + at_draws - log_mass, 0))
        log_mass += top - bottom
        if not abs(top - bottom) > 1e-6 or np.isinf(log_mass):
            break
    return log_mass, float(np.hypot(top_error, bottom_error * np.sqrt(DRAWS_PER_EFFECTIVE)))
