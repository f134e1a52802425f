"""Every scalar's mean and sd in each mode: a second pass, made only for runs that have modes."""

from functools import partial

import numpy as np

from mcdiag.blocks import map_blocks
from mcdiag.evidence import Evidence
from mcdiag.numerics.block import Block
from mcdiag.numerics.symmetry import Profile, changed
from mcdiag.trace import Bools, Floats, Ints


def profiles(evidence: Evidence, groups: Ints, ess: float) -> list[Profile]:
    """One for each group in a (chain, draw) assignment, whose groups hold `ess` in all."""
    parts = map_blocks(evidence.trace, partial(_moments, groups.ravel()))
    means, sds = np.concatenate(list(parts), axis=2)
    errors = np.sqrt(groups.size / (ess * np.bincount(groups.ravel())))
    return [Profile(*moments) for moments in zip(means, sds, errors, strict=True)]


def mode_profiles(evidence: Evidence) -> list[Profile]:
    modes = evidence.modes
    return profiles(evidence, modes.assignment, modes.ess_within) if modes else []


def differing(evidence: Evidence) -> Bools:
    """The scalars that differ between modes."""
    first, *others = evidence.once(mode_profiles)
    differs: Bools = np.logical_or.reduce([changed(first, other) for other in others])
    return differs


def _moments(groups: Ints, draws: Floats, _: int) -> Floats:
    block = Block(draws)
    rows = block.centred.reshape(block.rows.shape)
    members = [rows[:, groups == group] for group in range(groups.max() + 1)]
    means = [block.mean() + block.units * member.mean(axis=1) for member in members]
    return np.array([means, [block.units * member.std(axis=1) for member in members]])
