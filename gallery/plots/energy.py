"""Energy

The changes in energy should be about as wide as the energy itself. In a funnel they are far
narrower, so the sampler needs many draws to get from neck to mouth.
"""

import mcdiag
import samplers
from samplers.targets import CorrelatedGaussian, Funnel

healthy = samplers.sample(samplers.HMC(CorrelatedGaussian(rho=0, size=10)), warmup=400, seed=1)
broken = samplers.sample(samplers.HMC(Funnel(), max_steps=16), warmup=400, seed=1)

mcdiag.plots.energy(healthy).savefig("healthy.png")
mcdiag.plots.energy(broken).savefig("broken.png")
