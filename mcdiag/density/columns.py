"""What the values of each scalar reveal: rounding, discreteness, membership of a simplex.

Every function takes draws as rows.
"""

import numpy as np

from mcdiag.trace import Bools, Floats

MOST_DIGITS = 10  # beyond this, rounding in a file harms nothing here
ATOM_SHARE = 0.05


def grains(x: Floats) -> Floats:
    """The spacing of the numbers that storage could hold near each value."""
    sample = np.linspace(0, len(x) - 1, 200).astype(int)
    size = np.abs(np.nan_to_num(x, posinf=0, neginf=0))
    own = 10 ** np.floor(np.log10(np.maximum(size, 1e-280)))
    with np.errstate(over="ignore"):
        single = (size[sample].astype(np.float32) == size[sample]).all(0)
    # Arithmetic adds a few units in the last place to the error of storage.
    grain = size * np.where(single, 4 * np.finfo(np.float32).eps, 64 * np.finfo(float).eps)
    for lead in (own, np.broadcast_to(own.max(0), own.shape)):  # significant digits; decimals
        unit = np.zeros(x.shape[1])
        for digits in range(MOST_DIGITS, 0, -1):
            steps = size[sample] / lead[sample] * 10.0 ** (digits - 1)
            whole = np.abs(steps - steps.round()) <= steps * np.where(single, 1e-7, 1e-14)
            unit[whole.all(0)] = 10.0 ** (1 - digits)
        grain = np.maximum(grain, lead * unit)
    return grain


def continuous(x: Floats) -> Bools:
    """Which scalars vary, are not counts and have no value with a probability of its own."""
    return np.array([_is_continuous(column[np.isfinite(column)]) for column in x.T], bool)


def _is_continuous(values: Floats) -> bool:
    if not len(values) or values.min() == values.max():
        return False
    # Large numbers may be whole only because storage dropped their last digits.
    if (values % 1 == 0).all() and (np.abs(values).max() < 1e6 or (values % 2).any()):
        return False
    arrivals = values[np.append(True, values[1:] != values[:-1])]  # a rejection is no new visit
    visits = np.unique(arrivals, return_counts=True)[1]
    top = int(visits.argmax())
    neighbours = np.delete(visits[max(top - 5, 0) : top + 6], min(top, 5))
    stands_out = visits[top] > min(ATOM_SHARE * len(arrivals), 5 * neighbours.mean() + 10)
    return not (visits[top] >= 8 and stands_out)


def on_a_simplex(x: Floats, grain: Floats) -> Bools:
    """Which scalars belong to a run of neighbours that are not negative and sum to one."""
    member = np.zeros(x.shape[1], bool)
    shares = ((x >= 0) & (x <= 1)).all(0) & (x != x[0]).any(0)
    for first in np.flatnonzero(shares):
        last = first + int(np.append(shares[first:], False).argmin())
        last = first + int(np.abs(x[0, first:last].cumsum() - 1).argmin()) + 1
        run = slice(first, last)
        member[run] |= (np.abs(x[:, run].sum(1) - 1) <= grain[:, run].sum(1)).all()
    return member
