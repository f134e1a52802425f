"""Is one mode another with its scalars permuted or their signs flipped?"""

from dataclasses import dataclass

import numpy as np

from mcdiag.trace import Bools, Floats, Ints

MOST_SCALARS = 1000
MOST_UNEXPLAINED = 0.1  # derived quantities may change in other ways


@dataclass(frozen=True)
class Profile:
    """A mode's mean and sd for each scalar, and their relative standard error."""

    means: Floats
    sds: Floats
    error: float

    def take(self, scalars: Ints | Bools) -> "Profile":
        return Profile(self.means[scalars], self.sds[scalars], self.error)


@dataclass(frozen=True)
class Symmetry:
    """In the other mode, `offsets + signs * x[partners]` is what `x[scalars]` is in the first."""

    scalars: Ints
    partners: Ints
    signs: Floats
    offsets: Floats

    @property
    def permutes(self) -> bool:
        return bool(np.any(self.scalars != self.partners))


def distance(means: Floats, sds: Floats, other_means: Floats, other_sds: Floats) -> Floats:
    """Between normal laws: the shift in sd, and the log of the ratio of their sds."""
    with np.errstate(divide="ignore", invalid="ignore", over="ignore"):
        shift = (means / 2 - other_means / 2) / (sds / 4 + other_sds / 4)
        return np.nan_to_num(np.hypot(shift, np.log(sds / other_sds))).clip(max=1e6)


def differences(first: Profile, other: Profile, sign: int = 1) -> Floats:
    return distance(first.means, first.sds, sign * other.means, other.sds)


def tolerance(first: Profile, other: Profile) -> float:
    return float(0.1 + 4 * np.hypot(first.error, other.error))


def changed(first: Profile, other: Profile) -> Bools:
    return differences(first, other) > 2 * tolerance(first, other)


def is_mirror_image(first: Profile, other: Profile) -> bool:
    """Whether negating every scalar turns one into the other."""
    return bool(np.all(differences(first, other, -1) <= 1.5 * tolerance(first, other)))


def symmetry(first: Profile, other: Profile) -> Symmetry | None:
    """The relabelling that turns `other` into `first`, if there is one.

    Negating everything is not one: nothing then shows that the two describe the same fit.
    """
    from scipy.optimize import linear_sum_assignment

    apart, within = differences(first, other), tolerance(first, other)
    scalars = np.argsort(-apart, kind="stable")[: min(np.sum(apart > within / 2), MOST_SCALARS)]
    a, b = first.take(scalars), other.take(scalars)
    mirror = is_mirror_image(first, other)
    # A scalar may come back as it is, negated, or as one minus itself (a mixing weight).
    signs, offsets = np.array([1.0, -1, -1]), np.array([0.0, 0, 1])
    images = offsets[:, None, None] + signs[:, None, None] * b.means
    misfits = distance(a.means[:, None], a.sds[:, None], images, b.sds)
    moved = ~np.eye(len(scalars), dtype=bool)
    misfits[2, moved | ~((b.means > 0) & (b.means < 1))] = 1e6
    misfits[1:] += 1e6 * mirror
    costs = misfits**2 + (within / 2) ** 2 * (1.0 * moved + (signs < 0)[:, None, None])
    rows, columns = linear_sum_assignment(costs.min(axis=0))
    kinds = costs.argmin(axis=0)[rows, columns]
    misfit, real = misfits[kinds, rows, columns], changed(a, b)

    while not real[columns[real]].all():  # a cycle is real as a whole, or is noise
        real[columns[real]] = True
    relabelled = real & ((rows != columns) | (kinds > 0))
    if not real.any() or np.mean(misfit[real] > within) > MOST_UNEXPLAINED:
        return None
    if mirror and np.mean(misfit**2) > 2 * np.mean(differences(a, b, -1) ** 2) + (within / 4) ** 2:
        return None  # among many scalars, some permutation roughly fits by chance
    if not np.any(kinds[relabelled] < 2):
        return None
    kinds = kinds[relabelled]
    return Symmetry(scalars[relabelled], scalars[columns][relabelled], signs[kinds], offsets[kinds])
