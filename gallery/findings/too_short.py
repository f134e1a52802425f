"""The run is too short

The sampler mixes well, but sixty draws a chain are too few. The finding says how many are
needed.
"""

import mcdiag
import samplers
from samplers.targets import CorrelatedGaussian

kernel = samplers.Gibbs(CorrelatedGaussian(rho=0.4))
before = mcdiag.audit(samplers.sample(kernel, draws=60, seed=1))
needed = before.findings[0].evidence["draws_needed"]
after = mcdiag.audit(samplers.sample(kernel, draws=needed, seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "too-short").savefig("before.png")
mcdiag.plots.evolution(after).savefig("after.png")
