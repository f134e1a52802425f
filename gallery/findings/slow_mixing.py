"""The chains mix slowly

Two parameters correlate at 0.98, so Gibbs sampling zigzags along a narrow ridge. HMC moves them
together.
"""

import mcdiag
import samplers
from samplers.targets import CorrelatedGaussian

target = CorrelatedGaussian(rho=0.98)
before = mcdiag.audit(samplers.sample(samplers.Gibbs(target), seed=1))
after = mcdiag.audit(samplers.sample(samplers.HMC(target), warmup=400, seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "slow-mixing").savefig("before.png")
mcdiag.plots.autocorrelation(after).savefig("after.png")
