"""The masses of the modes from the stored lp alone, once the draws show that it is their density.

If p = exp(lp) has mass Z in a mode and q is a density within that mode, then q / p has mean 1 / Z
over its draws (Gelfand and Dey 1994). Weighted by q / p the draws must also look like q. They do
not if lp includes a Jacobian, or if some scalars are derived from others or unknown to lp.
"""

import itertools
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy import special

from mcdiag.density import columns
from mcdiag.density.bumps import Bump, wins
from mcdiag.density.function import Unavailable
from mcdiag.density.geometry import Frame
from mcdiag.density.sample import MOST_SCALARS, arguments, fetch_rows, spaced
from mcdiag.evidence import Evidence
from mcdiag.trace import Bools, Floats, Trace

DRAWS_PER_MODE = 4000
FEWEST_DRAWS = 60
MOST_DIMENSIONS = 50
BATCHES = 20
CORE = 0.85  # q covers this much of a mode, since 1 / p is wild in the tails
UNEXPLAINED = 0.15  # variance of lp; each parameter that is not stored adds about 0.5
ODDS = 300  # against a Jacobian, before it is ruled out
MOST_UNDECIDED = 12
NOT_THE_DENSITY = "an lp that is the density of the stored scalars"
MAY_HAVE_JACOBIANS = (
    f"{NOT_THE_DENSITY}: this one may include the Jacobians of bounded scalars, as Stan's, "
    "PyMC's and NumPyro's do"
)


@dataclass(frozen=True)
class _Weighted:
    """A mode's draws with log(q / p), and points from q; each half of the draws has its own q."""

    x: list[Floats]
    log_weights: list[Floats]
    reference: list[Floats]

    def log_mass(self) -> tuple[float, float]:
        log_weights = np.concatenate(self.log_weights)
        weights = special.softmax(log_weights)
        log_mean = special.logsumexp(log_weights) - np.log(len(weights))
        return -float(log_mean), float(_error(weights[:, None] - weights.mean())[0])

    def gaps(self, features: Callable[[Floats], Floats]) -> tuple[Floats, Floats, Floats]:
        """The features' weighted means less their means under q, the errors, and q's variances."""
        expected = [features(points) for points in self.reference]
        centred = [features(x) - e.mean(0) for x, e in zip(self.x, expected, strict=True)]
        terms = special.softmax(np.concatenate(self.log_weights))[:, None] * np.vstack(centred)
        variance = expected[0].var(0)
        noise = variance / sum(map(len, expected))
        return terms.sum(0), np.sqrt(_error(terms - terms.mean(0)) ** 2 + noise), variance


def _error(centred: Floats) -> Floats:
    """The standard error of each column's sum, from consecutive batches."""
    sums = np.add.reduceat(centred, spaced(len(centred), BATCHES))
    return np.asarray(np.sqrt((sums**2).sum(0) * BATCHES / (BATCHES - 1)))


def log_masses_from_lp(evidence: Evidence) -> tuple[Floats, Floats]:
    """Each mode's log mass up to a constant, and its error.

    The masses have a row for each reading of lp that the draws allow, the literal one first.
    """
    draws, lps = _draws_by_mode(evidence)
    try:
        return _log_masses(evidence.trace, draws, lps)
    except Unavailable as obstacle:
        try:  # some converters store the potential energy as lp
            return _log_masses(evidence.trace, draws, [-lp for lp in lps])
        except Unavailable:
            raise obstacle from None


def _log_masses(trace: Trace, draws: list[Floats], lps: list[Floats]) -> tuple[Floats, Floats]:
    pooled = np.vstack(draws)
    frame = Frame.of(pooled, np.sqrt((columns.grains(pooled) ** 2).mean(0)))
    if not 0 < frame.dimension <= MOST_DIMENSIONS:
        raise Unavailable(f"an lp of at most {MOST_DIMENSIONS} continuous scalars")
    whole = [Bump.of_draws(frame.whiten(x)) for x in draws]
    rng = np.random.default_rng(0)
    modes = [
        _weighted(frame, x, lp, [other for other in whole if other is not bump], rng)
        for x, lp, bump in zip(draws, lps, whole, strict=True)
    ]
    unexplained = [
        _verify(frame, bump, mode, lp) for bump, mode, lp in zip(whole, modes, lps, strict=True)
    ]
    if np.isnan(unexplained).all():
        raise Unavailable("more draws, to verify that lp is their density")
    if np.nanmax(unexplained) > UNEXPLAINED:
        raise Unavailable(f"{NOT_THE_DENSITY}: no smooth function of them gives this lp")

    log_masses, errors = np.array([mode.log_mass() for mode in modes]).T
    shifts = _undecided_jacobians(trace, modes, pooled)
    if len(shifts) > MOST_UNDECIDED:
        raise Unavailable(MAY_HAVE_JACOBIANS)
    subsets = np.array([*itertools.product([0, 1], repeat=len(shifts))])
    return log_masses - subsets @ shifts, errors


def _draws_by_mode(evidence: Evidence) -> tuple[list[Floats], list[Floats]]:
    assert evidence.modes is not None
    trace, lp = evidence.trace, evidence.stored_lp
    if lp is None:
        raise Unavailable("a stored lp")
    scalars = arguments(trace, evidence.settings.density_vars)
    scalars = scalars[evidence.finite[scalars] & ~evidence.constant[scalars]]
    if not 0 < len(scalars) <= MOST_SCALARS:
        raise Unavailable(f"an lp of at most {MOST_DIMENSIONS} continuous scalars")
    draws, lps = [], []
    for mode in range(evidence.modes.count):
        member = (evidence.modes.assignment == mode) & np.isfinite(lp)
        chain, draw = np.nonzero(member.T)[::-1] if trace.is_ensemble else np.nonzero(member)
        rows = spaced(len(chain), DRAWS_PER_MODE)
        draws.append(fetch_rows(evidence, scalars, (chain[rows], draw[rows])))
        lps.append(lp[chain[rows], draw[rows]])
        if len(np.unique(draws[-1], axis=0)) < FEWEST_DRAWS:
            raise Unavailable("more draws from each mode")
    moving = columns.continuous(np.vstack(draws))
    if not moving.any() or any((x != x[0])[:, ~moving].any() for x in draws):
        raise Unavailable(f"{NOT_THE_DENSITY}, which cannot be verified for discrete ones")
    return [x[:, moving] for x in draws], lps


def _weighted(
    frame: Frame, x: Floats, lp: Floats, rivals: list[Bump], rng: np.random.Generator
) -> _Weighted:
    halves = np.array_split(np.arange(len(x)), 2)
    log_weights, references = [], []
    for rows, others in zip(halves, halves[::-1], strict=True):
        bump = Bump.of_draws(frame.whiten(x[others]))
        limits = np.quantile(x[others], [0.005, 0.995], axis=0)
        proposals = frame.restore(bump.sample(8000, rng))
        inside = _in_core(frame, bump, rivals, limits, proposals)
        covered = _in_core(frame, bump, rivals, limits, x[rows])
        if min(inside.mean(), covered.mean()) < 0.1:
            raise Unavailable(f"{NOT_THE_DENSITY}, and bell-shaped modes with enough draws")
        log_q = bump.log_density(frame.whiten(x[rows])) - np.log(inside.mean())
        log_weights.append(np.where(covered, log_q - lp[rows], -np.inf))
        references.append(proposals[inside])
    return _Weighted([x[rows] for rows in halves], log_weights, references)


def _in_core(frame: Frame, bump: Bump, rivals: list[Bump], limits: Floats, x: Floats) -> Bools:
    """Near the mode's centre, within the range of its draws, and clear of the other modes."""
    z = frame.whiten(x)
    central = bump.squared_radius(z) < special.chdtri(frame.dimension, 1 - CORE)
    within = ((x >= limits[0]) & (x <= limits[1])).all(1)
    return np.asarray(central & within & wins(bump, rivals, z, margin=3))


def _verify(frame: Frame, bump: Bump, mode: _Weighted, lp: Floats) -> float:
    """Refuse a mode whose weighted draws are unlike q; return lp's unexplained variance."""

    def moments(x: Floats) -> Floats:
        t = bump.whiten(frame.whiten(x))
        return np.column_stack([t, t**2, (t**2).sum(1)])

    gaps, errors, _ = mode.gaps(moments)
    limit = -special.stdtrit(BATCHES - 1, 0.002 / len(gaps))
    weights = special.softmax(np.concatenate(mode.log_weights))
    if (np.abs(gaps) > limit * errors).any() or 1 / (weights**2).sum() < 0.1 * len(weights):
        raise Unavailable(
            f"{NOT_THE_DENSITY}: the draws of a mode do not follow it, as when it is on an "
            "unconstrained scale or some scalars are derived"
        )
    t, first = np.unique(bump.whiten(frame.whiten(np.vstack(mode.x)))[weights > 0], True, axis=0)
    i, j = np.triu_indices(t.shape[1])
    terms = np.column_stack([np.ones(len(t)), t, t[:, i] * t[:, j], t**3, t**4])
    spare = len(terms) - terms.shape[1]
    if spare < 30:
        return np.nan
    values = lp[weights > 0][first] - lp.mean()
    fit = np.linalg.solve(terms.T @ terms + 1e-9 * np.eye(terms.shape[1]), terms.T @ values)
    return float(((values - terms @ fit) ** 2).sum() / spare)


def _undecided_jacobians(trace: Trace, modes: list[_Weighted], pooled: Floats) -> Floats:
    """The log Jacobians that lp may include for all the draws tell, as (Jacobian, mode) means.

    In a narrow mode the Jacobian of a transform barely tilts lp, yet it scales the whole mass.
    """
    library = trace.tree["posterior"].attrs.get("inference_library")
    jacobians = _possible_jacobians(pooled)
    if trace.is_ensemble or library == "samplers" or not jacobians:  # these transform nothing
        return np.zeros((0, len(modes)))

    def features(x: Floats) -> Floats:
        return np.column_stack([np.log(np.maximum(term(x), 1e-300)) for term in jacobians])

    gaps, errors, variances = np.array([mode.gaps(features) for mode in modes]).transpose(1, 0, 2)
    # A Jacobian in lp moves its own weighted mean down by its variance.
    log_odds = ((gaps**2 - (gaps + variances) ** 2) / (2 * errors**2)).sum(0)
    shifts = np.column_stack([features(np.vstack(mode.x)).mean(0) for mode in modes])
    return np.asarray(shifts[(log_odds > -np.log(ODDS)) & (np.ptp(shifts, axis=1) > 0.03)])


def _possible_jacobians(x: Floats) -> list[Callable[[Floats], Floats]]:
    """The derivative of each usual transform that the ranges of the scalars allow."""
    low, high = x.min(0), x.max(0)
    terms: list[Callable[[Floats], Floats]] = []

    def distance(j: int, bound: float, side: float) -> Callable[[Floats], Floats]:
        return lambda x: side * (x[:, j] - bound)

    def step(i: int, j: int) -> Callable[[Floats], Floats]:
        return lambda x: x[:, j] - x[:, i]

    for j in range(x.shape[1]):
        if low[j] >= 0:
            terms.append(distance(j, 0, 1))
        if low[j] >= -1 and high[j] <= 1:
            terms += [distance(j, 1, -1)] if low[j] >= 0 else [distance(j, s, -s) for s in (1, -1)]
    pairs = itertools.pairwise(range(x.shape[1]))
    return terms + [step(i, j) for i, j in pairs if (x[:, j] > x[:, i]).all()]
