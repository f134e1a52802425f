"""The log density set beside a sample of the draws: which scalars may move, and how."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcdiag.density import columns
from mcdiag.density.function import READING, Allowance, LogDensity, Unavailable
from mcdiag.density.geometry import Frame, keeps_a_length, nearest_surface
from mcdiag.density.sample import MOST_SCALARS, Sample, arguments, read_sample, spaced
from mcdiag.evidence import Evidence
from mcdiag.trace import Bools, Floats, Ints

MOST_FREE = 500
THIN = 0.1  # a cloud thinner than this many standard deviations may be a surface


@dataclass(frozen=True)
class Target:
    """A sample whose continuous scalars can be moved, with the rest held fixed."""

    sample: Sample
    free: Ints  # columns of the sample
    given: Ints  # columns that are held fixed although they matter
    mode: Ints  # each row's visited mode
    frame: Frame  # of the free scalars within the most visited mode

    @cached_property
    def x(self) -> Floats:
        return self.sample.points[:, self.free]

    @cached_property
    def labels(self) -> list[str]:
        return [self.sample.labels[column] for column in self.free]

    def complete(self, x: Floats, rows: Ints | int) -> Floats:
        """Arguments for the density: free scalars from `x`, the others from these rows."""
        shape = (*x.shape[:-1], len(self.sample.labels))
        points = np.array(np.broadcast_to(self.sample.points[rows], shape))
        points[..., self.free] = x
        return points

    def alike(self, row: int) -> Bools:
        """Which rows have this row's values of the given scalars."""
        given = self.sample.points[:, self.given]
        return np.asarray((given == given[row]).all(1))


def commonest(target: Target, rows: Ints) -> Ints:
    """Those of the rows whose given scalars take their most frequent values."""
    given = target.sample.points[np.ix_(rows, target.given)]
    _, state, counts = np.unique(given, axis=0, return_inverse=True, return_counts=True)
    return np.asarray(rows[counts[state] == counts.max()])


def sample_of(evidence: Evidence) -> Sample:
    return _prepared(evidence)[0]


def target_of(evidence: Evidence) -> Target:
    target = _prepared(evidence)[1]
    if isinstance(target, Unavailable):
        raise target
    return target


def _prepared(evidence: Evidence) -> tuple[Sample, Target | Unavailable]:
    prepared = evidence.once(_prepare)
    if isinstance(prepared, Unavailable):
        raise prepared
    return prepared


def _prepare(evidence: Evidence) -> tuple[Sample, Target | Unavailable] | Unavailable:
    """Obstacles are returned, so that they too are found only once."""
    settings = evidence.settings
    if settings.log_density is None:
        return Unavailable("log_density")
    scalars = arguments(evidence.trace, settings.density_vars)
    if len(scalars) > MOST_SCALARS:
        return Unavailable(f"a log density of at most {MOST_SCALARS:,} scalars; see density_vars")
    no_limit = np.full(len(scalars), np.inf)
    density = LogDensity(
        settings.log_density, settings.vectorized, settings.max_evaluations, -no_limit, no_limit
    )
    sample = None
    with density.job(READING) as evaluate:
        try:
            sample = read_sample(evidence, scalars, evaluate)
            return sample, _freed(evidence, sample, evaluate)
        except Unavailable as obstacle:
            return obstacle if sample is None else (sample, obstacle)


def _freed(evidence: Evidence, sample: Sample, evaluate: Allowance) -> Target:
    points = sample.points
    simplex = columns.on_a_simplex(points, sample.grain)
    matters = sample.used | simplex
    movable = columns.continuous(points) & np.isfinite(points).all(0)
    free, given = np.flatnonzero(matters & movable), np.flatnonzero(matters & ~movable)
    modes = evidence.modes
    mode = np.zeros(len(points), int)
    # Lumps in a derived quantity are no modes of the density.
    if modes is not None and np.isin(modes.scalars, sample.scalars[matters]).any():
        mode = modes.assignment[sample.where]
    main = np.flatnonzero(mode == np.bincount(mode).argmax())
    if not len(free):
        raise Unavailable("a continuous scalar that moves and that log_density depends on")
    if len(free) > MOST_FREE:
        raise Unavailable(f"a log density of at most {MOST_FREE} continuous scalars")
    x, grain = points[np.ix_(main, free)], sample.grain[np.ix_(main, free)]
    if len(np.unique(x, axis=0)) < 3 * len(free) + 20:
        raise Unavailable(f"at least {3 * len(free) + 20} distinct draws")
    frame = Frame.of(x, np.sqrt((grain**2).mean(0)), np.nan_to_num(points[np.ix_(main, given)]))
    if not frame.dimension:
        raise Unavailable("draws stored with more digits")
    target = Target(sample, free, given, mode, frame)

    if keeps_a_length(x, grain) or _curved(target, main[spaced(len(main), 2000)], evaluate):
        raise Unavailable(
            "scalars that can move freely: the draws lie on a curved surface, as unit vectors "
            "and derived quantities do; give density_vars and a density without the constraint"
        )
    sample.density.lower[simplex] = 0
    _confine_angles(target, evaluate)
    return target


def _curved(target: Target, rows: Ints, evaluate: Allowance) -> bool:
    """Look for a surface among the scalars that the others predict best, few and then many."""
    independence = (target.frame.lone_moves() * target.frame.led_moves()).sum(1)
    few = spaced(len(rows), 15)
    for size in sorted({min(size, len(independence)) for size in (4, 12, 28)}):
        chosen = np.argsort(independence)[:size]
        x = target.x[np.ix_(rows, chosen)]
        grain = np.sqrt((target.sample.grain[np.ix_(rows, target.free[chosen])] ** 2).mean(0))
        frame = Frame.of(x, grain, np.nan_to_num(target.sample.points[np.ix_(rows, target.given)]))
        fit = nearest_surface(frame.whiten(x))
        if fit is None or fit[0] > THIN:
            continue
        thickness, normals = fit
        if thickness < max(3 * frame.rounding(grain), 1e-7):
            return True
        # A thin cloud is no constraint if the density is as thin.
        moved = np.tile(target.x[rows[few]], (2, 1, 1))
        moved[..., chosen] += np.multiply.outer([6, -6], thickness * normals[few] @ frame.axes)
        fall = target.sample.lp[rows[few]] - evaluate(target.complete(moved, rows[few])).mean(0)
        if np.median(fall) < 1:
            return True
    return False


def _confine_angles(target: Target, evaluate: Allowance) -> None:
    """Keep each scalar in which the density has period 2π to the turn that the draws are in."""
    low, high = target.x.min(0), target.x.max(0)
    angle = high - low <= 2 * np.pi
    for row, turns, repeats in ((0, 1, True), (-1, 1, True), (0, 0.3, False)):
        turned = target.x[row] + 2 * np.pi * turns * np.eye(len(angle))[angle]
        change = evaluate(target.complete(turned, row)) - target.sample.lp[row]
        angle[angle] = (np.abs(change) < 1e-6 * (1 + abs(target.sample.lp[row]))) == repeats
    middle = ((low + high) / 2)[angle]
    target.sample.density.lower[target.free[angle]] = middle - np.pi
    target.sample.density.upper[target.free[angle]] = middle + np.pi
