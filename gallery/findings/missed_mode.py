"""No chain visited one of the modes

Every chain starts in the same mode and stays there. Given the log density, the audit finds the
other mode, and gives starts for a run that can cross to it.
"""

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

target = TwoModeMixture(mu=6, rho=0.3)
start = [[5, 5], [5, 7], [7, 5], [7, 7]]
before = mcdiag.audit(samplers.sample(samplers.Gibbs(target), start=start, seed=1), target)

start = start[:2] + before.findings[0].evidence["starts"][:2]
tempered = samplers.sample(samplers.ParallelTempering(target), start=start, draws=4000, seed=1)
after = mcdiag.audit(tempered, target)

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "missed-mode").savefig("before.png")
mcdiag.plots.modes(after).savefig("after.png")
