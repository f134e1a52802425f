"""The log density set beside a sample of the draws: which scalars may move, and how."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcdiag.density import columns
from mcdiag.density.function import READING, Allowance, LogDensity, OutOfBudget, Unavailable
from mcdiag.density.geometry import Frame, keeps_a_length, lies_on_a_surface
from mcdiag.errors import InputError
from mcdiag.evidence import Evidence
from mcdiag.text import counted, listed
from mcdiag.trace import Bools, Floats, Ints, Trace

DRAW_SHARE = 0.08  # of max_evaluations
MOST_DRAWS = 20_000
MOST_SCALARS = 1000
TOLERATED_FAILURES = 0.1  # a density that fails on more of the draws is the wrong function


@dataclass(frozen=True)
class Sample:
    """Evenly spaced draws as rows, in an order that keeps dependent ones together."""

    density: LogDensity
    scalars: Ints  # the density's arguments, as numbers in the trace
    labels: list[str]
    where: tuple[Ints, Ints]  # each row's chain and draw
    points: Floats
    grain: Floats
    lp: Floats
    lp_noise: float  # how far the rounding of the draws can move lp
    impossible: int  # draws left out because the density is zero there
    used: Bools  # which scalars vary and matter to the density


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

    @cached_property
    def rounding(self) -> float:
        """The largest error of storage, in standard deviations of any direction."""
        grain = np.median(self.sample.grain[:, self.free], axis=0)
        return float(np.linalg.norm(grain[:, None] * self.frame.inverse, 2) / np.sqrt(12))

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
            sample = _read(evidence, scalars, evaluate)
            return sample, _freed(evidence, sample, evaluate)
        except Unavailable as obstacle:
            return obstacle if sample is None else (sample, obstacle)


def arguments(trace: Trace, density_vars: Sequence[str] | None) -> Ints:
    """The numbers of the scalars that the density takes, in its order."""
    if density_vars is None:
        return np.arange(trace.scalars)
    names = [density_vars] if isinstance(density_vars, str) else list(density_vars)
    known = [variable.name for variable in trace.variables]
    unknown = [repr(name) for name in names if name not in known]
    if unknown or not names or len(set(names)) < len(names):
        fault = f"names {listed(unknown)}" if unknown else "must name each variable once"
        raise InputError(f"density_vars {fault}; the variables are {listed(known, most=30)}")
    places = [known.index(name) for name in names]
    return np.concatenate([np.arange(*trace.offsets[place : place + 2]) for place in places])


def fetch_rows(evidence: Evidence, scalars: Ints, where: tuple[Ints, Ints]) -> Floats:
    """Chosen draws of chosen scalars as rows, read a few million values at a time."""
    trace = evidence.trace
    step = max(1, 4_000_000 // (trace.chains * trace.draws))
    blocks = [scalars[start : start + step] for start in range(0, len(scalars), step)]
    return np.hstack([evidence.fetch(block)[:, where[0], where[1]].T for block in blocks])


def spaced(total: int, most: int) -> Ints:
    count = min(total, most)
    return np.arange(count) * total // max(count, 1)


def _read(evidence: Evidence, scalars: Ints, evaluate: Allowance) -> Sample:
    trace, density = evidence.trace, evaluate.density
    wanted = min(int(DRAW_SHARE * density.max_evaluations), MOST_DRAWS)
    if wanted < 40:
        raise OutOfBudget
    rows = spaced(trace.chains * trace.draws, wanted)
    if trace.is_ensemble:
        chain, draw = (rows + rows // trace.chains) % trace.chains, rows // trace.chains
    else:
        chain, draw = np.divmod(rows, trace.draws)
    points = fetch_rows(evidence, scalars, (chain, draw))
    grain = columns.grains(points)
    labels = [trace.labels[scalar] for scalar in scalars]

    # Storage may have rounded a draw onto the edge of the support.
    moving = columns.continuous(points)
    edge = (points == np.nanmin(points, 0)) * 1.0 - (points == np.nanmax(points, 0))
    lp = evaluate(points)
    again = np.flatnonzero(np.isinf(lp) & (edge * moving).any(1))[: evaluate.left // 2]
    points[again] += (edge * moving * grain / 4)[again]
    lp[again] = evaluate(points[again])

    broken = np.isinf(lp) & ~np.isfinite(points).all(1)  # the non-finite finding's business
    if evidence.stored_lp is not None:
        broken |= np.isinf(lp) & ~np.isfinite(evidence.stored_lp[chain, draw])
    failed = np.isinf(lp) & ~broken
    if failed.mean() > TOLERATED_FAILURES:
        raise _failure(density, points, failed, labels) from density.raised
    keep = np.isfinite(lp)
    if not keep.any():
        raise Unavailable("draws at which log_density is finite")
    points, grain, lp = points[keep], grain[keep], lp[keep]

    few = spaced(len(lp), min(50, evaluate.left // 4))
    jitter = np.random.default_rng(0).uniform(-0.5, 0.5, grain[few].shape) * grain[few] * moving
    noise = np.abs(evaluate(points[few] + jitter) - lp[few])
    lp_noise = float(noise[np.isfinite(noise)].max(initial=0))
    used = _used(points, lp, evaluate)
    where = chain[keep], draw[keep]
    return Sample(
        density, scalars, labels, where, points, grain, lp, lp_noise, int(failed.sum()), used
    )


def _failure(density: LogDensity, points: Floats, failed: Bools, labels: list[str]) -> InputError:
    error = density.raised
    cause = f"raised {type(error).__name__}: {error}" if error else "returned -inf, inf or NaN"
    form = "rows" if density.vectorized else "one flat vector"
    first = zip(labels[:50], points[failed.argmax()], strict=False)
    return InputError(
        f"log_density failed on {failed.sum():,} of the {counted(len(failed), 'draw')} tried: it "
        f"{cause}. It must return one number a point, and was given {form} of "
        f"{counted(len(labels), 'scalar')} in this order: "
        f"{listed((f'{label}={value:.6g}' for label, value in first), len(labels), 50)}. "
        "density_vars chooses the variables and their order."
    )


def _used(points: Floats, lp: Floats, evaluate: Allowance) -> Bools:
    """Which scalars change the density, or are uniform between limits near their draws."""
    low, high = np.nanmin(points, 0), np.nanmax(points, 0)
    used = np.zeros(points.shape[1], bool)

    def changed(row: int, values: Floats, among: Bools) -> Floats:
        trials = np.where(np.eye(len(used), dtype=bool)[among], values, points[row])
        return evaluate(trials)

    for row in spaced(len(lp), 3):
        doubtful = (low < high) & ~used
        farther = np.where(points[row] - low > high - points[row], low, high)
        # Batches of different sizes may differ in their last digits.
        used[doubtful] = ~(np.abs(changed(row, farther, doubtful) - lp[row]) < 1e-6)
    flat = (low < high) & ~used
    for beyond in (low - (high - low) / 4, high + (high - low) / 4):
        flat[flat] = np.isinf(changed(0, beyond, flat))
    return used | flat


def _freed(evidence: Evidence, sample: Sample, evaluate: Allowance) -> Target:
    points = sample.points
    simplex = columns.on_a_simplex(points, sample.grain)
    matters = sample.used | simplex
    movable = columns.continuous(points) & np.isfinite(points).all(0)
    free, given = np.flatnonzero(matters & movable), np.flatnonzero(matters & ~movable)
    modes = evidence.modes
    mode = np.zeros(len(points), int) if modes is None else modes.assignment[sample.where]
    main = np.flatnonzero(mode == np.bincount(mode).argmax())
    if not len(free):
        raise Unavailable("a continuous scalar that moves and that log_density depends on")
    x, grain = points[np.ix_(main, free)], sample.grain[np.ix_(main, free)]
    if len(np.unique(x, axis=0)) < 3 * len(free) + 20:
        raise Unavailable(f"at least {3 * len(free) + 20} distinct draws")
    frame = Frame.of(x, np.sqrt((grain**2).mean(0)), np.nan_to_num(points[np.ix_(main, given)]))
    if not frame.dimension:
        raise Unavailable("draws stored with more digits")
    target = Target(sample, free, given, mode, frame)

    some = spaced(len(main), 2000)
    few = spaced(len(some), 15)
    rows = main[some[few]]

    def height(step: Floats) -> Floats:
        return evaluate(target.complete(target.x[rows] + step[few] @ frame.axes, rows))

    if keeps_a_length(x, grain) or lies_on_a_surface(
        frame.whiten(x[some]), target.rounding, height
    ):
        raise Unavailable(
            "scalars that can move freely: the draws lie on a curved surface, as unit vectors "
            "and derived quantities do; give density_vars and a density without the constraint"
        )
    sample.density.lower[simplex] = 0
    _confine_angles(target, evaluate)
    return target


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
