"""Checks of transition matrices, states and distributions."""

import numpy as np
from numpy.typing import ArrayLike

from samplers.arguments import Floats, Ints, finite_array


def transition_matrix(given: ArrayLike) -> Floats:
    matrix = finite_array("the transition matrix", given)
    if matrix.ndim != 2 or matrix.shape[0] != matrix.shape[1] or not matrix.size:
        raise ValueError(f"the transition matrix must be square, but has shape {matrix.shape}")
    return np.array([_probabilities(f"row {state}", row) for state, row in enumerate(matrix)])


def distribution(start: ArrayLike, states: int) -> Floats:
    """From one state's number, or from a probability for each state."""
    given = finite_array("start", start)
    if given.ndim == 0:
        return np.asarray(np.arange(states) == state_numbers(given, states), dtype=np.float64)
    if given.shape != (states,):
        raise ValueError(f"start must be a state or {states} probabilities, not {given.shape}")
    return _probabilities("start", given)


def state_numbers(start: ArrayLike, states: int) -> Ints:
    given = finite_array("start", start)
    if not np.isin(given, np.arange(states)).all():
        raise ValueError(
            f"start is {given}, but the states are the whole numbers 0 to {states - 1}"
        )
    return given.astype(np.int64)


def _probabilities(name: str, values: Floats) -> Floats:
    if values.min() < 0:
        raise ValueError(f"{name} has a negative probability, {values.min()}")
    if abs(values.sum() - 1) > 1e-6:
        raise ValueError(f"{name} must sum to 1, but sums to {values.sum()}")
    return np.asarray(values / values.sum())
