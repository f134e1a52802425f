"""Some scalars are constant

The reference level of a factor is zero by construction, so it has no R-hat or ESS. That is only
a note, and `var_names` leaves it out.
"""

import numpy as np

import mcdiag

run = {"reference": np.zeros((4, 1000)), "effect": np.random.default_rng(1).normal(size=(4, 1000))}
before = mcdiag.audit(run)
after = mcdiag.audit(run, var_names="effect")

print(before, after, sep="\n\n")
mcdiag.plots.trace(before).savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
