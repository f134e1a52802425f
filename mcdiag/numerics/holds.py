"""Holds: stretches of a chain over which a scalar keeps one value."""

from dataclasses import dataclass

import numpy as np

from mcdiag.numerics.compiled import kernel
from mcdiag.trace import Bools, Floats, Ints

FEWEST_OWN_HOLDS = 30


@dataclass(frozen=True)
class Holds:
    """Per scalar: the longest hold, and counts to judge it by. A single draw is a hold of 1."""

    longest: Ints
    chain: Ints
    start: Ints
    count: Ints
    repeated: Ints  # holds longer than 1
    own_count: Ints  # in the longest one's chain
    own_repeated: Ints
    alike: Ints  # other holds at the longest one's value
    alike_draws: Ints

    def expected_longest(self) -> Floats:
        """The longest of as many geometric holds, fitted to the other holds.

        A value that recurs, as a discrete scalar's does, may have longer holds of its own.
        """
        stay = (self.repeated - (self.longest > 1) + 0.5) / (self.count + 0.5)
        # Chains are tuned apart, so one may reject more often than the rest.
        own = (self.own_repeated - 1).clip(0) / self.own_count
        stay = np.where(self.own_count >= FEWEST_OWN_HOLDS, np.maximum(stay, own), stay)
        stay_alike = 1 - self.alike / np.maximum(self.alike_draws, 1)
        stay = np.where(self.alike > 0, np.maximum(stay, stay_alike), stay)
        return 1 - np.log(self.count + 1) / np.log(stay)


def holds(draws: Floats, discrete: Bools) -> Holds:
    """Find them in (scalar, chain, draw).

    Continuous chains share a value by being started there, so that does not count as recurring.
    """
    results = np.zeros((len(draws), 9), np.int64)
    _count(draws, discrete, results)
    return Holds(*results.T)


@kernel("void(f8[:, :, ::1], b1[::1], i8[:, ::1])")
def _count(draws: Floats, discrete: Bools, results: Ints) -> None:
    scalars, chains, length = draws.shape
    for scalar in range(scalars):
        longest, its_chain, its_start, count, repeated = 1, 0, 0, 0, 0
        own_count, own_repeated = 1, 0
        for chain in range(chains):
            count_before, repeated_before = count, repeated
            values, held, count = draws[scalar, chain], 1, count + 1
            for i in range(length - 1):
                same = values[i + 1] == values[i]
                held = held * same + 1
                count, repeated = count + 1 - same, repeated + (held == 2)
                if held > longest:
                    longest, its_chain, its_start = held, chain, i + 2 - held
            if its_chain == chain:
                own_count, own_repeated = count - count_before, repeated - repeated_before

        value, alike, alike_draws = draws[scalar, its_chain, its_start], 0, 0
        for chain in range(chains if longest > 1 else 0):
            values, start = draws[scalar, chain], 0
            for i in range(length):
                if values[i] != value:
                    start = i + 1
                elif (start or discrete[scalar]) and (chain != its_chain or start != its_start):
                    alike, alike_draws = alike + (i == start), alike_draws + 1
        found = (longest, its_chain, its_start, count, repeated, own_count, own_repeated)
        for column in range(7):
            results[scalar, column] = found[column]
        results[scalar, 7], results[scalar, 8] = alike, alike_draws
