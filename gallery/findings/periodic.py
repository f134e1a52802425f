"""The chain cycles

A walk that always steps to a neighbour on a ring of six states alternates between odd and even
ones for ever. Staying put on a coin flip breaks the cycle.
"""

import numpy as np

import mcdiag
import samplers

ring = (np.roll(np.eye(6), 1, axis=1) + np.roll(np.eye(6), -1, axis=1)) / 2
before = mcdiag.audit(samplers.finite.simulate(ring, draws=2000, seed=1))
after = mcdiag.audit(samplers.finite.simulate(samplers.finite.lazy(ring), draws=2000, seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "periodic").savefig("before.png")
mcdiag.plots.autocorrelation(after).savefig("after.png")
