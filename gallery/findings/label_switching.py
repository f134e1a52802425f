"""The labels switch

A mixture model fits equally well with its two component means swapped, and different chains
settle on different labels. Sorting the means in every draw undoes that.
"""

import numpy as np

import mcdiag
import samplers

rng = np.random.default_rng(1)
data = np.r_[rng.normal(-2, 1, 40), rng.normal(3, 1, 40)]


def log_density(means):
    return np.logaddexp(-0.5 * (data - means[0]) ** 2, -0.5 * (data - means[1]) ** 2).sum()


start = [[-1, 1], [1, -1], [-2, 2], [-3, 1]]
run = samplers.sample(samplers.Metropolis(log_density, step=0.3), start=start, draws=2000, seed=1)
means = run["posterior"]["x"].values
before = mcdiag.audit({"mean": means})
after = mcdiag.audit({"mean": np.sort(means, axis=2)})

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "label-switching").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
