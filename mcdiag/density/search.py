"""Find the peaks that no chain visited, and weigh them against the ground that was visited."""

import itertools
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mcdiag.density import probes
from mcdiag.density.bumps import Bump, bridge, laplace, log_mean, widths, wins
from mcdiag.density.climbing import VALLEY, climb, joined
from mcdiag.density.function import SEARCHING, OutOfBudget, Unavailable
from mcdiag.density.landscape import Landscape
from mcdiag.density.symmetries import by_symmetry
from mcdiag.density.target import Target, commonest
from mcdiag.trace import Floats, Ints

MOST_DIMENSIONS = 200
MOST_CLIMBS = 200
MOST_MODES = 8
HUGE = 1e13  # a climb to such a height has run off to infinity
NEGLIGIBLE = np.log(1e-4)  # of the visited mass
UNVISITED = 0.05  # a mode is missed if it has less than this part of the draws that are its due


@dataclass(frozen=True)
class Peak:
    z: Floats
    height: float


@dataclass(frozen=True)
class MissedMode:
    location: Floats  # all the density's scalars
    log_mass: float  # beside a visited mass of 1
    error: float  # of log_mass
    distance: float  # from the nearest visited peak, in standard deviations
    offset: Floats  # the same for each free scalar
    draws: int  # how many of the sample lie in it
    starts: Floats  # typical points of it, as rows


@dataclass(frozen=True)
class Search:
    modes: list[MissedMode]  # the heaviest first
    climbs: int
    evaluations: int


def search(target: Target, variable: Ints) -> Search:
    """`variable` numbers the variable of each free scalar, which suggests symmetries."""
    dimension = target.frame.dimension
    if dimension > MOST_DIMENSIONS:
        raise Unavailable(f"at most {MOST_DIMENSIONS} continuous scalars to search over")
    rng = np.random.default_rng(0)
    with target.sample.density.job(SEARCHING) as evaluate:
        # Weighing a mode takes its curvature, a look for a valley and an importance sample.
        reserve = dimension * (dimension // 2 + 50) + max(500, evaluate.left // 12)
        if reserve > 0.6 * evaluate.left:
            raise OutOfBudget
        anchor = _high(commonest(target, np.arange(len(target.x))), target.sample.lp)
        land = Landscape.of(target, evaluate, anchor)
        visited = _Visited(land, rng)
        peaks, climbs = _explore(land, visited.peaks, variable, reserve, rng)
        modes = _weigh(land, visited, peaks, rng)
    return Search(sorted(modes, key=lambda mode: -mode.log_mass), climbs, evaluate.spent)


def _high(rows: Ints, lp: Floats) -> int:
    """A high one of the rows. The very highest may be a stray, or at a singularity."""
    return int(rows[np.argsort(lp[rows])[int(0.9 * (len(rows) - 1))]])


class _Visited:
    """The peaks under the draws, a bump for each visited mode, and their mass together."""

    def __init__(self, land: Landscape, rng: np.random.Generator) -> None:
        target, left = land.target, land.evaluate.left
        self.z = land.coordinates(target.x)
        self.lp = lp = target.sample.lp + land.log_jacobian(target.x)
        sizes = np.bincount(target.mode)
        groups = [np.flatnonzero(target.mode == m) for m in np.argsort(-sizes) if sizes[m]]
        # Half of a mode's draws shape its bump, and the other half weigh it.
        self.bumps = [Bump.of_draws(self.z[rows[: (len(rows) + 1) // 2]]) for rows in groups]
        starts = self.z[[_high(rows, lp) for rows in groups]]
        tops, heights = climb(land, starts, left // 12)
        self.peaks = [Peak(*peak) for peak in zip(tops, heights, strict=True) if peak[1] > -np.inf]

        self.alike = target.alike(land.anchor)
        self.comparable = self.alike if self.alike.sum() >= 100 else np.ones_like(self.alike)
        later, masses = np.concatenate([rows[len(rows) // 2 :] for rows in groups]), []
        for bump in self.bumps:
            z = bump.sample(left // (25 * len(groups)) + 1, rng)
            proposed = np.where(wins(bump, self.bumps, z), land(z) - bump.log_density(z), -np.inf)
            rows = later[self.alike[later] & wins(bump, self.bumps, self.z[later])]
            drawn = lp[rows] - bump.log_density(self.z[rows])
            masses.append(bridge(drawn, proposed) if len(rows) >= 30 else log_mean(proposed))
        logs, errors = np.array(masses).T
        self.log_mass = float(special.logsumexp(logs))
        if not self.peaks or not np.isfinite(self.log_mass):
            raise Unavailable("a log density that is finite between the draws as well as at them")
        self.error = float(np.linalg.norm(np.nan_to_num(special.softmax(logs) * errors)))

    def foothold(self, home: Peak, z: Floats, floor: float) -> Floats:
        """High, well-trodden ground near z: a draw, or else the visited peak."""
        high = self.z[self.alike & (self.lp > floor - VALLEY / 2)]
        trodden = len(self.z) // 200  # a few stray draws do not make a place visited
        if len(high) <= 10 * trodden:
            return home.z
        return np.asarray(high[np.argsort(np.linalg.norm(high - z, axis=1))[trodden]])


def _explore(
    land: Landscape, homes: list[Peak], variable: Ints, reserve: int, rng: np.random.Generator
) -> tuple[list[Peak], int]:
    """Probe and climb from the visited peaks, then once more from the best new one."""
    peaks: list[Peak] = []
    origins, climbs, scanned = homes[:3], 0, False
    # Where climbs are dear, one that is back among the draws is not followed to the top.
    home = np.sqrt(land.dimension) if land.dimension >= 8 else 0.0
    for share in (0.6, 1.0):
        floor = max(reserve, land.evaluate.limit // 4) if peaks else reserve
        budget = int(share * (land.evaluate.left - floor))
        floor = land.evaluate.left - budget
        if budget < 20 * (land.dimension + 12):
            continue
        # Climbs cost more in more dimensions, so the probes get less.
        probing = int(budget * np.interp(land.dimension, [2, 30], [0.8, 0.45])) // len(origins)
        queues = []
        for origin in origins:
            top, height, rest = origin.z, origin.height, probing
            if not scanned:
                before = land.evaluate.left
                queues += by_symmetry(land, top, height, variable, int(0.7 * probing))
                rest -= (before - land.evaluate.left) // 2  # the climbs pay the other half
            on_axes = int(rest * np.interp(land.dimension, [2, 30], [0.2 if scanned else 0.5, 0.7]))
            enough = 0 if scanned else min(80 * land.dimension, int(0.8 * probing))
            queues += probes.along_axes(land, top, height, max(on_axes, enough), rng)
            queues += probes.along_rays(land, top, height, rest - on_axes, rng)
        turns = itertools.chain.from_iterable(itertools.zip_longest(*queues))
        unfinished = [peak.z for peak in peaks[:1]]  # the budget may have cut its climb short
        starts = np.array([*unfinished, *(z for z in turns if z is not None)][:MOST_CLIMBS])
        while len(starts) and (left := land.evaluate.left - floor) > 6 * (land.dimension + 12):
            count = max(left // (15 * (land.dimension + 4)), 1)
            tops, heights = climb(land, starts[:count], left, home, land.fineness)
            peaks += [Peak(*top) for top in zip(tops, heights, strict=True) if abs(top[1]) < HUGE]
            starts, climbs = starts[count:], climbs + len(tops)
        known = list(homes)
        for peak in sorted(peaks, key=lambda peak: -peak.height):
            known += [] if any(_same(peak, other) for other in known) else [peak]
        peaks = known[len(homes) :]
        scanned = not (peaks and peaks[0].height > homes[0].height - 20)
        origins = origins if scanned else peaks[: 2 if land.dimension < 8 else 1]
    return peaks, climbs


def _same(peak: Peak, other: Peak) -> bool:
    return bool(np.linalg.norm(peak.z - other.z) < 0.5 and peak.height < other.height + 0.5)


def _weigh(
    land: Landscape, visited: _Visited, peaks: list[Peak], rng: np.random.Generator
) -> list[MissedMode]:
    """Weigh the peaks from the highest down, for as long as the budget lasts."""
    modes: list[MissedMode] = []
    found: list[tuple[Bump, int]] = []  # with the number of its mode
    seen: list[Bump] = []
    with suppress(OutOfBudget):
        waiting = peaks[::-1]
        while waiting:
            peak = waiting.pop()
            if any(bump.squared_radius(peak.z) < 4 + land.dimension for bump in seen):
                continue
            axis_widths = widths(land, peak.z, peak.height, np.eye(land.dimension))
            seen.append(Bump(peak.z, np.diag(axis_widths)))
            # A slanting peak seems narrow along every axis, though it may be so along only one.
            logs = np.log(axis_widths)
            least = visited.log_mass + NEGLIGIBLE
            if peak.height + max(logs.sum(), logs.min()) + 2 * land.dimension + 3 < least:
                continue
            home = min(visited.peaks, key=lambda home: float(np.linalg.norm(home.z - peak.z)))
            floor = min(home.height, peak.height)
            if joined(land, visited.foothold(home, peak.z, floor), peak.z, floor):
                continue
            (top,), (height,) = climb(land, peak.z[None], land.evaluate.left // 6, 0, land.fineness)
            if height > peak.height + 0.3:  # its climb had been cut short
                seen.pop()
                waiting.append(Peak(top, height))
                continue
            seen[-1] = bump = laplace(land, peak.z, peak.height, axis_widths)
            if peak.height + bump.log_volume + 2 < least:
                continue
            mode = _measure(land, visited, home, bump, [part for part, _ in found], rng)
            if mode is None:
                continue
            # A long, curved mode is met at several peaks, and each has weighed its own part.
            near = min(found, key=lambda f: float(f[0].squared_radius(peak.z)), default=None)
            if near and joined(land, near[0].centre, peak.z, peak.height):
                number, whole = near[1], modes[near[1]]
                modes[number] = replace(whole, log_mass=np.logaddexp(whole.log_mass, mode.log_mass))
            else:
                number = len(modes)
                modes.append(mode)
            found.append((bump, number))
            if len(modes) == MOST_MODES:
                break
    return modes


def _measure(
    land: Landscape,
    visited: _Visited,
    home: Peak,
    peak: Bump,
    found: list[Bump],
    rng: np.random.Generator,
) -> MissedMode | None:
    """The mode's mass by adaptive importance sampling, unless the draws have their share of it."""
    rivals, bump = visited.bumps + found, peak
    count = min(300 + 15 * land.dimension, land.evaluate.left // 2)
    if count < 50:
        raise OutOfBudget
    for _ in range(4):
        z = bump.sample(count, rng)
        log_weights = np.where(wins(peak, rivals, z), land(z) - bump.log_density(z), -np.inf)
        log_mass, error = log_mean(log_weights)
        log_mass -= visited.log_mass
        if log_mass < NEGLIGIBLE:
            return None
        if error < 0.04 or land.evaluate.left < count:
            break
        bump = bump.adapted(z, log_weights)
    inside = wins(peak, rivals, visited.z[visited.comparable])
    if inside.mean() > UNVISITED * special.expit(log_mass):
        return None
    typical = np.argsort(-(log_weights + rng.gumbel(size=count)))[:4]
    typical = typical[np.isfinite(log_weights[typical])]
    place, target = land.values(peak.centre), land.target
    return MissedMode(
        target.complete(place, land.anchor),
        log_mass,
        float(np.hypot(error, visited.error)),
        float(np.linalg.norm(peak.centre - home.z)),
        (place - land.values(home.z)) / np.linalg.norm(target.frame.axes, axis=0),
        int(inside.sum()),
        target.complete(land.values(z[typical]), land.anchor),
    )
