"""Modes

The left panel shows where the modes are, and the right when each chain was in each. Only chains
that cross again and again can say how much mass a mode has.
"""

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

target = TwoModeMixture(mu=5, rho=0.3)
healthy = samplers.sample(samplers.ParallelTempering(target), draws=4000, seed=1)
broken = samplers.sample(samplers.Gibbs(target), draws=4000, seed=1)

mcdiag.plots.modes(healthy).savefig("healthy.png")
mcdiag.plots.modes(broken).savefig("broken.png")
