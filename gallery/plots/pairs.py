"""Pairs

Look for chains that keep apart, for thin ridges, and for divergences that gather in one place.
Here they gather in the neck of the centred model's funnel.
"""

import mcdiag
import samplers
from samplers.targets import EightSchools

healthy = samplers.sample(samplers.HMC(EightSchools(centred=False)), warmup=400, seed=1)
broken = samplers.sample(samplers.HMC(EightSchools(centred=True)), warmup=400, seed=1)

mcdiag.plots.pairs(healthy, var_names=["log_tau", "z[0]", "z[1]"]).savefig("healthy.png")
mcdiag.plots.pairs(broken, var_names=["log_tau", "theta[0]", "theta[1]"]).savefig("broken.png")
