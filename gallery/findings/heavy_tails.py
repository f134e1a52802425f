"""The tails are too heavy for a mean

A ratio whose denominator can be near zero has no mean, so no number of draws pins one down. Its
logarithm has one, and its quantiles are sound.
"""

import numpy as np

import mcdiag

cost, effect = np.random.default_rng(1).exponential(size=(2, 4, 2000))
before = mcdiag.audit({"ratio": cost / effect})
after = mcdiag.audit({"log_ratio": np.log(cost / effect)})

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "heavy-tails").savefig("before.png")
mcdiag.plots.running_mean(after).savefig("after.png")
