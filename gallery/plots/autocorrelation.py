"""Autocorrelation

The lag at which the curves reach zero is about how many draws make one independent draw. Gibbs
sampling forgets at once when the coordinates correlate at 0.5, and slowly at 0.99.
"""

import mcdiag
import samplers
from samplers.targets import CorrelatedGaussian

healthy = samplers.sample(samplers.Gibbs(CorrelatedGaussian(rho=0.5)), seed=1)
broken = samplers.sample(samplers.Gibbs(CorrelatedGaussian(rho=0.99)), seed=1)

mcdiag.plots.autocorrelation(healthy, max_lag=150).savefig("healthy.png")
mcdiag.plots.autocorrelation(broken, max_lag=150).savefig("broken.png")
