"""Runs that missed nothing, and runs that explore their one mode badly."""

import numpy as np
from scipy import special, stats

from tests.density.runs.parts import (
    Run,
    elsewhere,
    following,
    gammas,
    metropolis,
    mixture,
    normals,
    rotation,
    standard,
    to_digits,
)


def gaussian(rng, dimension=10, phi=0.6):
    scales = 10 ** rng.uniform(-3, 3, dimension)
    root = np.geomspace(1, 0.01, dimension)[:, None] * rotation(rng, dimension) * scales
    centre = 30 * scales * rng.standard_normal(dimension)
    return Run(centre + normals(rng, dimension, phi) @ root, mixture([1], [centre], [root]))


def fifty_dimensions(rng):
    return gaussian(rng, 50, 0.75)


def funnel(rng, dimension=10):
    def density(x):
        v = x[..., 0]
        return -(v**2) / 18 + standard(x[..., 1:]) * np.exp(-v) - (dimension - 1) * v / 2

    x = normals(rng, dimension)
    x[..., 0] *= 3
    x[..., 1:] *= np.exp(x[..., :1] / 2)
    return Run(x, density)


def small_funnel(rng):
    return funnel(rng, 2)


def ring(rng, width=0.1, turn=1.0):
    def density(x):
        radius = np.linalg.norm(x, axis=-1)
        return -0.5 * ((radius - 5) / width) ** 2 - np.log(radius)

    z = normals(rng, 2)
    angle = 2 * np.pi * turn * special.ndtr(z[..., 0])
    return Run((5 + width * z[..., 1:]) * np.stack([np.cos(angle), np.sin(angle)], -1), density)


def banana(rng):
    x = normals(rng, 4)
    x[..., 1] = 0.1 * x[..., 1] + x[..., 0] ** 2
    return Run(x, lambda x: standard(x[..., [0, 2, 3]]) - 50 * (x[..., 1] - x[..., 0] ** 2) ** 2)


def heavy_tails(rng):
    freedom = np.array([1, 1, 2, 3, 5])
    x = following(stats.t(freedom), normals(rng, 5))
    return Run(x, lambda x: (-(freedom + 1) / 2 * np.log1p(x**2 / freedom)).sum(-1))


def mass_at_a_boundary(rng):
    shape = np.array([0.3, 0.7, 1, 1, 4])
    return Run(following(stats.gamma(shape), normals(rng, 5)), gammas(shape))


def unit_interval(rng):
    beta = stats.beta([0.5, 1, 2, 8], [0.5, 1, 1, 3])
    return Run(following(beta, normals(rng, 4)), lambda x: beta.logpdf(x).sum(-1))


def ordered(rng):
    def density(x):
        return np.where((np.diff(x) > 0).all(-1), standard(x), -np.inf)

    return Run(np.sort(normals(rng, 4)), density)


def simplex(rng, digits=17):
    """The density takes the constraint for granted, and ignores the first share."""
    alpha = np.array([1, 2, 0.8, 5])
    x = following(stats.gamma(alpha), normals(rng, 4))
    x = to_digits(x / x.sum(-1, keepdims=True), digits)
    return Run(x, lambda x: np.log(x[..., 1:]) @ (alpha[1:] - 1))


def rounded_simplex(rng):
    return simplex(rng, 4)


def sparse_simplex(rng):
    """The first share is 0 or 1/2, so what the others sum to depends on it."""
    first = 0.5 * rng.integers(2, size=(4, 1000, 1))
    x = np.dstack([first, (1 - first) * rng.dirichlet([3, 3, 3], (4, 1000))])

    def density(x):
        log_density = 2 * np.log(x[..., 1:]).sum(-1) - 8 * np.log(1 - x[..., 0])
        return np.where(np.abs(x.sum(-1) - 1) < 1e-9, log_density, -np.inf)

    return Run(x, density)


def sum_to_zero(rng):
    z = normals(rng, 6)
    return Run((z - z.mean(-1, keepdims=True)).astype(np.float32), standard)


def unit_vector(rng, dimension=3):
    x = stats.vonmises_fisher(np.eye(dimension)[0], 8).rvs((4, 1000), random_state=rng)
    return Run(x, lambda x: 8 * x[..., 0] + 1e-3 * x[..., 1:].sum(-1))


def long_unit_vector(rng):
    return unit_vector(rng, 40)


def derived_and_used(rng):
    """The density reads both a scale and its logarithm."""
    z = normals(rng, 3)
    x = np.stack([z[..., 0], np.exp(z[..., 0] / 2), z[..., 1] * np.exp(z[..., 0] / 2)], -1)
    return Run(
        x, lambda x: standard(x[..., :1]) + standard(x[..., 2:] / x[..., 1:2]) - x[..., 0] / 2
    )


def derived_among_many(rng):
    run = derived_and_used(rng)
    x = np.dstack([normals(rng, 45), run.draws])
    return Run(x, lambda x: standard(x[..., :45]) + run.density(x[..., 45:]))


def mixed_bag(rng):
    """A count that shifts a mean, a constant, a spike at zero and a derived quantity."""
    x = normals(rng, 6)
    x[..., 0] = following(stats.poisson(3), x[..., 0])
    x[..., 1] += x[..., 0]
    x[..., 2] = 7.5
    x[..., 3] *= x[..., 5] > 0
    x[..., 5] = np.exp(x[..., 4])

    def density(x):
        slab = np.where(x[..., 3] == 0, 0, stats.norm.logpdf(x[..., 3]))
        count = stats.poisson.logpmf(x[..., 0], 3)
        return count + slab - 0.5 * (x[..., 1] - x[..., 0]) ** 2 - 0.5 * x[..., 4] ** 2

    return Run(x, density)


def lumpy_derived_scalar(rng):
    x = normals(rng, 3)
    x[..., 2] = np.tanh(4 * x[..., 0] * x[..., 1])
    return Run(x, lambda x: standard(x[..., :2]), standard(x[..., :2]))


def angle(rng):
    x = rng.vonmises(2.5, 1.5, (4, 1000, 2))
    return Run(x, lambda x: 1.5 * np.cos(x - 2.5).sum(-1))


def single_precision(rng):
    def density(x):
        return standard(x.astype(np.float32) - 100) - np.float32(3000)

    x = (100 + normals(rng, 5)).astype(np.float32)
    return Run(x, density, density(x))


def rounded_in_the_file(rng):
    shape = np.array([0.5, 1, 3])
    x = following(stats.gamma(shape), normals(rng, 3))
    return Run(x.round(3), gammas(shape), gammas(shape)(x).round(3))


def short_chains(rng):
    return Run(normals(rng, 5, 0.5, 256, 50), standard)


def one_chain(rng):
    return Run(normals(rng, 3, 0.8, 1, 4000), standard)


def random_walk(rng):
    def propose(x):
        return x + rng.standard_normal(x.shape)

    x = metropolis(rng, standard, rng.standard_normal((4, 4)), propose, 2000)
    return Run(x, standard, standard(x))


def walkers(rng, dimension=4):
    """The stretch move of Goodman and Weare (2010), each half moved by the other."""
    x, kept = rng.standard_normal((2, 12, dimension)), []
    for _ in range(2000):
        for half in (0, 1):
            stretch = (1 + rng.random((12, 1))) ** 2 / 2
            proposal = stretch * x[half] + (1 - stretch) * x[1 - half, rng.integers(12, size=12)]
            ratio = (dimension - 1) * np.log(stretch[:, 0]) + standard(proposal) - standard(x[half])
            accept = np.log(rng.random(12)) < ratio
            x[half, accept] = proposal[accept]
        kept.append(x.reshape(24, dimension).copy())
    return Run(np.stack(kept, 1), standard, attrs={"inference_library": "emcee"})


def hopping(rng, masses=(0.7, 0.3), times=None, dimension=3, stay=0.5):
    """Chains that hop between unlike modes, by default in proportion to their masses."""
    centres = np.array([14 * k * rotation(rng, dimension)[0] for k in range(len(masses))])
    roots = [rng.uniform(0.5, 1.5, (dimension, 1)) * rotation(rng, dimension) for _ in masses]
    mode = rng.choice(len(masses), (4, 1000), p=times or masses)
    last_hop = np.maximum.accumulate(np.arange(1000) * (rng.random((4, 1000)) > stay), axis=1)
    mode = np.take_along_axis(mode, last_hop, 1)
    x = centres[mode] + np.einsum("cdi,cdij->cdj", normals(rng, dimension), np.array(roots)[mode])
    density = mixture(masses, centres, roots)
    return Run(x, density, density(x))


def three_modes(rng):
    return hopping(rng, (0.6, 0.3, 0.1), dimension=6)


def light_mode(rng):
    run = elsewhere(rng, 4, share=0.004)
    return Run(run.draws, run.density)


def sinusoid(rng, missed=False):
    """A frequency in (0, 0.5) with two amplitudes; the draws are exact, within one lobe."""
    time = np.arange(150)
    truth = rng.uniform(0.05, 0.45)
    data = 1.2 * np.sin(2 * np.pi * truth * time + rng.uniform(0, 6)) + rng.standard_normal(150)

    def waves(frequency):
        phase = 2 * np.pi * frequency[..., None] * time
        return np.stack([np.sin(phase), np.cos(phase)], -2)

    def density(x):
        fit = (x[..., 1:, None] * waves(x[..., 0])).sum(-2)
        return np.where(np.abs(x[..., 0] - 0.25) < 0.25, standard(data - fit), -np.inf)

    def conditional(grid):
        covariance = np.linalg.inv(waves(grid) @ waves(grid).mT)
        mean = (covariance @ (waves(grid) @ data)[..., None])[..., 0]
        height = density(np.column_stack([grid, mean])) + np.linalg.slogdet(covariance)[1] / 2
        return mean, np.linalg.cholesky(covariance), height

    coarse = np.arange(0.02, 0.48, 0.0005)
    height = conditional(coarse)[2]
    lobe = coarse[np.where(missed & (np.abs(coarse - truth) < 0.04), -np.inf, height).argmax()]
    grid = lobe + np.linspace(-0.005, 0.005, 2001)
    mean, root, height = conditional(grid)
    cell = rng.choice(len(grid), (4, 1000), p=special.softmax(height))
    amplitudes = mean[cell] + (root[cell] @ rng.standard_normal((4, 1000, 2, 1)))[..., 0]
    frequency = grid[cell] + 5e-6 * rng.uniform(-0.5, 0.5, cell.shape)
    return Run(np.dstack([frequency, amplitudes]), density, share=1 if missed else None)


HEALTHY = [
    *(gaussian, fifty_dimensions, funnel, small_funnel, ring, banana, heavy_tails),
    *(mass_at_a_boundary, unit_interval, ordered, simplex, rounded_simplex, sum_to_zero),
    *(mixed_bag, angle, single_precision, rounded_in_the_file, short_chains, one_chain),
    *(random_walk, walkers, hopping, three_modes, light_mode, sinusoid),
    *(sparse_simplex, lumpy_derived_scalar),
]
CURVED = [unit_vector, long_unit_vector, derived_and_used, derived_among_many]

# Runs that explore their one mode badly.


def half_a_ring(rng):
    return ring(rng, turn=0.4)


def funnel_without_its_neck(rng):
    run = funnel(rng)
    x = run.draws[run.draws[..., 0] > -1.5][:2400].reshape(4, -1, 10)
    return Run(x, run.density)


def half_a_banana(rng):
    run = banana(rng)
    return Run(run.draws[run.draws[..., 0] > 0.3][:1200].reshape(4, -1, 4), run.density)


def off_in_the_tail(rng):
    return Run(8 + normals(rng, 3), standard)


PARTIAL = [half_a_ring, funnel_without_its_neck, half_a_banana, off_in_the_tail]
