"""How fast a finite chain forgets, computed exactly."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from samplers.arguments import Floats, count, finite_array
from samplers.finite.inputs import distribution, transition_matrix
from samplers.finite.structure import stationary


def total_variation(matrix: ArrayLike, steps: int, start: ArrayLike | None = None) -> float:
    """The distance from the stationary distribution after so many steps.

    `start` is a state or a distribution; without it, the worst start counts.
    """
    matrix = transition_matrix(matrix)
    reached = _power(matrix, count("steps", steps, 0))
    if start is not None:
        reached = distribution(start, len(matrix)) @ reached
    return float(np.abs(reached - stationary(matrix)).sum(axis=-1).max() / 2)


def probability_not_met(matrix: ArrayLike, steps: int, start: ArrayLike) -> float:
    """The chance that the pair of `meeting_times` has been apart at every time up to `steps`.

    Once met, the two could move as one, and the second is stationary throughout.
    So this chance bounds the first one's `total_variation`.
    """
    matrix = transition_matrix(matrix)
    apart = np.outer(distribution(start, len(matrix)), stationary(matrix))
    np.fill_diagonal(apart, 0)
    for _ in range(count("steps", steps, 0)):
        apart = matrix.T @ apart @ matrix
        np.fill_diagonal(apart, 0)
    return float(apart.sum())


def autocorrelation_time(
    matrix: ArrayLike, function: ArrayLike | Callable[[int], float] | None = None
) -> float:
    """1 + 2 × the sum of the autocorrelations of a function of the state, at stationarity.

    `function` may be a value for each state, and is the state's own number if not given.
    In the long run, n draws are worth n / this many independent ones. NaN for a constant.
    """
    matrix, shares = transition_matrix(matrix), stationary(matrix)
    values = _values(function, len(matrix))
    spread = np.ptp(values[shares > 0])
    if spread == 0:
        return np.nan
    centred = (values - shares @ values) / spread
    # The sum over all lags k of P^k f solves (I - P) g = f. Taken from the chances of leaving,
    # the diagonal of I - P keeps its digits. One equation is redundant; it pins g instead.
    system = np.diag(np.diag(matrix)) - matrix
    np.fill_diagonal(system, -system.sum(axis=1))
    free = np.arange(len(matrix)) != shares.argmax()
    summed = np.linalg.solve(system[np.ix_(free, free)], centred[free])
    return max(0.0, float(2 * (shares * centred)[free] @ summed / (shares @ centred**2) - 1))


def _values(function: ArrayLike | Callable[[int], float] | None, states: int) -> Floats:
    if callable(function):
        function = [function(state) for state in range(states)]
    values = finite_array("function", np.arange(states) if function is None else function)
    if values.shape != (states,):
        raise ValueError(f"function needs a value for each of {states} states, not {values.shape}")
    return values


def _power(matrix: Floats, steps: int) -> Floats:
    """By repeated squaring, with rows brought back to sum 1 lest rounding errors compound."""
    if steps == 0:
        return np.eye(len(matrix))
    half = _power(matrix, steps // 2)
    power = half @ half @ matrix if steps % 2 else half @ half
    return np.asarray(power / power.sum(axis=1, keepdims=True))
