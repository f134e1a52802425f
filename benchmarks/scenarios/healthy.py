"""Runs that must pass: each name maps a generator to a source."""

import numpy as np
from scipy import special, stats

import samplers
from benchmarks.scenarios.parts import ar1, density, jumps, marginal, rotation, sampled
from samplers import targets


def simplex(rng):
    shares = special.softmax(ar1(rng, 0.4, 6), axis=2)
    return {"w": shares, "total": shares.sum(axis=2), "first_two": shares[..., :2].sum(axis=2)}


def spike_and_slab(rng):
    return (ar1(rng, 0.5, 200) > rng.uniform(-1, 2.5, 200)) * ar1(rng, 0.2, 200)


def factor(rng):
    loadings = rng.standard_normal((3, 500))
    return ar1(rng, 0.6, 3) @ loadings + 0.5 * ar1(rng, 0.1, 500)


def started_at_the_mode(rng):
    x = ar1(rng, 0.6, 10)
    return x - x[:, :1] * 0.6 ** np.arange(1000)[:, None]


def contaminated(rng):
    return ar1(rng, 0.3, 5) + 30 * (rng.random((4, 1000, 5)) < 0.02)


def metropolis(log_density, size, chains=4, draws=5000):
    def run(rng):
        kernel = samplers.Metropolis(density(log_density, size))
        return sampled(rng, kernel, start=rng.random((chains, size)), draws=draws, warmup=500)

    return run


def tuned_apart(rng):
    kernels = [samplers.Metropolis(targets.BloodPressure(), step) for step in (2, 3, 4, 12)]
    return [sampled(rng, kernel, chains=1, draws=4000, warmup=200) for kernel in kernels]


def log_gamma(x):
    return np.sum(0.7 * x - np.exp(np.minimum(x, 50)), axis=-1)


HEALTHY = {
    "one chain": lambda rng: ar1(rng, 0.5, 10, chains=1, draws=3001),
    "two chains": lambda rng: ar1(rng, 0.5, 10, chains=2),
    "one scalar": lambda rng: ar1(rng, 0.7, 1),
    "short and independent": lambda rng: ar1(rng, 0, 10, draws=200),
    "ESS near 600, 300 scalars": lambda rng: ar1(rng, 0.74, 300),
    "3,000 scalars": lambda rng: ar1(rng, 0.5, 3000),
    "long and slow": lambda rng: ar1(rng, 0.98, 3, draws=25_000),
    "1,000 chains of 30": lambda rng: ar1(rng, 0.3, 5, chains=1000, draws=30),
    "256 chains of 100, slowish": lambda rng: ar1(rng, 0.8, 5, chains=256, draws=100),
    "200 skewed chains": lambda rng: np.exp(ar1(rng, 0.5, 5, chains=200, draws=60)),
    "strongly antithetic": lambda rng: ar1(rng, -0.85, 10),
    "slow and fast parts": lambda rng: 0.3 * ar1(rng, 0.95, 20) + ar1(rng, 0, 20),
    "thin directions": lambda rng: (
        ar1(rng, 0.5, 30) * np.geomspace(1, 1e-4, 30) @ rotation(rng, 30)
    ),
    "three factors in 500 scalars": factor,
    "simplex and its sums": simplex,
    "rare indicators": lambda rng: ar1(rng, 0.5, 300) > rng.uniform(1.5, 3.5, 300),
    "rare indicators, 100 chains": lambda rng: ar1(rng, 0.5, 20, chains=100, draws=100) > 2.3,
    "counts": lambda rng: marginal(stats.poisson([0.1, 1, 30]), ar1(rng, 0.5, 3)),
    "spikes at zero": spike_and_slab,
    "rounded to one decimal": lambda rng: ar1(rng, 0.6, 5).round(1),
    "float32 with an offset": lambda rng: (ar1(rng, 0.5, 5) + 1e4).astype(np.float32),
    "Student's t, 4 df, 100 scalars": lambda rng: marginal(stats.t(4), ar1(rng, 0.3, 100)),
    "log-normal": lambda rng: np.exp(ar1(rng, 0.4, 20)),
    "U-shaped": lambda rng: np.sin(np.pi * (special.ndtr(ar1(rng, 0.5, 5)) - 0.5)),
    "a rare far mode": contaminated,
    "three modes that mix": lambda rng: ar1(rng, 0.2, 3) + 7 * jumps(rng, 0.25, 3)[..., None],
    "started at the mode": started_at_the_mode,
    "Metropolis, 5 dimensions": metropolis(lambda x: -0.5 * np.sum(x**2, axis=-1), 5),
    "Metropolis, skewed": metropolis(log_gamma, 2),
    "Metropolis, 300 chains": metropolis(log_gamma, 2, chains=300, draws=200),
    "Metropolis, chains tuned apart": tuned_apart,
    "lazy Gibbs": lambda rng: sampled(
        rng, samplers.Lazy(samplers.Gibbs(targets.CorrelatedGaussian(0.5))), warmup=100
    ),
    "HMC": lambda rng: sampled(rng, samplers.HMC(targets.CorrelatedGaussian(0.8, 5)), warmup=300),
}
