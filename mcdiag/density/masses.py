"""How much of the posterior each visited mode holds, whatever time the chains spent in it."""

from dataclasses import dataclass

import numpy as np
from scipy import special

from mcdiag.density.bumps import Bump, bridge, wins
from mcdiag.density.function import WEIGHING, Unavailable
from mcdiag.density.stored import log_masses_from_lp
from mcdiag.density.target import Target, commonest, target_of
from mcdiag.evidence import Evidence
from mcdiag.findings import Skipped
from mcdiag.trace import Floats

FEWEST_DRAWS = 30
DRAWS_PER_EFFECTIVE = 5  # assumed within a mode; the error matters little beside the allowance
ALLOWANCE = 0.05  # on each log mass, for what the estimators' own errors leave out


@dataclass(frozen=True)
class Masses:
    """Each mode's share of the visited mass with its standard error."""

    shares: Floats
    errors: Floats
    source: str  # "log_density" or "lp"


def mode_masses(evidence: Evidence) -> Masses | Skipped:
    """From `log_density` where it can be used, or else from the stored lp."""
    if evidence.modes is None or evidence.modes.count < 2:
        return Skipped("mode-weights", "draws from two or more modes")
    obstacles = []
    for source, estimate in (("log_density", _from_density), ("lp", log_masses_from_lp)):
        try:
            log_masses, errors = estimate(evidence)
        except Unavailable as obstacle:
            obstacles.append(str(obstacle))
            continue
        shares = special.softmax(log_masses)
        sensitivity = np.diag(shares) - np.outer(shares, shares)
        return Masses(shares, np.sqrt(sensitivity**2 @ (errors**2 + ALLOWANCE**2)), source)
    return Skipped("mode-weights", ", or ".join(dict.fromkeys(obstacles)))


def _from_density(evidence: Evidence) -> tuple[Floats, Floats]:
    assert evidence.modes is not None
    target = target_of(evidence)
    count = evidence.modes.count
    if np.bincount(target.mode, minlength=count).min() < FEWEST_DRAWS + target.frame.dimension:
        raise Unavailable("more draws from each mode")
    log_masses, errors = np.array(_bridged(target, count)).T
    if not (np.isfinite(log_masses) & (errors < 1)).all():
        raise Unavailable("modes of a shape whose mass can be estimated")
    return log_masses, errors


def _bridged(target: Target, count: int) -> list[tuple[float, float]]:
    """Weigh part of each mode, and divide by the share of the mode's draws that lie in it.

    The part is where the mode's bump wins and the held scalars have their commonest values.
    """
    rng = np.random.default_rng(0)
    z = target.frame.whiten(target.x)
    members = [np.flatnonzero(target.mode == mode) for mode in range(count)]
    # Half of a mode's draws shape its bump, and the other half weigh it.
    bumps = [Bump.of_draws(z[rows[: len(rows) // 2]]) for rows in members]
    masses = []
    with target.sample.density.job(WEIGHING) as evaluate:
        for bump, rows in zip(bumps, members, strict=True):
            rows = rows[len(rows) // 2 :]
            anchor = int(commonest(target, rows)[0])
            part = rows[target.alike(anchor)[rows] & wins(bump, bumps, z[rows])]
            if len(part) < FEWEST_DRAWS / 2:
                raise Unavailable("discrete scalars that often take the same values within a mode")
            proposals = bump.sample(evaluate.limit // count, rng)
            lp = evaluate(target.complete(target.frame.restore(proposals), anchor))
            log_mass, error = bridge(
                target.sample.lp[part] - bump.log_density(z[part]),
                np.where(wins(bump, bumps, proposals), lp - bump.log_density(proposals), -np.inf),
                len(part) / DRAWS_PER_EFFECTIVE,
            )
            share = len(part) / len(rows)
            share_error = np.sqrt((1 - share) * DRAWS_PER_EFFECTIVE / len(part))
            masses.append((log_mass - np.log(share), float(np.hypot(error, share_error))))
    return masses
