"""The chains disagree

One of four jobs read an outdated data file, so its chain samples a slightly different
posterior. Run it again on the right data.
"""

import numpy as np

import mcdiag
import samplers
from samplers.targets import Gaussian


def job(data_mean, seed):
    run = samplers.sample(samplers.Gibbs(Gaussian(data_mean, 1)), chains=1, seed=seed)
    return run["posterior"]["x"].values[0, :, 0]


good = [job(10, seed) for seed in range(3)]
before = mcdiag.audit({"mu": np.array([*good, job(10.4, 3)])})
after = mcdiag.audit({"mu": np.array([*good, job(10, 3)])})

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "not-mixed").savefig("before.png")
mcdiag.plots.rank_ecdf(after).savefig("after.png")
