"""A sample of the draws with the log density at each: where a wrong function shows."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from mcdiag.density import columns
from mcdiag.density.function import Allowance, LogDensity, OutOfBudget, Unavailable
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


def read_sample(evidence: Evidence, scalars: Ints, evaluate: Allowance) -> Sample:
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
