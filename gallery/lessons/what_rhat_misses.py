"""The missed mode that R-hat passes

Four chains that start in one mode agree perfectly, with an R-hat of 1.00 and thousands of
effective draws, and their mean is wrong by hundreds of MCSE. Nothing in the draws can show it.
Given the log density, the audit finds the other half of the mass.
"""

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

target = TwoModeMixture(mu=6, rho=0.3)
run = samplers.sample(samplers.Gibbs(target), start=[[3, 3], [3, 9], [9, 3], [9, 9]], seed=1)
print(f"The true mean is {target.mean}. From the draws alone:\n\n{mcdiag.audit(run)}")

audit = mcdiag.audit(run, log_density=target)
print(f"\nWith the log density:\n\n{audit}")
mcdiag.plots.trace(run).savefig("draws_alone.png")
mcdiag.plots.modes(audit).savefig("with_the_log_density.png")
