"""Is the start of the chains unlike their end, and for how long?"""

from typing import NamedTuple

import numpy as np

from mcdiag.numerics.block import Block
from mcdiag.numerics.layout import split
from mcdiag.numerics.mixing import mixing
from mcdiag.numerics.significance import f_surprise, noise_of, unskewed
from mcdiag.trace import Floats

TAIL_SHARE = 0.05
SMALLEST_PULL = 1.5  # on the mean, in Monte Carlo standard errors


class Transient(NamedTuple):
    surprise: Floats
    length: Floats  # in draws, with a margin for the part that fades into the noise


def outlying_start(block: Block, late: int, lattice: Floats) -> Transient:
    """First draws far outside the range of the last `late` draws of all chains.

    The tail is extended as a power law (Hill's estimate), which no lighter tail exceeds.
    """
    start, end = block.centred[..., 0], block.centred[..., -late:]
    ascending = np.sort(end.reshape(block.scalars, -1))
    median, count = ascending[:, [ascending.shape[1] // 2]], ascending.shape[1]
    tail = max(int(TAIL_SHARE * count), min(5, count // 4))
    surprises = np.zeros_like(start)
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        for sign, outward in ((1, ascending[:, -tail - 1 :]), (-1, ascending[:, tail::-1])):
            reach = np.abs(outward - median)
            distance = sign * (start - median) - (lattice / block.units)[:, None]
            power = np.log(reach[:, 1:] / reach[:, :1]).mean(axis=1, keepdims=True).clip(0.15)
            rarity = np.log(distance / reach[:, :1]) / power + np.log(count / tail / 2)
            outside = (distance > reach[:, -1:]) & (reach[:, :1] > 0)
            surprises += np.where(outside, rarity - np.log(block.chains), 0).clip(0)
    certainty = np.fmax(tail / np.fmax(block.bulk.time_within, 1), min(tail, 20))
    surprise = certainty * np.log1p(surprises.sum(axis=1) / certainty)

    length = np.zeros(block.scalars)
    for scalar in np.flatnonzero(surprise > 1):  # until each chain arrives where it ends up
        draws, own_end = (
            block.centred[scalar][surprises[scalar] > 0],
            end[scalar][surprises[scalar] > 0],
        )
        offsets = draws - own_end.mean(axis=1, keepdims=True)
        arrived = offsets * np.sign(offsets[:, :1]) <= own_end.std(axis=1, keepdims=True)
        length[scalar] = np.ceil(1.25 * arrived.argmax(axis=1).max())
    return Transient(surprise, length)


def shifted_start(scores: Floats, late: int) -> Transient:
    """Early stretches whose mean differs from the chain's own over its last `late` draws.

    Each chain is tested alone, and all together, for stretches of every length.
    """
    _, chains, draws = scores.shape
    end = np.ascontiguousarray(scores[..., -late:])
    noise = noise_of(split(end), mixing(split(end)), within=False)
    sd, time = noise.sd[:, None, None], noise.time[:, None, None]
    lengths = np.unique(np.geomspace(1, draws - late, 4 + 3 * int(np.log2(draws))).astype(int))
    pieces = np.add.reduceat(scores[..., : lengths[-1]], np.r_[0, lengths[:-1]], axis=2)
    mcse = np.sqrt(time / (chains * draws))
    found = []
    with np.errstate(divide="ignore", invalid="ignore"):
        alone = (pieces.cumsum(axis=2) / lengths - end.mean(axis=2, keepdims=True)) / sd
        for shifts, pooled in ((alone, 1), (alone.mean(axis=1, keepdims=True), chains)):
            largest = np.abs(shifts).max(axis=1, keepdims=True)
            t = largest / np.sqrt((np.minimum(time / lengths, 1) + time / late) / pooled)
            independent = np.maximum(lengths / time, 1) * pooled
            t = unskewed(t, noise.skewness[:, None, None] / np.sqrt(independent))
            pull = largest * lengths * pooled / (chains * draws)
            t = np.nan_to_num(np.where(pull >= SMALLEST_PULL * mcse, t, 0)[:, 0], posinf=0)
            tests = np.log2(draws) * chains / pooled
            surprise = f_surprise(t.max(axis=1) ** 2, 1, noise.df) - np.log(tests)
            found.append(Transient(surprise, np.ceil(1.6 * lengths[t.argmax(axis=1)])))
    return most_surprising(found)


def most_surprising(transients: list[Transient]) -> Transient:
    surprises, lengths = np.array(transients).transpose(1, 0, 2)
    return Transient(surprises.max(axis=0), np.choose(surprises.argmax(axis=0), lengths))


def transients(block: Block, late_share: float, lattice: Floats) -> tuple[Transient, Transient]:
    """The outlying start, and the start shifted in centre or in spread."""
    late, shape = int(late_share * block.length), (block.scalars, block.chains, -1)
    both = (block.normal_scores, block.folded_scores)
    shifted = most_surprising([shifted_start(scores.reshape(shape), late) for scores in both])
    return outlying_start(block, late, lattice), shifted
