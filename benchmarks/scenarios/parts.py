"""What the scenarios are built from. Each takes a NumPy generator first."""

import numpy as np
from scipy import special

import samplers
from benchmarks.timing import ar1 as seeded_ar1


def ar1(rng, phi, scalars, chains=4, draws=1000):
    return seeded_ar1(chains, draws, scalars, phi, seed=rng)


def marginal(distribution, normal):
    return distribution.ppf(special.ndtr(normal))


def rotation(rng, size):
    return np.linalg.qr(rng.standard_normal((size, size)))[0]


def sampled(rng, kernel, **options):
    return samplers.sample(kernel, seed=int(rng.integers(2**31)), **options)


def density(function, size):
    return samplers.Density(function, size, vectorised=True)


def jumps(rng, rate, states=2, chains=4, draws=1000):
    """(chain, draw) states that move to another one with the probability `rate`."""
    steps = (rng.random((chains, draws)) < rate) * rng.integers(1, states, (chains, draws))
    return (np.arange(chains)[:, None] + steps.cumsum(axis=1)) % states
