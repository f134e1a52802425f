"""The stored lp disagrees with the log density

The function given to the audit leaves out a prior that the sampler used. It is too weak to show
in the draws, but the stored lp reveals it. Pass the function that was sampled.
"""

import mcdiag
import samplers


def likelihood(x):
    return -0.5 * (x[0] - 3) ** 2


def posterior(x):
    return likelihood(x) - 0.5 * (x[0] / 15) ** 2


run = samplers.sample(samplers.Metropolis(posterior), start=[[0], [2], [4], [6]], seed=1)
before = mcdiag.audit(run, likelihood)
after = mcdiag.audit(run, posterior)

print(before, after, sep="\n\n")
x, lp = run["posterior"]["x"].values.transpose(2, 0, 1), run["sample_stats"]["lp"].values
for function, file in [(likelihood, "before.png"), (posterior, "after.png")]:
    mcdiag.plots.trace({"stored lp − log_density": (lp - function(x)).round(12)}).savefig(file)
