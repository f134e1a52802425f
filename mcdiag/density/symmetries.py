"""Starts for climbs where a sign or a relabelling of the scalars would put another mode."""

import itertools
from collections.abc import Iterator

import numpy as np

from mcdiag.density.landscape import Landscape
from mcdiag.trace import Bools, Floats, Ints


def by_symmetry(
    land: Landscape, origin: Floats, height: float, variable: Ints, budget: int
) -> list[Floats]:
    """Starts from images of the peak with scalars zeroed, flipped or exchanged.

    `variable` numbers the variable of each free scalar.
    """
    x = land.values(origin)
    families = (_flips(x, variable), _swaps(x, variable))
    images = np.array([y for family in families for y in itertools.islice(family, budget // 2)])
    points = land.coordinates(images.reshape(-1, len(x)))
    distance = np.linalg.norm(points - origin, axis=1)
    distinct = np.unique(distance.round(9), return_index=True)[1]
    points, distance = points[distinct], distance[distinct]
    fall = height - land(points)
    apart = np.isfinite(fall) & ((distance > 2) | (fall < -0.5))
    return [points[apart][np.argsort(rank[apart])] for rank in (fall / distance**2, fall)]


def _flips(x: Floats, variable: Ints) -> Iterator[Floats]:
    """First the zeros, where a shrinkage prior has its spikes."""
    yield from (0 * x, *(x - np.diag(x)))
    yield from (np.where(subset, -x, x) for subset in _subsets(variable))


def _subsets(variable: Ints) -> Iterator[Bools]:
    """All scalars, each one, whole variables, then every subset or else the regular ones."""
    place = np.arange(len(variable))
    groups = [variable == name for name in np.unique(variable)]
    yield from (place >= 0, *np.eye(len(place), dtype=bool), *groups)
    yield from (a | b for a, b in itertools.combinations(groups[:12], 2))
    if len(place) <= 10:
        yield from (bits >> place & 1 == 1 for bits in range(1, 2 ** len(place)))
        return
    for stride in (1, None, 2, 3, 4):  # runs, pairs, and the columns of a matrix
        for first, last in itertools.combinations(place, 2):
            step = stride or last - first
            if (last - first) % step == 0:
                yield (place >= first) & (place <= last) & ((place - first) % step == 0)


def _swaps(x: Floats, variable: Ints) -> Iterator[Floats]:
    """Reversals, rotations, and two components exchanged in all variables or any regular layout.

    A lone share, such as the weight of the first of two components, may become its complement.
    """
    count = len(x)
    shares = np.flatnonzero((x > 0) & (x < 1))

    def swapped(a: Ints, b: Ints) -> Iterator[Floats]:
        y = x.copy()
        y[a], y[b] = x[b], x[a]
        yield y
        if count <= 12:
            for share in np.setdiff1d(shares, [a, b]):
                yield np.where(np.arange(count) == share, 1 - y, y)

    members = [np.flatnonzero(variable == name) for name in np.unique(variable)]
    for member in (np.arange(count), *members):
        for order in (member[::-1], *(np.roll(member, k) for k in range(1, len(member)))):
            y = x.copy()
            y[member] = x[order]
            yield y
    for size in sorted({len(m) for m in members if 1 < len(m) <= 10}):
        tables = [m.reshape(size, -1) for m in members if len(m) % size == 0]
        for table in (np.hstack(tables), np.array([m for m in members if len(m) == size]).T):
            for a, b in itertools.combinations(table, 2):
                yield from swapped(a, b)
    # A flat vector holds components side by side, or one quantity of all components at a time.
    for length in sorted(range(1, count // 2 + 1), key=lambda length: length == 1):
        for components in range(2, count // length + 1):
            spare = count - components * length
            for first in {0, spare} if count > 12 else range(spare + 1):
                block = first + np.arange(components * length)
                for table in (block.reshape(components, -1), block.reshape(-1, components).T):
                    for other in table[1:3] if count > 12 else table[1:]:
                        yield from swapped(table[0], other)
    for i, j in itertools.combinations(range(count), 2):
        yield from swapped(np.array([i]), np.array([j]))
