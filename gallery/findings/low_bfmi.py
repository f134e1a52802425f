"""The sampler explores the energy poorly

In a funnel with many dimensions the energy spans a far wider range than one fresh momentum can
cover. Sampling `x / exp(v / 2)` in place of `x` makes the target a plain Gaussian.
"""

import numpy as np

import mcdiag
import samplers
from samplers.targets import Funnel, Gaussian

centred = Funnel(size=40, scale=1)
non_centred = Gaussian(np.zeros(40), np.eye(40))
before = mcdiag.audit(samplers.sample(samplers.HMC(centred), warmup=400, seed=1))
after = mcdiag.audit(samplers.sample(samplers.HMC(non_centred), warmup=400, seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "low-bfmi").savefig("before.png")
mcdiag.plots.energy(after).savefig("after.png")
