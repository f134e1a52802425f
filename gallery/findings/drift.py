"""The chains drift and never settle

The data pin down only the sum of two parameters, so each wanders without end. A proper prior on
their difference identifies them.
"""

import numpy as np

import mcdiag
import samplers


def likelihood(x):
    return -0.5 * (x[0] + x[1]) ** 2


def with_prior(x):
    return likelihood(x) - 0.5 * (x[0] - x[1]) ** 2


def run(log_density):
    kernel = samplers.Metropolis(log_density, step=1.2)
    return samplers.sample(kernel, start=np.zeros((4, 2)), warmup=0, draws=4000, seed=1)


before = mcdiag.audit(run(likelihood))
after = mcdiag.audit(run(with_prior))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "drift").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
