"""There is only one chain

A lone chain can only be compared with itself, and this one looks perfect. Four chains from
dispersed starts show what it missed.
"""

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

kernel = samplers.Gibbs(TwoModeMixture(mu=6, rho=0.3))
before = mcdiag.audit(samplers.sample(kernel, chains=1, seed=1))
after = mcdiag.audit(samplers.sample(kernel, chains=4, seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "single-chain").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
