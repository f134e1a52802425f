"""ESS by quantile

Every quantile that you report needs enough effective draws. The centred eight schools model
seldom enters and leaves the neck of its funnel, so the low quantiles of `log_tau` have few.
"""

import mcdiag
import samplers
from samplers.targets import EightSchools

healthy = samplers.sample(samplers.HMC(EightSchools(centred=False)), warmup=400, seed=1)
broken = samplers.sample(samplers.HMC(EightSchools(centred=True)), warmup=400, seed=1)

mcdiag.plots.ess(healthy, var_names=["mu", "log_tau"]).savefig("healthy.png")
mcdiag.plots.ess(broken, var_names=["mu", "log_tau"]).savefig("broken.png")
