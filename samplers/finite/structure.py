"""Where a finite chain can go, and where it settles."""

import numpy as np
from numpy.typing import ArrayLike

from samplers.arguments import Floats, Ints
from samplers.finite.inputs import transition_matrix


def stationary(matrix: ArrayLike) -> Floats:
    """The one distribution that a step leaves unchanged; an error if there are several."""
    matrix = transition_matrix(matrix)
    closed = _closed_classes(matrix)
    if len(closed) > 1:
        raise ValueError(
            f"the stationary distribution is not unique: the chain has {len(closed)} "
            "sets of states that it can never leave"
        )
    shares = np.zeros(len(matrix))
    shares[closed[0]] = _eliminate(matrix[np.ix_(closed[0], closed[0])])
    return shares


def is_reversible(matrix: ArrayLike) -> bool:
    """Detailed balance: at stationarity, as much flows from i to j as from j to i."""
    flow = stationary(matrix)[:, None] * transition_matrix(matrix)
    return np.allclose(flow, flow.T, rtol=1e-9, atol=0)


def is_irreducible(matrix: ArrayLike) -> bool:
    """Whether every state can be reached from every other."""
    matrix = transition_matrix(matrix)
    return len(_closed_classes(matrix)[0]) == len(matrix)


def period(matrix: ArrayLike) -> int:
    """The greatest common divisor of the possible return times; 1 means aperiodic."""
    from scipy.sparse.csgraph import shortest_path

    if not is_irreducible(matrix):
        raise ValueError("the chain is not irreducible, so its states need not share a period")
    possible = transition_matrix(matrix) > 0
    distance = shortest_path(possible, unweighted=True, indices=0).astype(np.int64)
    # Two routes from state 0 to the same state differ in length by a multiple of the period.
    origin, destination = np.nonzero(possible)
    return int(np.gcd.reduce(distance[origin] + 1 - distance[destination]))


def lazy(matrix: ArrayLike) -> Floats:
    """The chain that stays put half of the time: the same stationary distribution, no period."""
    matrix = transition_matrix(matrix)
    return (np.eye(len(matrix)) + matrix) / 2


def _closed_classes(matrix: Floats) -> list[Ints]:
    """The sets of states that reach each other and nothing else."""
    from scipy.sparse.csgraph import connected_components

    _, label = connected_components(matrix > 0, connection="strong")
    origin, destination = label[np.array(np.nonzero(matrix))]
    closed = np.setdiff1d(label, origin[origin != destination])
    return [np.flatnonzero(label == one) for one in closed]


def _eliminate(matrix: Floats) -> Floats:
    """Grassmann, Taksar and Heyman's elimination of one state after another.

    It never subtracts, so it stays accurate where crossings are as rare as 1e-20.
    """
    for last in range(len(matrix) - 1, 0, -1):
        matrix[:last, last] /= matrix[last, :last].sum()
        matrix[:last, :last] += np.outer(matrix[:last, last], matrix[last, :last])
    shares = np.ones(len(matrix))
    for state in range(1, len(matrix)):
        shares[state] = shares[:state] @ matrix[:state, state]
        shares[: state + 1] /= shares[: state + 1].sum()
    return shares
