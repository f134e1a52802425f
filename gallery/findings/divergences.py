"""The sampler diverged

The centred eight schools model is a funnel, whose neck is too narrow for the step size. The
non-centred form has the same posterior and no neck.
"""

import mcdiag
import samplers
from samplers.targets import EightSchools

before = mcdiag.audit(samplers.sample(samplers.HMC(EightSchools(centred=True)), seed=1))
after = mcdiag.audit(samplers.sample(samplers.HMC(EightSchools(centred=False)), seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "divergences").savefig("before.png")
mcdiag.plots.pairs(after, var_names=["log_tau", "z[0]"]).savefig("after.png")
