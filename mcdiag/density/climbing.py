"""Climb to the nearest peaks from many starts at once, and look for valleys between peaks."""

from collections.abc import Callable

import numpy as np

from mcdiag.density.geometry import unit
from mcdiag.trace import Floats

Ground = Callable[[Floats], Floats]

SETTLED = 0.01  # a step that gains less log density than this ends a climb
MOST_BENDS = 8
VALLEY = 0.7  # a dip counts once it halves the density


def climb(
    ground: Ground, starts: Floats, evaluations: int, home: float = 0.0, fineness: float = 0.01
) -> tuple[Floats, Floats]:
    """Where each start ends under BFGS and how high, within about so many evaluations.

    The climbs advance together, so that a vectorised density gets batches. One that comes from
    outside into the ball of radius `home` about the origin is dropped, with height -inf.
    Differences are taken over `fineness` times the local width.
    """
    z = starts.copy()
    count, dimension = z.shape
    height = ground(z)
    inverse = np.tile(np.eye(dimension), (count, 1, 1))  # of minus the Hessian
    step, slope = np.zeros_like(z), np.zeros_like(z)
    probe = fineness * (1 + np.linalg.norm(z, axis=1)) / 30
    active = np.flatnonzero(np.isfinite(height))
    slow, outside = np.zeros(count, int), np.linalg.norm(z, axis=1) > 2 * home
    for turn in range(40 + 3 * dimension):
        # Climbs that go on long will go on longer, so the budget is kept for the highest.
        affordable = max(evaluations, 0) // (dimension + 12)
        room = min(affordable, max(affordable // (1 + 3 * turn * dimension // 30), 1))
        active = active[np.argsort(-height[active])][:room]
        if not len(active):
            break
        gradient = _gradient(ground, z[active], height[active], probe[active])
        inverse[active] = _updated(inverse[active], step[active], slope[active] - gradient)
        direction = np.einsum("nij,nj->ni", inverse[active], gradient)
        length, reached, tries = _line_search(
            ground, z[active], height[active], direction, (direction * gradient).sum(1)
        )
        evaluations -= len(active) * dimension + tries
        slope[active], step[active] = gradient, length[:, None] * direction
        z[active] += step[active]
        gain = reached - height[active]
        height[active] = reached
        width = np.linalg.norm(step[active], axis=1) / np.sqrt(2 * gain + 1e-300)
        fitting = fineness * np.minimum(width, 1) * (1 + np.sqrt(gain) / 10)
        # A step that gains nothing may have been misled by rounding.
        probe[active] = np.where(gain > 0, fitting, probe[active] * 30)
        slow[active] = np.where(gain < SETTLED, slow[active] + 1, 0)
        inverse[active[gain <= 0]] = np.eye(dimension)
        height[outside & (np.linalg.norm(z, axis=1) < home)] = -np.inf
        active = active[(slow[active] < 2) & np.isfinite(height[active])]
    return z, height


def _gradient(ground: Ground, z: Floats, height: Floats, probe: Floats) -> Floats:
    """Forward differences; a direction that leaves the support counts as level."""
    rise = ground(z[:, None] + probe[:, None, None] * np.eye(z.shape[1])) - height[:, None]
    return np.where(np.isfinite(rise), np.clip(rise / probe[:, None], -1e100, 1e100), 0.0)


def _updated(inverse: Floats, step: Floats, change: Floats) -> Floats:
    curvature = (step * change).sum(1)
    rho = np.where(curvature > 1e-12, 1 / curvature, 0.0)[:, None, None]
    pulled = np.einsum("nij,nj->ni", inverse, change)
    cross = step[:, :, None] * pulled[:, None]
    stretch = 1 + rho * (change * pulled).sum(1)[:, None, None]
    update = rho * (stretch * step[:, :, None] * step[:, None] - cross - cross.transpose(0, 2, 1))
    return inverse + np.where(np.isfinite(update).all((1, 2), keepdims=True), update, 0.0)


def _line_search(
    ground: Ground, z: Floats, height: Floats, direction: Floats, slope: Floats
) -> tuple[Floats, Floats, int]:
    """Fit parabolas along each direction until the top is near; never go down."""
    best, reached = np.zeros(len(z)), height.copy()
    # A short first try measures the slope's own hill, where a long one might land on another.
    trial = np.minimum(
        1, 0.03 * (np.linalg.norm(z, axis=1) + 10) / np.linalg.norm(direction, axis=1)
    )
    ceiling = np.full(len(z), np.inf)  # the shortest length known to be too long
    going, tries = np.flatnonzero(slope > 0), 0
    for _ in range(12):
        if not len(going):
            break
        length = trial[going]
        value = ground(z[going] + length[:, None] * direction[going])
        tries += len(going)
        better = value > reached[going]
        best[going[better]], reached[going[better]] = length[better], value[better]
        too_long = ~better & (length > best[going])
        ceiling[going[too_long]] = length[too_long]
        rise = slope[going] * length
        shortfall = rise - (value - height[going])
        factor = np.where(shortfall > 0, np.clip(rise / (2 * shortfall), 0.02, 40), 6)
        trial[going] = length * np.where(np.isfinite(value), factor, 0.3)
        trial[going] = np.minimum(trial[going], 0.6 * ceiling[going])
        near = np.abs(np.log(trial[going] / length)) < 0.2
        going = going[~((best[going] > 0) & (near | ~better))]
    return best, reached, tries


def joined(ground: Ground, a: Floats, b: Floats, floor: float) -> bool:
    """Whether a path from a to b was found that has no valley below `floor`."""
    return any(_passable(ground, a, b, floor - VALLEY, side, MOST_BENDS) for side in (1, -1))


def _passable(ground: Ground, a: Floats, b: Floats, floor: float, side: int, bends: int) -> bool:
    """Where the straight path sinks, its lowest point climbs sideways, and the path bends there.

    That follows a ring or a banana round.
    """
    near_end = np.geomspace(0.002, 0.1, 5)  # a narrow peak has its valley close by
    shares = np.concatenate([near_end, np.linspace(0.2, 0.8, 7), 1 - near_end])
    path = a + shares[:, None] * (b - a)
    heights = ground(path)
    if heights.min() > floor or not bends or len(a) == 1:
        return bool(heights.min() > floor)
    lowest, length = path[heights.argmin()], float(np.linalg.norm(b - a))
    across = np.linalg.svd(unit(b - a)[None])[2][1:]

    def sideways(offset: Floats) -> Floats:
        """Only nearby, or the climb could leap to the far side of a ring."""
        near = np.linalg.norm(offset, axis=-1) < length
        return np.where(near, ground(lowest + offset @ across), -np.inf)

    nudge = 0.02 * side * length * unit(np.ones((1, len(across))))
    (offset,), (height,) = climb(sideways, nudge, (12 + len(a) // 2) * (len(a) + 12))
    bend = lowest + offset @ across
    return bool(height > floor) and all(
        _passable(ground, start, end, floor, side, bends - 1)
        for start, end in ((a, bend), (bend, b))
    )
