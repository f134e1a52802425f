"""How much of the posterior each visited mode holds, whatever time the chains spent in it."""

from dataclasses import dataclass, replace

import numpy as np
from scipy import special

from mcdiag.density.bumps import DRAWS_PER_EFFECTIVE, Bump, bridge, wins
from mcdiag.density.function import WEIGHING, Unavailable
from mcdiag.density.stored import MAY_HAVE_JACOBIANS, log_masses_from_lp
from mcdiag.density.target import Target, commonest, target_of
from mcdiag.evidence import Evidence
from mcdiag.findings import Skipped
from mcdiag.trace import Floats

FEWEST_DRAWS = 30
LEAST_PURITY = 0.8  # of the draws on a mode's ground, the share that must be its own
MOST_LEEWAY = 0.1  # by how much the reading of lp may move a share
ALLOWANCE = 0.05  # on each log mass, for what the estimators' own errors leave out


@dataclass(frozen=True)
class Masses:
    """Each mode's share of the visited mass with its standard error."""

    shares: Floats
    errors: Floats
    source: str  # "log_density" or "lp"


def mode_masses(evidence: Evidence) -> Masses | Skipped:
    """The masses of the visited modes, unless they hang on how the stored lp is read."""
    found = evidence.once(readings)
    if isinstance(found, Skipped):
        return found
    leeway = np.ptp([masses.shares for masses in found], axis=0)
    if leeway.max() > MOST_LEEWAY:
        return Skipped("mode-weights", f"log_density, or {MAY_HAVE_JACOBIANS}")
    return replace(found[0], errors=found[0].errors + leeway / 2)


def readings(evidence: Evidence) -> list[Masses] | Skipped:
    """The masses by `log_density`, or else under each reading of lp, the literal one first."""
    if evidence.modes is None or evidence.modes.count < 2:
        return Skipped("mode-weights", "draws from two or more modes")
    obstacles = []
    for source, estimate in (("log_density", _from_density), ("lp", log_masses_from_lp)):
        try:
            log_masses, errors = estimate(evidence)
        except Unavailable as obstacle:
            obstacles.append(str(obstacle))
            continue
        return [_normalised(row, errors, source) for row in np.atleast_2d(log_masses)]
    return Skipped("mode-weights", ", or ".join(dict.fromkeys(obstacles)))


def _normalised(log_masses: Floats, errors: Floats, source: str) -> Masses:
    shares = special.softmax(log_masses)
    sensitivity = np.diag(shares) - np.outer(shares, shares)
    return Masses(shares, np.sqrt(sensitivity**2 @ (errors**2 + ALLOWANCE**2)), source)


def _from_density(evidence: Evidence) -> tuple[Floats, Floats]:
    assert evidence.modes is not None
    target = target_of(evidence)
    count = evidence.modes.count
    if np.bincount(target.mode, minlength=count).min() < FEWEST_DRAWS + target.frame.dimension:
        raise Unavailable("modes in the density's own scalars, with more draws from each")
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
            ground = target.alike(anchor) & wins(bump, bumps, z)
            part = rows[ground[rows]]
            if len(part) < FEWEST_DRAWS / 2:
                raise Unavailable("discrete scalars that often take the same values within a mode")
            purity = float(np.mean(target.mode[ground] == target.mode[anchor]))
            if purity < LEAST_PURITY:
                raise Unavailable("modes that lie apart in the density's own scalars")
            proposals = bump.sample(evaluate.limit // count, rng)
            x = target.frame.through(target.x[anchor]).restore(proposals)
            lp = evaluate(target.complete(x, anchor))
            log_mass, error = bridge(
                target.sample.lp[part] - bump.log_density(z[part]),
                np.where(wins(bump, bumps, proposals), lp - bump.log_density(proposals), -np.inf),
            )
            share = len(part) / len(rows)
            share_error = np.sqrt((1 - share) * DRAWS_PER_EFFECTIVE / len(part))
            masses.append((log_mass + np.log(purity / share), float(np.hypot(error, share_error))))
    return masses
