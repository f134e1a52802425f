"""The few scalars whose draws are fetched, for what only shows in several at once."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcdiag.evidence.survey import Columns
from mcdiag.numerics.block import Block
from mcdiag.trace import Bools, Floats, Ints

MOST_SCALARS, FEWEST_SCALARS, MOST_VALUES = 128, 8, 2**22
ENOUGH_DRAWS = 2**16
DIRECTIONS_AT_EACH_END = 4
THINNEST_DIRECTION = 1e-10  # as a share of the variance; below it lies an exact constraint


def choose(columns: Columns, usable: Bools, draws_each: int) -> Ints:
    """All usable scalars if they fit; else the most suspect by turns with an even spread."""
    candidates = np.flatnonzero(usable)
    size = min(MOST_SCALARS, max(FEWEST_SCALARS, MOST_VALUES // draws_each))
    if len(candidates) <= size:
        return candidates
    suspicion = (columns["rhat"], -columns["ess_bulk"], columns["valley_depth"])
    rankings = [np.argsort(-values[candidates], kind="stable")[:size] for values in suspicion]
    rankings.append(np.linspace(0, len(candidates) - 1, size).astype(int))
    by_turns = dict.fromkeys(np.column_stack(rankings).ravel().tolist())
    return np.sort(candidates[list(by_turns)[:size]])


@dataclass(frozen=True, eq=False)
class Panel:
    scalars: Ints
    block: Block
    continuous: Bools

    @cached_property
    def standard(self) -> Floats:
        """(scalar, chain, draw) with mean 0 and sd 1."""
        centred = self.block.centred
        sds = np.sqrt(np.einsum("ijk,ijk->i", centred, centred) / self.block.total)
        standard: Floats = centred * (1 / sds)[:, None, None]
        return standard

    @cached_property
    def stride(self) -> int:
        """The thinning of a long run, for tests that need no more draws than that leaves."""
        return max(min(self.block.total // ENOUGH_DRAWS, self.block.length // 256), 1)

    @cached_property
    def scores(self) -> Floats:
        """(scalar, chain, draw) normal scores of every `stride`th draw."""
        block = self.block if self.stride == 1 else Block(self.block.draws[..., :: self.stride])
        return block.normal_scores.reshape(block.scalars, block.chains, -1)

    @cached_property
    def correlations(self) -> Floats:
        rows = self.standard.reshape(self.block.rows.shape)
        standard: Floats = rows @ rows.T / self.block.total
        return standard

    @cached_property
    def whitening(self) -> Floats:
        """Weights (component, scalar) of the continuous scalars' principal components.

        They come widest first, each with sd 1. As they use the covariance of all draws together,
        they favour no difference between chains over one within them (Läuter 1996).
        """
        kept = np.flatnonzero(self.continuous)
        variances, vectors = np.linalg.eigh(self.correlations[np.ix_(kept, kept)])
        real = variances > THINNEST_DIRECTION * len(kept)
        weights = np.zeros((real.sum(), len(self.scalars)))
        weights[:, kept] = (vectors[:, real] / np.sqrt(variances[real])).T[::-1]
        return weights

    @cached_property
    def directions(self) -> Floats:
        """The weights of the widest and the thinnest components."""
        weights, most = self.whitening, DIRECTIONS_AT_EACH_END
        if len(weights) < 2:
            return weights[:0]
        return weights if len(weights) <= 2 * most else np.vstack([weights[:most], weights[-most:]])

    def project(self, weights: Floats, stride: int = 1) -> Floats:
        return np.tensordot(weights, self.standard[..., ::stride], axes=1)

    def main_scalars(self, weights: Floats) -> Ints:
        """The scalars that make up a direction, the weightiest first."""
        order = np.argsort(-np.abs(weights), kind="stable")
        main: Ints = self.scalars[order[np.abs(weights[order]) >= 0.25 * np.abs(weights).max()]]
        return main
