"""The array looks transposed

emcee and RStan store the draws first. Read as (chain, draw), such an array is a thousand chains
of four draws. Swap the axes.
"""

import numpy as np

import mcdiag
import samplers
from samplers.targets import BloodPressure

run = samplers.sample(samplers.Metropolis(BloodPressure()), seed=1)
draws_first = run["posterior"]["mu"].values.T
before = mcdiag.audit(draws_first)
after = mcdiag.audit(np.swapaxes(draws_first, 0, 1))

print(before, after, sep="\n\n")
mcdiag.plots.trace(before).savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
