"""Chains are trapped in different modes

Gibbs sampling moves one coordinate at a time, and no such move leads from one mode to the
other. Parallel tempering crosses the valley.
"""

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

target = TwoModeMixture(mu=6, rho=0.3)
before = mcdiag.audit(samplers.sample(samplers.Gibbs(target), seed=1))
after = mcdiag.audit(samplers.sample(samplers.ParallelTempering(target), draws=4000, seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "trapped").savefig("before.png")
mcdiag.plots.modes(after).savefig("after.png")
