"""The modes that the draws visited: parted at valleys, and kept if each mixes within itself."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mcdiag.evidence.panel import Panel
from mcdiag.numerics.block import Block
from mcdiag.numerics.layout import batch_means
from mcdiag.numerics.valleys import CLEAR_VALLEY, spacings
from mcdiag.trace import Bools, Floats, Ints

MOST_MODES = 32
MOST_DRAWS_SORTED = 2**17  # enough to show one chain of a thousand
MOST_DRAWS_IN_TRANSIT = 0.1
CORE_RADIUS = 1.5  # in sd; a chain has crossed only once it gets this near the new mode's centre


@dataclass(frozen=True, eq=False)
class Modes:
    """Modes are numbered from 0, the most visited first."""

    assignment: Ints  # (chain, draw)
    in_core: Bools  # (chain, draw)
    ess_within: float  # summed over modes, along the directions that part them
    scalars: Ints  # those that tell the modes apart, the clearest first

    @cached_property
    def count(self) -> int:
        return int(self.assignment.max()) + 1

    @cached_property
    def membership(self) -> Floats:
        """(mode, chain, draw) indicators."""
        indicators: Floats = 1.0 * (self.assignment == np.arange(self.count)[:, None, None])
        return indicators

    @cached_property
    def shares(self) -> Floats:
        """Of the draws, by mode."""
        return self.membership.mean(axis=(1, 2))

    @cached_property
    def share_ess(self) -> Floats:
        """The ESS of each mode's share of the draws."""
        return Block(self.membership).ess_mean()

    @cached_property
    def crossings(self) -> Ints:
        """How often chains went from the row's mode to the column's."""
        chain, visited = np.nonzero(self.in_core)[0], self.assignment[self.in_core]
        crossed = (chain[1:] == chain[:-1]) & (visited[1:] != visited[:-1])
        pairs = visited[:-1][crossed] * self.count + visited[1:][crossed]
        return np.bincount(pairs, minlength=self.count**2).reshape(self.count, self.count)

    @cached_property
    def connected(self) -> bool:
        """Whether crossings, in either direction, link every mode to every other."""
        linked = np.eye(self.count) + self.crossings + self.crossings.T > 0
        return bool(np.linalg.matrix_power(linked, self.count).all())


def find_modes(panel: Panel, valley_depths: Floats, lattices: Floats) -> Modes | None:
    """Look along the scalars with the deepest valleys and along the panel's directions."""
    deepest = np.argsort(-valley_depths * panel.continuous, kind="stable")[:12]
    axes = np.eye(len(panel.scalars))[deepest[panel.continuous[deepest]]]
    weights = np.vstack([axes, panel.directions, _slowest_directions(panel)])
    features = panel.project(weights).reshape(len(weights), panel.block.total)
    # The gaps of a lattice are no valleys, so spread each value over its cell.
    cells = lattices / panel.block.sd()
    coarse = np.flatnonzero(np.abs(weights).max(axis=0) * cells > 1e-3)
    dither = np.random.default_rng(0).random((len(coarse), panel.block.total))
    features += weights[:, coarse] * cells[coarse] @ dither

    groups, used = _split_at_valleys(features)
    if len(groups) < 2:
        return None
    features = features[sorted(used)]
    centres = np.array([np.median(features[:, _thinned(group)], axis=1) for group in groups])
    widths = np.array([features[:, group].std(axis=1) for group in groups]).clip(1e-15)
    ess = np.array(
        [np.fmin.reduce(Block(features[:, None, _thinned(g)]).ess_bulk()) for g in groups]
    )

    # A slow chain leaves valleys by chance, between lumps that are close and poorly explored.
    separations = np.linalg.norm((centres[None] - centres[:, None]) / widths[:, None], axis=2)
    nearest = np.sort(separations, axis=1)[:, 1]
    sizes = np.array([len(group) for group in groups])
    real = np.flatnonzero(ess * nearest.clip(max=40) >= 200)
    if len(real) < 2 or sizes[real].sum() < (1 - MOST_DRAWS_IN_TRANSIT) * sizes.sum():
        return None
    real = real[np.argsort(-sizes[real], kind="stable")]

    assignment = np.empty(panel.block.total, np.int64)
    for number, group in enumerate(groups):
        assignment[group] = np.argmin(separations[number, real])
    offsets = (features.T - centres[real][assignment]) / widths[real][assignment]
    shape, ess_within = panel.standard.shape[1:], float(ess[real].sum())
    in_core = (np.mean(offsets**2, axis=1) <= CORE_RADIUS**2).reshape(shape)
    in_core &= ~_grazes(assignment.reshape(shape), in_core, sizes.sum() / ess_within)
    rows = panel.standard.reshape(panel.block.rows.shape)
    explained = sum(sizes[g] * rows[:, groups[g]].mean(axis=1) ** 2 for g in real) / sizes.sum()
    clearest = np.argsort(-explained, kind="stable")
    scalars = panel.scalars[clearest[explained[clearest] >= 0.1 * explained.max()]]
    return Modes(assignment.reshape(shape), in_core, ess_within, scalars)


def _thinned(group: Ints) -> Ints:
    return group[:: 1 + len(group) // MOST_DRAWS_SORTED]


def _grazes(assignment: Ints, in_core: Bools, time: float) -> Bools:
    """Brief visits to a mode where chains otherwise stay long: the tail of another mode."""
    chain, mode = np.nonzero(in_core)[0], assignment[in_core]
    begins = np.r_[True, (chain[1:] != chain[:-1]) | (mode[1:] != mode[:-1])]
    visit = begins.cumsum() - 1
    lengths = np.bincount(visit)[visit]  # of each draw's visit
    usual = np.bincount(mode, lengths) / np.bincount(mode).clip(1)
    grazes = np.zeros_like(in_core)
    grazes[in_core] = (lengths < 3 * max(time, 1)) & (usual[mode] > 30 * lengths)
    return grazes


def _slowest_directions(panel: Panel) -> Floats:
    """The combinations whose batch means vary most: where separated modes would lie."""
    if len(panel.whitening) < 2:
        return panel.whitening[:0]
    means = batch_means(panel.standard, 8).reshape(len(panel.scalars), -1)
    whitened = panel.whitening @ means
    slowest: Floats = np.linalg.eigh(whitened @ whitened.T)[1].T[-3:] @ panel.whitening
    return slowest


def _split_at_valleys(features: Floats) -> tuple[list[Ints], set[int]]:
    """Groups of draws that have no valley along any feature, and the features that parted them."""
    waiting, groups, used = [np.arange(features.shape[1])], list[Ints](), set[int]()
    while waiting:
        group = waiting.pop(0)
        found = spacings(np.sort(features.take(_thinned(group), axis=1)))
        best = int(found.valley_depth.argmax())
        if found.valley_depth[best] < CLEAR_VALLEY or len(groups) + len(waiting) + 2 > MOST_MODES:
            groups.append(group)
            continue
        used.add(best)
        above = features[best, group] > found.valley_floor[best]
        waiting += [group[above], group[~above]]
    return groups, used
