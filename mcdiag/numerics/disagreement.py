"""Do chains differ by more than their own autocorrelation explains?"""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from mcdiag.numerics import ranks
from mcdiag.numerics.block import Block
from mcdiag.numerics.mixing import mixing
from mcdiag.numerics.significance import Noise, f_surprise, noise_of, unskewed
from mcdiag.trace import Floats

ASPECTS = ("centre", "spread", "shape", "shape")
HARMLESS_EXCESS = 0.4  # of variance between chains, which hundreds of them would make certain
SMALLEST_DIFFERENCE = 0.1  # in sd; less than this matters to nobody, however certain


class Comparison(NamedTuple):
    surprise: Floats  # (series,)
    differences: Floats  # (series, group), from the mean of all groups, in sd
    t: Floats  # (series, group)


def compare_groups(means: Floats, draws: int, noise: Noise) -> Comparison:
    """Test (series, group) means of `draws` draws: all groups together, and the odd one out."""
    groups = means.shape[1]
    with np.errstate(divide="ignore", invalid="ignore"):
        differences = (means - means.mean(axis=1, keepdims=True)) / noise.sd[:, None]
        errors = np.sqrt(noise.time / draws * (1 - 1 / groups))
        t = unskewed(differences / errors[:, None], noise.skewness_of_mean(draws)[:, None])
        # A chain may linger throughout, with a chance near exp(-draws / time), whatever its mean.
        t = np.minimum(t, np.sqrt(2 * draws / noise.time)[:, None])
    together = f_surprise((np.mean(t**2, axis=1) - HARMLESS_EXCESS).clip(0), groups - 1, noise.df)
    odd_one = f_surprise(np.max(t**2, axis=1), 1, noise.df) - np.log(groups)
    matters = np.abs(differences).max(axis=1) >= SMALLEST_DIFFERENCE
    return Comparison(np.where(matters, np.maximum(together, odd_one), 0), differences, t)


def compare_chains(block: Block) -> list[Comparison]:
    """For each of `ASPECTS`, whole chains, with the surprise of their halves if that is more."""
    skew, peak = _shape_tables(block.order.values.shape[1])
    scores = (block.normal_scores, block.folded_scores, block.scored(skew), block.scored(peak))
    comparisons = []
    for series, mixed in zip(
        scores, (block.bulk, block.folded, *map(mixing, scores[2:])), strict=True
    ):
        noise, draws = noise_of(series, mixed, within=True), mixed.draws
        halves = compare_groups(mixed.means, draws, noise)
        if block.chains > 1:
            means = mixed.means.reshape(block.scalars, block.chains, 2)
            chains = compare_groups(means.mean(axis=2), 2 * draws, noise)
            early_late = compare_groups(means.mean(axis=1), block.chains * draws, noise)
            surprise = np.maximum.reduce([halves.surprise, chains.surprise, early_late.surprise])
            halves = chains._replace(surprise=surprise)
        comparisons.append(halves)
    return comparisons


@lru_cache(maxsize=2)
def _shape_tables(count: int) -> tuple[Floats, Floats]:
    """Legendre's third and fourth polynomials of the rank, as in Neyman's smooth test."""
    u = 2 * ranks.rank_fractions(count) - 1
    square = u * u
    return u * (5 * square - 3), square * (35 * square - 30) + 3
