"""Chains cross between modes too seldom

With the modes a little closer, the chains do cross, but so few crossings cannot weigh two
modes. Parallel tempering makes thousands.
"""

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

target = TwoModeMixture(mu=2.9, rho=0)
before = mcdiag.audit(samplers.sample(samplers.Gibbs(target), seed=1))
after = mcdiag.audit(samplers.sample(samplers.ParallelTempering(target), draws=3000, seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "rare-switching").savefig("before.png")
mcdiag.plots.modes(after).savefig("after.png")
