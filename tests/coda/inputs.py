"""The chains on which coda's values were recorded. record.R builds the same, bit for bit."""

from functools import cache

import numpy as np

# name: (chains, draws)
CASES = {"long": (3, 5000), "odd": (2, 4003), "short": (4, 57)}
SCALARS = ["independent", "slow", "antithetic", "sticky", "settling", "counts", "skewed", "share"]


def uniforms():
    """Park and Miller's generator: whole-number arithmetic that no library can change."""
    state = 20240517
    while True:
        state = state * 16807 % 2147483647
        yield state / 2147483647


def chain(stream, draws, number):
    slow = antithetic = sticky = 0.0
    transient, rows = 3.0, []
    for _ in range(draws):
        u = [next(stream) for _ in range(9)]
        slow = 0.95 * slow + (u[1] - 0.5)
        antithetic = -0.6 * antithetic + (u[2] - 0.5)
        sticky = 0.7 * sticky + u[3] if u[4] < 0.3 else sticky
        transient *= 1 - 15 / draws
        settling = 10 + transient + u[5]
        counts, skewed = (60 * u[6]) // 1, number + 1 / u[7]
        rows.append([u[0] - 0.5, slow, antithetic, sticky, settling, counts, skewed, u[8] * u[0]])
    return rows


@cache
def draws_of(case):
    (chains, draws), stream = CASES[case], uniforms()
    values = np.array([chain(stream, draws, number) for number in range(chains)])
    values.flags.writeable = False
    return dict(zip(SCALARS, np.moveaxis(values, 2, 0), strict=True))
