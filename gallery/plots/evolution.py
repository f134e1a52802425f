"""ESS and R-hat as draws accumulate

In a healthy run the ESS grows in a straight line and R-hat sinks to 1. If the ESS stays flat,
as with these rare crossings between modes, running a little longer will not help.
"""

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

healthy = samplers.sample(samplers.Gibbs(TwoModeMixture(mu=1, rho=0)), seed=1)
broken = samplers.sample(samplers.Gibbs(TwoModeMixture(mu=3, rho=0)), seed=1)

mcdiag.plots.evolution(healthy).savefig("healthy.png")
mcdiag.plots.evolution(broken).savefig("broken.png")
