"""Cheap looks at the ground far from the draws, which yield starts for climbs, best first."""

import itertools
from collections.abc import Iterator

import numpy as np

from mcdiag.density.geometry import unit
from mcdiag.density.landscape import REACH, Landscape
from mcdiag.trace import Floats, Ints

RADII = np.concatenate([np.geomspace(1.5, 200, 14), np.geomspace(200, REACH, 7)[1:]])


def along_rays(
    land: Landscape, origin: Floats, height: float, budget: int, rng: np.random.Generator
) -> list[Floats]:
    """Starts from rays in random directions, each with its opposite."""
    pairs = max(budget // (2 * len(RADII)), 1)
    directions = unit(rng.standard_normal((pairs, land.dimension)))
    directions = np.vstack([directions, -directions])
    radii = RADII * np.exp(rng.uniform(-0.3, 0.3, (len(directions), 1)))
    points = land.fold(origin + radii[..., None] * directions[:, None])
    heights = land(points)
    # Points that no signal recommends, in case the signals mislead.
    inflated = points[np.arange(len(points)), rng.integers(3, 14, len(points))]
    distance = np.linalg.norm(points - origin, axis=-1)
    gentlest = ((height - heights) / distance**2).argmin(0)
    return [
        _bends(points, radii, height - heights),
        _crests(points, heights),
        points[gentlest, np.arange(len(RADII))][rng.permutation(len(RADII))],
        inflated[rng.permutation(len(points))],
    ]


def along_axes(land: Landscape, origin: Floats, height: float, budget: int) -> list[Floats]:
    """Starts from scans that move one scalar, first coarse and then fine where a peak can hide."""
    lone, led = land.frame.lone_moves(), land.frame.led_moves()
    directions = np.vstack([lone, led[(lone * led).sum(1) < 0.9]])[: budget // (4 * len(RADII))]
    if not len(directions):
        return []
    directions = np.vstack([directions, -directions])
    ends = np.minimum(_room(land, origin, directions), REACH)
    radii = RADII[0] * (ends[:, None] / RADII[0]) ** np.linspace(0, 1, len(RADII))
    points = origin + radii[..., None] * directions[:, None]
    heights = land(points)
    starts = [_bends(points, radii, height - heights)]

    # Ground that lies F below the top hides a peak of unit width in any gap over 2 sqrt(2F).
    fall = np.clip(height - heights, 2, radii**2 / 2 + 2)
    fall = np.where(np.isinf(heights), np.minimum(fall, 3e4), fall)
    gaps = np.diff(radii) / np.sqrt(2 * np.minimum(fall[:, 1:], fall[:, :-1]))
    ratios = np.diff(np.log(radii))
    need = 0.6 * gaps / gaps.sum() + 0.4 * ratios / ratios.sum()
    counts = np.floor((budget - heights.size) * need.cumsum()).astype(int)
    counts = np.diff(counts, prepend=0).reshape(need.shape)
    crests, tops = [], []
    for direction, coarse, coarse_heights, extra in zip(
        directions, radii, heights, counts, strict=True
    ):
        places = np.concatenate([i + np.arange(1, n + 1) / (n + 1) for i, n in enumerate(extra)])
        fine = np.interp(places, np.arange(len(coarse)), coarse)
        order = np.argsort(np.append(coarse, fine))
        profile = np.append(coarse_heights, land(origin + fine[:, None] * direction))[order]
        crest = _is_crest(profile)
        crests.append(origin + np.append(coarse, fine)[order][crest, None] * direction)
        tops.append(profile[crest])
    return [np.vstack(crests)[np.argsort(-np.concatenate(tops))], *starts]


def _room(land: Landscape, origin: Floats, directions: Floats) -> Floats:
    """How far each ray runs until it is as good as on a wall."""
    if land.walls is None:
        return np.full(len(directions), np.inf)
    walls, start, speed = land.walls, land.frame.restore(origin), directions @ land.frame.axes
    end = np.where(speed > 0, walls.upper + 12 * walls.softness, walls.lower - 12 * walls.softness)
    return np.maximum(np.abs((end - start) / speed).min(1), 2 * RADII[0])


def _is_crest(heights: Floats) -> np.ndarray:
    """Which points along the last axis end a rise."""
    rising = heights[..., 1:] > heights[..., :-1] + 1e-6
    edge = np.zeros((*heights.shape[:-1], 1), bool)
    return np.concatenate([edge, rising], -1) & ~np.concatenate([rising, edge], -1)


def _crests(points: Floats, heights: Floats) -> Floats:
    crest = _is_crest(heights)
    return np.asarray(points[crest][np.argsort(-heights[crest])])


def _bends(points: Floats, radii: Floats, fall: Floats) -> Floats:
    """The point on each ray where the fall most lags behind its own trend.

    One mode falls as a power of the distance. Where another takes over, the fall slackens,
    long before the ground rises again.
    """
    power = np.diff(np.log(np.maximum(fall, 0.5))) / np.diff(np.log(radii))
    slack = np.nan_to_num(power[:, :-1] - power[:, 1:], nan=0, posinf=0, neginf=0)
    place, most = slack.argmax(1), slack.max(1)
    rays = np.argsort(-most)[: (most > 1e-3).sum()]
    return points[rays, place[rays] + 2]


def by_symmetry(
    land: Landscape, origin: Floats, height: float, variable: Ints, budget: int
) -> list[Floats]:
    """Starts from images of the peak with signs flipped or scalars exchanged.

    `variable` numbers the variable of each free scalar.
    """
    x = land.values(origin)
    families = (_flips(x, variable), _swaps(x, variable))
    images = np.array([y for family in families for y in itertools.islice(family, budget // 2)])
    points = land.coordinates(images.reshape(-1, len(x)))
    distance = np.linalg.norm(points - origin, axis=1)
    distinct = np.unique(distance.round(9), return_index=True)[1]
    distinct = np.sort(distinct[distance[distinct] > 2])
    points, distance = points[distinct], distance[distinct]
    fall = height - land(points)
    possible = np.isfinite(fall).sum()
    return [points[np.argsort(rank)[:possible]] for rank in (fall / distance**2, fall)]


def _flips(x: Floats, variable: Ints) -> Iterator[Floats]:
    """All scalars, each one, whole variables, then every subset or else runs and strides."""
    count = len(x)
    place = np.arange(count)
    groups = [variable == name for name in np.unique(variable)]
    subsets: Iterator[np.ndarray] = itertools.chain(
        [place >= 0],
        (place == i for i in place),
        groups,
        (a | b for a, b in itertools.combinations(groups[:12], 2)),
    )
    if count <= 10:
        rest = (bits >> place & 1 == 1 for bits in range(1, 2**count))
    else:
        rest = (
            (place >= first) & (place <= last) & ((place - first) % stride == 0)
            for stride in (1, 0, 2, 3, 4)
            for first, last in itertools.combinations(range(count), 2)
            for stride in [stride or last - first]
            if (last - first) % stride == 0
        )
    return (np.where(subset, -x, x) for subset in itertools.chain(subsets, rest))


def _swaps(x: Floats, variable: Ints) -> Iterator[Floats]:
    """Two components exchanged: in all variables of one length, or in any regular layout.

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
