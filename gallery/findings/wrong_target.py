"""The draws do not follow the log density

A positive rate is sampled on the log scale without the Jacobian. The chains mix perfectly, on
the wrong distribution. Adding `log(rate)` to the sampled density corrects it.
"""

import numpy as np

import mcdiag
import samplers


def log_density(rate):
    return 3 * np.log(rate[0]) - rate[0] if rate[0] > 0 else -np.inf


def run(on_the_log_scale):
    kernel = samplers.Metropolis(on_the_log_scale)
    tree = samplers.sample(kernel, start=[[0], [1], [2], [3]], draws=3000, seed=1)
    return {"rate": np.exp(tree["posterior"]["x"].values[..., 0])}


before = mcdiag.audit(run(lambda u: log_density(np.exp(u))), log_density)
after = mcdiag.audit(run(lambda u: log_density(np.exp(u)) + u[0]), log_density)

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "wrong-target").savefig("before.png")
mcdiag.plots.trace(after).savefig("after.png")
