"""Some draws are NaN or infinite

A derived quantity overflows in a few draws. Computing it in a stable way mends them.
"""

import numpy as np

import mcdiag

logit = np.random.default_rng(1).normal(0, 250, (4, 1000))
with np.errstate(over="ignore"):
    before = mcdiag.audit({"softplus": np.log(1 + np.exp(logit))})
after = mcdiag.audit({"softplus": np.logaddexp(0, logit)})

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "non-finite").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
