"""The one pass over the draws: a row of numbers per scalar, and a few sums over scalars."""

from collections.abc import Iterable
from dataclasses import dataclass
from math import isqrt
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcdiag.numerics import pareto
from mcdiag.numerics.block import TAILS, Block
from mcdiag.numerics.cycles import cycles
from mcdiag.numerics.disagreement import compare_chains
from mcdiag.numerics.holds import holds
from mcdiag.numerics.layout import batch_means
from mcdiag.numerics.mixing import SHORTEST_FOR_ESS
from mcdiag.numerics.transients import transients
from mcdiag.numerics.valleys import spacings
from mcdiag.statistics import QUANTILES, name_quantiles

Columns = dict[str, NDArray[Any]]

SHORTEST_CHAIN = 2 * SHORTEST_FOR_ESS
FEWEST_CONTINUOUS_VALUES = 30
SUMMARY_QUANTILES = name_quantiles(QUANTILES)


@dataclass
class Survey:
    """`summary` and `measures` have an entry per scalar; `sums` add up over blocks."""

    summary: Columns
    measures: Columns
    sums: Columns


def survey(draws: NDArray[np.float64], first: int) -> Survey:
    """Survey a (scalar, chain, draw) block whose first scalar has the number `first`."""
    block = Block(draws)
    result = Survey(block.summary(SUMMARY_QUANTILES), _values(block), {})
    result.sums["fingerprints"] = _fingerprints(block, first)
    if block.length >= SHORTEST_CHAIN:
        result.measures |= _mixing(block) | _tails(block) | _course(block, result.measures)
        _compare(block, result)
    return result


def merge(parts: Iterable[Survey]) -> Survey:
    summaries, measures, sums = [], [], Columns()
    for part in parts:
        summaries.append(part.summary)
        measures.append(part.measures)
        sums = {name: sums.get(name, 0) + value for name, value in part.sums.items()}
    return Survey(stack(summaries), stack(measures), sums)


def stack(parts: list[Columns]) -> Columns:
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _values(block: Block) -> Columns:
    spaced = spacings(block.ascending)
    discrete = spaced.distinct < min(FEWEST_CONTINUOUS_VALUES, block.total / 4)
    held = holds(block.draws, discrete)
    return {
        "finite": block.finite,
        "constant": block.finite & (block.low == block.high),
        "low": block.low,
        "high": block.high,
        "discrete": discrete,
        "distinct": spaced.distinct,
        "smallest_gap": spaced.smallest_gap,
        "valley_depth": spaced.valley_depth,
        "moves": held.count - block.chains,
        "hold_length": held.longest,
        "hold_start": held.start,
        "hold_expected": held.expected_longest(),
        "holds_alike": held.alike,
    }


def _mixing(block: Block) -> Columns:
    """The ESS that autocorrelation alone allows, whether or not the chains agree."""
    parts = [block.bulk, *(block.below(p) for p in TAILS)]
    times = [part.time_within * (1 + 2 * part.lags_within / part.draws) for part in parts]
    return {
        "time_within": times[0],
        "ess_within": block.total / np.fmax.reduce(times).clip(0.1),
        "ess_spread": block.folded.ess,
    }


def _tails(block: Block) -> Columns:
    """k-hat of the heavier tail, and Hill's index of all of it and of its furthest dozen draws."""
    # A chain that never mixes would get a fifth of its draws as a tail, which is slow to fit.
    lengths = pareto.tail_lengths(block.total, block.ess_tail()).clip(max=30 * isqrt(block.total))
    shapes = pareto.tail_shapes(block.ascending, block.units, lengths)
    heavier = np.nan_to_num(shapes, nan=-np.inf).argmax(axis=1)
    outward = [block.ascending[:, lengths.max() :: -1], block.ascending[:, -lengths.max() - 1 :]]
    halved = np.choose(heavier[:, None], outward) / 2
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.log(np.abs(halved - block.quantile(0.5)[:, None] / 2))[:, ::-1]  # furthest first
        hill = logs.cumsum(axis=1)[:, :-1] / np.arange(1, logs.shape[1]) - logs[:, 1:]
    rows = np.arange(block.scalars)
    return {
        "khat": np.fmax(*shapes.T),
        "tail_length": lengths,
        "hill": hill[rows, lengths - 1],
        "hill_furthest": hill[rows, np.minimum(lengths, 13) - 1],
    }


def _course(block: Block, measures: Columns) -> Columns:
    outlying, shifted = transients(block, 1 / 2, measures["smallest_gap"])
    cycle = cycles(block.normal_scores.reshape(block.scalars, block.chains, -1))
    return {
        "start_surprise": np.column_stack([outlying.surprise, shifted.surprise]),
        "start_length": np.column_stack([outlying.length, shifted.length]),
        "period": cycle.period,
        "echo": cycle.echo,
        "echo_z": cycle.z,
    }


def _compare(block: Block, result: Survey) -> None:
    comparisons = compare_chains(block)
    result.measures["disagreement"] = np.column_stack([c.surprise for c in comparisons])

    t = np.array([comparison.t for comparison in comparisons[:2]])
    result.sums["squared_t"] = np.where(np.isfinite(t), t**2, 0).sum(axis=1)
    result.sums["compared"] = np.isfinite(t[..., 0]).sum(axis=1)
    # Differences within chains, whose products show how far the scalars move together.
    means = batch_means(block.normal_scores[:, :32], 4).reshape(block.scalars, -1, 2)
    contrasts = means[..., 0] - means[..., 1]
    contrasts /= np.linalg.norm(contrasts, axis=1, keepdims=True).clip(1e-300)
    result.sums["contrast_products"] = np.einsum("ij,ik->jk", contrasts, contrasts)


def _fingerprints(block: Block, first: int) -> NDArray[np.uint64]:
    """A (chain, draw) hash of the whole state, which is the same however scalars are blocked."""
    numbers = np.arange(first, first + block.scalars, dtype=np.uint64) + np.uint64(1)
    odd = (numbers * np.uint64(0x9E3779B97F4A7C15)) ** 2 >> np.uint64(7) | np.uint64(1)
    bits = block.draws.view(np.uint64)
    fingerprints: NDArray[np.uint64] = np.einsum("ijk,i->jk", bits ^ (bits >> np.uint64(32)), odd)
    return fingerprints
