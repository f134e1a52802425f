"""Running mean

The means should close in on one value as the band narrows. A ratio of two normals has no mean,
so its running mean jumps for ever.
"""

import numpy as np

import mcdiag

a, b = np.random.default_rng(1).standard_normal((2, 4, 2000))
healthy = {"difference": a - b}
broken = {"ratio": a / b}

mcdiag.plots.running_mean(healthy).savefig("healthy.png")
mcdiag.plots.running_mean(broken).savefig("broken.png")
