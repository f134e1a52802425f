"""The shape of a cloud of draws: its own coordinates, and the surface that it may lie on."""

import itertools
import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from mcdiag.trace import Floats

MOST_TERMS = 500


@dataclass(frozen=True)
class Frame:
    """Coordinates z in which a cloud has mean 0 and unit covariance: x = centre + z @ axes.

    Directions in which it spreads no further than rounding explains are linear constraints.
    They get no axis, so that every move keeps to them.
    """

    centre: Floats
    axes: Floats  # (dimension, scalar)
    inverse: Floats  # (scalar, dimension)

    @classmethod
    def of(cls, x: Floats, grain: Floats | float = 0.0, given: Floats | None = None) -> Self:
        """The frame of the rows `x`, less what the columns `given` explain."""
        centre = x.mean(0)
        scale = np.maximum(np.abs(x - centre).max(0), 1e-300)
        z = (x - centre) / scale
        if given is not None and 0 < given.shape[1] < len(x) / 4:
            given = (given - given.mean(0)) / np.maximum(given.std(0), 1e-300)
            z = z - given @ np.linalg.lstsq(given, z)[0]
        _, spread, directions = np.linalg.svd(z / np.sqrt(len(z)), full_matrices=False)
        rounding = np.sqrt(directions**2 @ np.broadcast_to(grain / scale, scale.shape) ** 2)
        real = spread > np.maximum(rounding / 2, 1e-12)  # rounding alone spreads by 0.29 grains
        spread, directions = spread[real, None], directions[real]
        return cls(centre, spread * directions * scale, (directions / spread / scale).T)

    @property
    def dimension(self) -> int:
        return len(self.axes)

    def whiten(self, x: Floats) -> Floats:
        return (x - self.centre) @ self.inverse

    def restore(self, z: Floats) -> Floats:
        return self.centre + z @ self.axes

    def through(self, x: Floats) -> Self:
        """The same coordinates, with the constrained directions taking their values from x."""
        return replace(self, centre=self.centre + x - self.restore(self.whiten(x)))

    def rounding(self, grain: Floats) -> float:
        """The largest error of storage, in standard deviations of any direction."""
        return float(np.linalg.norm(grain[:, None] * self.inverse, 2) / np.sqrt(12))

    def lone_moves(self) -> Floats:
        """For each scalar, the unit step in z that moves it and as little else as possible."""
        return unit(self.inverse)

    def led_moves(self) -> Floats:
        """For each scalar, the unit step in z that moves it, the others following as they do."""
        return unit(self.axes.T)


def unit(vectors: Floats) -> Floats:
    lengths: Floats = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return vectors / np.maximum(lengths, 1e-300)


def nearest_surface(z: Floats) -> tuple[float, Floats] | None:
    """How far most rows are from the best polynomial surface, and its normal at each."""
    from scipy.linalg import eigh

    rows, dimension = z.shape
    affordable = min(len(np.unique(z[:, 0])) / 4, MOST_TERMS)
    degrees = [k for k in (2, 3, 4) if math.comb(dimension + k, k) <= affordable / (k - 1) ** 2]
    if dimension < 2 or not degrees:
        return None
    # A term is a product of columns of (1, z); the first, the constant, is left out.
    terms = np.array([*itertools.combinations_with_replacement(range(dimension + 1), degrees[-1])])
    terms = terms[1:]
    padded = np.column_stack([np.ones(rows), z])
    weight = (1 + (z**2).mean(1)) ** -float(degrees[-1])  # outliers must not decide the fit
    factors = padded[:, terms]
    values = factors.prod(-1)
    values -= np.average(values, 0, weight)
    slopes = []  # for each coordinate, the terms that hold it and their derivatives
    for axis in range(1, dimension + 1):
        holding = np.flatnonzero((terms == axis).any(1))
        power = (terms[holding] == axis).sum(1)
        rest = terms[holding]
        rest[np.arange(len(rest)), (rest == axis).argmax(1)] = 0
        slopes.append((holding, power * padded[:, rest].prod(-1)))
    steepness = 1e-9 * rows * np.eye(len(terms))
    for holding, slope in slopes:
        steepness[np.ix_(holding, holding)] += (slope.T * weight) @ slope
    # Taubin's fit: the polynomial whose values are smallest beside its gradients.
    best = eigh((values.T * weight) @ values, steepness, subset_by_index=(0, 0))[1][:, 0]
    gradient = np.column_stack([slope @ best[holding] for holding, slope in slopes])
    distance = np.abs(values @ best) / np.maximum(np.linalg.norm(gradient, axis=1), 1e-300)
    return float(np.quantile(distance, 0.9)), unit(gradient)


def keeps_a_length(x: Floats, grain: Floats) -> bool:
    """Whether some neighbouring scalars form a unit vector, in any number of dimensions."""
    rows = np.linspace(0, len(x) - 1, 20).astype(int)
    squares, slack = x[rows] ** 2, 2 * np.abs(x[rows]) * grain[rows]
    for first in range(x.shape[1] - 1):
        gap = np.abs(squares[:, first:].cumsum(1) - 1)
        if (gap <= slack[:, first:].cumsum(1)).all(0)[1:].any():
            return True
    return False
