"""Rank histograms

Rank all draws together, and each chain should hold an even share of every rank. A shifted chain
slopes (chain 1 in `x[0]`), and a narrow one has a hump (chain 3 in `x[1]`).
"""

import mcdiag
import samplers
from samplers.targets import CorrelatedGaussian

healthy = samplers.sample(samplers.HMC(CorrelatedGaussian(rho=0.3)), seed=1)
draws = healthy["posterior"]["x"].values.copy()
draws[1, :, 0] += 0.5
draws[3, :, 1] *= 0.6
broken = {"x": draws}

mcdiag.plots.rank(healthy).savefig("healthy.png")
mcdiag.plots.rank(broken).savefig("broken.png")
