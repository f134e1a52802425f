"""The posterior has several modes

The chains cross freely between two modes, so nothing is wrong. But the mean lies in the valley,
where there are few draws: report each mode's share and place.
"""

import numpy as np

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

run = samplers.sample(samplers.ParallelTempering(TwoModeMixture(3, 0)), draws=3000, seed=1)
before = mcdiag.audit(run)

total = run["posterior"]["x"].values.sum(axis=2)
after = mcdiag.audit({"in_upper_mode": total > 0, "distance": np.abs(total) / 2})

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "multimodal").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
