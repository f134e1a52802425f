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
    # Another mode is likeliest to be the broader where this one is thin, so some rays lean there.
    axes = land.frame.axes
    thinness = 1 / np.linalg.norm(axes / np.linalg.norm(axes, axis=0), axis=1)
    leans = rng.random((pairs, 1)) < min(0.5, (land.dimension - 2) / 20)
    leaning = thinness ** (leans * rng.choice([1, 3, 8], (pairs, 1)))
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
        _highest(points, heights, _is_crest(heights)),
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
    bends = _bends(points, radii, height - heights)

    # Ground that lies F below the top hides a peak of unit width in any gap over 2 sqrt(2F).
    fall = np.clip(height - heights, 2, radii**2 / 2 + 2)
    fall = np.where(np.isinf(heights), np.minimum(fall, 3e4), fall)
    gaps = np.diff(radii) / np.sqrt(2 * np.minimum(fall[:, 1:], fall[:, :-1]))
    ratios = np.diff(np.log(radii))
    need = 0.6 * gaps / gaps.sum() + 0.4 * ratios / ratios.sum()
    need = np.where(radii[:, 1:] < 1500, need, need / 4)  # the farthest ground is the least likely
    need /= need.sum()
    counts = np.floor((budget - heights.size) * need.cumsum()).astype(int)
    counts = np.diff(counts, prepend=0).reshape(need.shape)
    scans, profiles = [], []
    for direction, coarse, coarse_heights, extra in zip(
        directions, radii, heights, counts, strict=True
    ):
        places = np.concatenate([i + np.arange(1, n + 1) / (n + 1) for i, n in enumerate(extra)])
        fine = np.interp(places, np.arange(len(coarse)), coarse)
        order = np.argsort(np.append(coarse, fine))
        scans.append(origin + np.append(coarse, fine)[order, None] * direction)
        profiles.append(np.append(coarse_heights, land(origin + fine[:, None] * direction))[order])
    crest = np.concatenate([_is_crest(profile) for profile in profiles])
    # A deep trough can be a peak with the wrong sign, as at a frequency scanned out of phase.
    trough = np.concatenate([_is_crest(-p) & np.isfinite(p) & (p < p[-1]) for p in profiles])
    points, heights = np.vstack(scans), np.concatenate(profiles)
    return [_highest(points, heights, crest), _highest(points, -heights, trough)[:3], bends]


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


def _highest(points: Floats, heights: Floats, among: Bools) -> Floats:
    return np.asarray(points[among][np.argsort(-heights[among])])


def _bends(points: Floats, radii: Floats, fall: Floats) -> Floats:
    """The point on each ray where the fall most lags behind its own trend.

    One mode falls as a power of the distance. Where another takes over, the fall slackens,
    long before the ground rises again.
    """
    power = np.diff(np.log(np.maximum(fall, 0.5))) / np.diff(np.log(radii))
    trend = np.fmin(power[:, :-1], np.nanmedian(power, axis=1, keepdims=True))
    slack = np.nan_to_num(trend - power[:, 1:], nan=0, posinf=0, neginf=0)
    place, most = slack.argmax(1), slack.max(1)
    rays = np.argsort(-most)[: (most > 1e-3).sum()]
    return points[rays, place[rays] + 2]
