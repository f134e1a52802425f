"""The shape of a generalised Pareto distribution fitted to a tail.

The estimate is Zhang and Stephens's (2009), Technometrics 51(3), with the tail length and the weak
prior of Vehtari et al. (2024), JMLR 25(72).
"""

import math

import numpy as np

from mcdiag.numerics.compiled import kernel
from mcdiag.trace import Floats, Ints

SHORTEST_TAIL = 5
PRIOR_DRAWS, PRIOR_SHAPE = 10, 0.5


def tail_lengths(total: int, ess_tail: Floats) -> Ints:
    """How many draws make a tail: more where they are autocorrelated."""
    ess = np.nan_to_num(ess_tail, nan=total)
    lengths = np.where(ess > 225, 3 * np.sqrt(total / (ess / total)), total / 5).astype(np.int64)
    return np.maximum(np.minimum(lengths, total // 2), SHORTEST_TAIL)


def tail_shapes(ascending: Floats, units: Floats, lengths: Ints) -> Floats:
    """Each row's (left, right) k-hat; NaN for a tail that is too tied to fit."""
    shapes = np.full((len(ascending), 2), np.nan)
    if ascending.shape[1] >= 2 * SHORTEST_TAIL:
        _fit_tails(ascending, units, lengths, np.empty(lengths.max()), shapes)
    return shapes


@kernel("f8(f8[::1], f8)")
def _shape_given(excesses: Floats, theta: float) -> float:
    """The mean of log(1 - theta x), taking one logarithm for many factors."""
    total, product = 0.0, 1.0
    for i in range(len(excesses)):
        product *= 1 - theta * excesses[i]
        if not 1e-100 < product < 1e100:
            total, product = total + math.log(product), 1.0
    return (total + math.log(product)) / len(excesses)


@kernel("f8(f8[::1])")
def _fit(excesses: Floats) -> float:
    count = len(excesses)
    quartile = excesses[int(count / 4 + 0.5) - 1]
    if quartile <= excesses[0]:
        return math.nan
    # The posterior mean of theta over a grid, with weights relative to the best point so far.
    points = 30 + int(math.sqrt(count))
    best, weights, weighted = -np.inf, 0.0, 0.0
    for j in range(points):
        theta = 1 / excesses[count - 1] + (1 - math.sqrt(points / (j + 0.5))) / (3 * quartile)
        shape = _shape_given(excesses, theta)
        log_likelihood = count * (math.log(-theta / shape) - shape - 1)
        if log_likelihood > best:
            rescale = math.exp(best - log_likelihood)
            best, weights, weighted = log_likelihood, weights * rescale, weighted * rescale
        weight = math.exp(log_likelihood - best)
        if weight > 0:
            weights, weighted = weights + weight, weighted + weight * theta
    shape = _shape_given(excesses, weighted / weights)
    return (count * shape + PRIOR_DRAWS * PRIOR_SHAPE) / (count + PRIOR_DRAWS)


@kernel("void(f8[:, ::1], f8[::1], i8[::1], f8[::1], f8[:, ::1])")
def _fit_tails(
    ascending: Floats, units: Floats, lengths: Ints, scratch: Floats, shapes: Floats
) -> None:
    for row in range(len(ascending)):
        values, length, unit = ascending[row], lengths[row], units[row]
        for side in range(2):
            cutoff, outward = (len(values) - length - 1, 1) if side else (length, -1)
            for i in range(length):
                scratch[i] = abs(values[cutoff + outward * (i + 1)] / unit - values[cutoff] / unit)
            shapes[row, side] = _fit(scratch[:length])
