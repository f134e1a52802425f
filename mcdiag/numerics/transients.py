"""Is the start of the chains unlike their end, and for how long?"""

from typing import NamedTuple

import numpy as np

from mcdiag.numerics.block import Block
from mcdiag.numerics.layout import split
from mcdiag.numerics.mixing import mixing
from mcdiag.numerics.significance import f_surprise, noise_of, unskewed
from mcdiag.trace import Floats, Ints

TAIL_SHARE = 0.05
MARGIN = 1.25  # for the part of a transient that fades into the noise
SMALLEST_PULL = 1.5  # on the mean, in Monte Carlo standard errors


class Transient(NamedTuple):
    surprise: Floats
    length: Floats  # in draws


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
        length[scalar] = np.ceil(MARGIN * arrived.argmax(axis=1).max())
    return Transient(surprise, length)


def shifted_start(scores: Floats, late: int) -> Transient:
    """Early stretches whose mean differs from the chain's own over its last `late` draws.

    The furthest chain is tested alone, and all together, for stretches of every length.
    """
    count, chains, draws = scores.shape
    end = np.ascontiguousarray(scores[..., -late:])
    noise = noise_of(split(end), mixing(split(end)), within=False)
    time, skewness = noise.time[:, None], noise.skewness[:, None]
    lengths = np.unique(np.geomspace(1, draws - late, 4 + 3 * int(np.log2(draws))).astype(int))
    pieces = np.add.reduceat(scores[..., : lengths[-1]], np.r_[0, lengths[:-1]], axis=2)
    with np.errstate(divide="ignore", invalid="ignore"):
        excess = pieces.cumsum(axis=2) - lengths * end.mean(axis=2, keepdims=True)
        sums = np.nan_to_num(excess / noise.sd[:, None, None], posinf=0, neginf=0)

    def error(length: Ints, pooled: int) -> Floats:
        # One chain may be tuned worse than the rest, and be twice as slow.
        own_time = time * (2 if pooled < chains else 1)
        variance: Floats = (np.minimum(own_time / length, 1) + own_time / late) / pooled
        return np.sqrt(variance * length**2)

    furthest = np.abs(sums / error(lengths, 1)[:, None]).max(axis=2).argmax(axis=1)
    found = []
    for total, pooled in ((sums[np.arange(count), furthest], 1), (sums.mean(axis=1), chains)):
        independent = np.maximum(lengths / time, 1) * pooled
        t = unskewed(total / error(lengths, pooled), skewness / np.sqrt(independent))
        matters = np.abs(total) * pooled >= SMALLEST_PULL * np.sqrt(chains * draws * time)
        t = np.nan_to_num(np.where(matters, t, 0))
        surprise = f_surprise(t.max(axis=1) ** 2, 1, noise.df)

        # It is over once the draws from there to about twice as far no longer lean the same way.
        clearest, ahead = (
            t.argmax(axis=1),
            np.minimum(np.arange(len(lengths)) + 3, len(lengths) - 1),
        )
        leaning = np.sign(total[np.arange(count), clearest])[:, None] * (total[:, ahead] - total)
        over = ~(leaning > 1.5 * error((lengths[ahead] - lengths).clip(1), pooled))
        length = lengths[(over & (lengths >= lengths[clearest, None])).argmax(axis=1)]
        tests = np.log2(draws) * chains / pooled
        found.append(Transient(surprise - np.log(tests), np.ceil(MARGIN * length)))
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
