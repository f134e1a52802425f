"""Overview

Among 2,000 healthy scalars some pass an R-hat of 1.01, and all lie where chance would put them.
Shift one chain in five scalars, and those five rise above the band.
"""

import numpy as np
from scipy import signal

import mcdiag

noise = np.random.default_rng(1).standard_normal((4, 1100, 2000))
healthy = signal.lfilter([0.8], [1, -0.6], noise, axis=1)[:, 100:]
broken = healthy.copy()
broken[2, :, :5] += [0.6, 0.7, 0.8, 1.0, 1.4]

mcdiag.plots.overview(healthy).savefig("healthy.png")
mcdiag.plots.overview(broken).savefig("broken.png")
