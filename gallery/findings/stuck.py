"""The sampler got stuck

One chain starts in a narrow spike of the density, from which every step of the usual size is
rejected. The spike holds next to no mass, so start the chain elsewhere.
"""

import numpy as np

import mcdiag
import samplers


def log_density(x):
    return np.logaddexp(-0.5 * x[0] ** 2, 8 - 0.5 * ((x[0] - 1) / 1e-7) ** 2)


kernel = samplers.Metropolis(log_density, step=2.4)
before = mcdiag.audit(samplers.sample(kernel, start=[[-1], [0], [1], [2]], warmup=0, seed=1))
after = mcdiag.audit(samplers.sample(kernel, start=[[-1], [0], [0.5], [2]], warmup=0, seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "stuck").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
