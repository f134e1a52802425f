"""Cheap looks at the ground far from the draws, which yield starts for climbs, best first."""

import numpy as np

from mcdiag.density.geometry import unit
from mcdiag.density.landscape import REACH, Landscape
from mcdiag.trace import Bools, Floats

RADII = np.concatenate([np.geomspace(1.5, 200, 14), np.geomspace(200, REACH, 7)[1:]])


def along_rays(
    land: Landscape, origin: Floats, height: float, budget: int, rng: np.random.Generator
) -> list[Floats]:
    """Starts from rays in random directions, each with its opposite."""
    pairs = max(budget // (2 * len(RADII)), 1)
    # Another mode is likeliest to be the broader one where this one is thin, so some rays lean there.
    axes = land.frame.axes
    thinness = 1 / np.linalg.norm(axes / np.linalg.norm(axes, axis=0), axis=1)
    leaning = thinness ** rng.choice([0, 0, 0, 1, 3, 8], (pairs, 1))
    directions = unit(leaning * rng.standard_normal((pairs, land.dimension)))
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


def along_axes(
    land: Landscape, origin: Floats, height: float, budget: int, rng: np.random.Generator
) -> list[Floats]:
    """Starts from scans that move one scalar, first coarse and then fine where a peak can hide."""
    directions = rng.permutation(land.frame.lone_moves())[: budget // (2 * len(RADII))]
    if not len(directions):
        return []
    directions = np.vstack([directions, -directions])
    ends = np.minimum(_room(land, origin, directions), REACH)
    ends *= rng.uniform(0.6, 1, len(ends)) ** (ends == REACH)  # a second scan sees new ground
    radii = np.geomspace(RADII[0], ends, len(RADII), axis=1)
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
    return np.asarray(np.abs((end - start) / speed).min(1).clip(2 * RADII[0]))


def _is_crest(heights: Floats) -> Bools:
    """Which points along the last axis end a rise."""
    rising = heights[..., 1:] > heights[..., :-1] + 1e-6
    edge = np.zeros((*heights.shape[:-1], 1), bool)
    return np.asarray(np.concatenate([edge, rising], -1) & ~np.concatenate([rising, edge], -1))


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
