"""Runs that missed a mode."""

import numpy as np
from scipy import special, stats

from tests.density.runs.healthy import hopping, sinusoid
from tests.density.runs.parts import (
    Run,
    elsewhere,
    following,
    gammas,
    mixture,
    normals,
    rotation,
    standard,
)


def two_mode_mixture(rng):
    rho, mu = rng.uniform(-0.8, 0.8), rng.uniform(4, 50)
    turn, shift = rotation(rng, 2), rng.normal(0, 30, 2)
    root = np.linalg.cholesky([[1, rho], [rho, 1]]).T @ turn
    centres = shift + np.array([[mu, mu], [-mu, -mu]]) @ turn
    density = mixture([0.5, 0.5], centres, [root, root])
    return Run(centres[0] + normals(rng, 2) @ root, density, share=0.5)


def like_in_fifty(rng):
    return elsewhere(rng, 50)


def reshaped_in_thirty(rng):
    return elsewhere(rng, 30, np.exp(rng.uniform(-0.3, 0.3, 30)))


def broad_in_ten(rng):
    return elsewhere(rng, 10, 3.0, 0.3, 80 * rotation(rng, 10)[0])


def narrow_in_two(rng):
    return elsewhere(rng, 2, 0.1)


def narrow_on_an_axis(rng):
    offset = np.eye(20)[rng.integers(20)] * rng.choice([-1, 1]) * rng.uniform(10, 500)
    return elsewhere(rng, 20, 0.1, offset=offset, correlated=False)


def minor_mode(rng):
    return elsewhere(rng, 5, share=0.03)


def mirrored(rng):
    centre = rng.uniform(1, 3, 16)
    image = centre * np.where(np.arange(16) // 5 == 1, -1, 1)
    density = mixture([0.5, 0.5], [centre, image], [0.1 * np.eye(16), 0.01 * np.eye(16)])
    return Run(centre + 0.1 * normals(rng, 16), density, share=0.5)


def relabelled(rng):
    """Two components' means, scales and weight, exchanged."""
    centre = np.array([-2, 3, 0.5, 1.5, 0.3]) + rng.uniform(-0.1, 0.1, 5)
    image = np.append(centre[[1, 0, 3, 2]], 1 - centre[4])
    density = mixture([0.5, 0.5], [centre, image], [0.02 * np.eye(5), 0.002 * np.eye(5)])
    return Run(centre + 0.02 * normals(rng, 5), density, share=0.5)


def spike_at_zero(rng):
    centre = np.array([1.5, 40, -7, 2])
    roots = [np.eye(4), np.diag([0.003, 1, 1, 1])]
    density = mixture([0.5, 0.5], [centre, centre * [0, 1, 1, 1]], roots)
    return Run(centre + normals(rng, 4), density, share=0.5)


def other_correlations(rng):
    roots = [np.geomspace(1, 0.01, 15)[:, None] * rotation(rng, 15) for _ in range(2)]
    density = mixture([0.5, 0.5], [0, 30 * rotation(rng, 15)[0]], roots)
    return Run(normals(rng, 15) @ roots[0], density, share=0.5)


def side_lobe(rng):
    return sinusoid(rng, missed=True)


def in_a_box(rng):
    centres = rng.uniform(0.15, 0.85, (2, 20))
    inner = mixture([0.4, 0.6], centres, [0.02 * np.eye(20)] * 2)

    def density(x):
        return np.where((np.abs(x - 0.5) < 0.5).all(-1), inner(x), -np.inf)

    return Run(centres[0] + 0.02 * normals(rng, 20), density, share=0.6)


def against_a_wall(rng):
    """The missed mode is exponential in every scalar."""
    home, wall = gammas(100, 0.3), gammas(1)

    def density(x):
        return np.logaddexp(home(x) - 4 * special.gammaln(100), wall(x))

    return Run(following(stats.gamma(100, scale=0.3), normals(rng, 4)), density, share=0.5)


def across_underflow(rng):
    far = rng.uniform(90, 300)

    def density(x):
        return np.log(np.exp(standard(x)) + np.exp(standard(x - far)))

    return Run(normals(rng, 1), density, share=0.5)


def on_a_simplex(rng):
    alphas = np.array([[60, 8, 10, 5], [6, 9, 12, 70]])
    logs = special.gammaln(alphas.sum(1)) - special.gammaln(alphas).sum(1)

    def density(x):
        return np.logaddexp.reduce(np.log(x) @ (alphas.T - 1) + logs, -1)

    return Run(rng.dirichlet(alphas[0], (4, 1000)), density, share=0.5)


def heavy_tailed_modes(rng):
    far = 200 * rotation(rng, 5)[0]

    def density(x):
        return np.logaddexp(*(-5 * np.log1p(((x - c) ** 2).sum(-1) / 5) for c in (0, far)))

    x = normals(rng, 5) / np.sqrt(rng.chisquare(5, (4, 1000, 1)) / 5)
    return Run(x, density, share=0.5)


def third_mode(rng):
    run = hopping(rng, (0.3, 0.2, 0.5), (0.6, 0.4, 0.0))
    return Run(run.draws, run.density, share=0.5)


def beside_held_scalars(rng):
    run, count = elsewhere(rng, 3), rng.poisson(2, (4, 1000))
    x = np.dstack([run.draws, count, run.draws[..., 0] ** 2])
    return Run(x, lambda x: run.density(x[..., :3]) + stats.poisson.logpmf(x[..., 3], 2), share=0.6)


MISSED = [
    *(two_mode_mixture, like_in_fifty, reshaped_in_thirty, broad_in_ten, narrow_in_two),
    *(narrow_on_an_axis, minor_mode, mirrored, relabelled, side_lobe, in_a_box, against_a_wall),
    *(across_underflow, on_a_simplex, heavy_tailed_modes, third_mode, beside_held_scalars),
    *(spike_at_zero, other_correlations),
]
