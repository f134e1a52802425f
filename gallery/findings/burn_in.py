"""The start is not yet forgotten

The chains start far from the posterior, and no warm-up was discarded. The audit says how many
draws to drop, and `burn_in="auto"` drops them.
"""

import mcdiag
import samplers
from samplers.targets import BloodPressure

kernel = samplers.Metropolis(BloodPressure(), step=3)
run = samplers.sample(kernel, start=[[20], [60], [190], [230]], warmup=0, draws=2000, seed=1)
before = mcdiag.audit(run)
after = mcdiag.audit(run, burn_in="auto")

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "burn-in").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
