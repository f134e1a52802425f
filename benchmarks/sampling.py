"""Metropolis against emcee's Gaussian move, the cost of more chains, and memory."""

import tracemalloc
from functools import partial

import emcee
import numpy as np

from benchmarks.timing import duration, header, ratio_row, row, seconds
from samplers import Metropolis, sample
from samplers.targets import BloodPressure, CorrelatedGaussian, EightSchools, TwoModeMixture

DRAWS, STEP = 5000, 0.5


def standard_normal(x):
    return -0.5 * (x**2).sum(axis=-1)


TARGETS = {
    "a user's function, 2 scalars": (standard_normal, 2),
    "blood pressure": (BloodPressure(), 1),
    "two-mode mixture": (TwoModeMixture(2, 0.5), 2),
    "correlated Gaussian, 2 scalars": (CorrelatedGaussian(), 2),
    "eight schools, 10 scalars": (EightSchools(centred=False), 10),
}


def starts(chains, size):
    return np.random.default_rng(0).normal(size=(chains, size))


def ours(target, start):
    return sample(Metropolis(target, STEP), start=start, draws=DRAWS, warmup=0, seed=0)


def theirs(target, start):
    density = getattr(target, "log_density", target)
    move = emcee.moves.GaussianMove(STEP**2)
    sampler = emcee.EnsembleSampler(*start.shape, density, moves=move, vectorize=True)
    sampler.run_mcmc(start, DRAWS, skip_initial_state_check=True)


def main():
    header(f"4 chains of {DRAWS:,} draws", "samplers", "emcee", "times faster")
    for name, (target, size) in TARGETS.items():
        start = starts(4, size)
        ratio_row(name, partial(ours, target, start), partial(theirs, target, start))

    header(f"{DRAWS:,} draws a chain", "4 chains", "64 chains", "cost ratio")
    for name, (target, size) in TARGETS.items():
        few, many = (seconds(partial(ours, target, starts(chains, size))) for chains in (4, 64))
        row(name, duration(few), duration(many), f"{many / few:.2f}")

    tracemalloc.start()
    kept = ours(standard_normal, starts(64, 10)).nbytes
    peak = tracemalloc.get_traced_memory()[1]
    header("64 chains, 10 scalars", "result", "peak", "ratio")
    row("memory", f"{kept / 1e6:.1f} MB", f"{peak / 1e6:.1f} MB", f"{peak / kept:.2f}")


if __name__ == "__main__":
    main()
