"""Chains copy each other

Two jobs were given the same seed. Their chains agree perfectly, which flatters R-hat and counts
the same draws twice. Give every chain its own seed.
"""

import numpy as np

import mcdiag
import samplers
from samplers.targets import BloodPressure


def job(seed):
    run = samplers.sample(samplers.Metropolis(BloodPressure()), chains=1, seed=seed)
    return run["posterior"]["mu"].values[0]


before = mcdiag.audit({"mu": np.array([job(seed) for seed in (1, 2, 3, 1)])})
after = mcdiag.audit({"mu": np.array([job(seed) for seed in (1, 2, 3, 4)])})

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "duplicate-chains").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
