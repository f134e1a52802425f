"""Trajectories were cut short

A long, thin posterior needs many small steps, and the sampler stops at its limit. Decorrelating
the parameters shortens the paths. This HMC has no tree, so the depth that NUTS would store is
taken from its count of steps.
"""

import numpy as np

import mcdiag
import samplers
from samplers.targets import CorrelatedGaussian


def run(target):
    tree = samplers.sample(samplers.HMC(target, length=8, max_steps=31), warmup=400, seed=1)
    stats = tree["sample_stats"]
    stats["tree_depth"] = np.ceil(np.log2(stats["n_steps"] + 1))
    stats.attrs["max_tree_depth"] = 5
    return tree


before = mcdiag.audit(run(CorrelatedGaussian(rho=0.995)))
after = mcdiag.audit(run(CorrelatedGaussian(rho=0)))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "tree-depth").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
