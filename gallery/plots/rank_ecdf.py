"""Rank ECDF differences

Chains that agree stay inside the band, however autocorrelated they are. A shifted chain leaves
it in one arc, and one of the wrong width in an S.
"""

import mcdiag
import samplers
from samplers.targets import CorrelatedGaussian

healthy = samplers.sample(samplers.Metropolis(CorrelatedGaussian(rho=0.3)), draws=4000, seed=1)
broken = {"x": healthy["posterior"]["x"].values.copy()}
broken["x"][1, :, 0] += 0.5
broken["x"][3, :, 1] *= 0.6

mcdiag.plots.rank_ecdf(healthy).savefig("healthy.png")
mcdiag.plots.rank_ecdf(broken).savefig("broken.png")
