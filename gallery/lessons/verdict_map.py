"""A map of the verdict

Gibbs sampling of two Gaussians at ±(mu, mu), each with correlation rho, audited over a grid.
Distance parts the modes, until crossings grow rare and then stop; correlation slows the chains.
The audit has the log density, so it also fails a run whose chains all fall into one mode.
"""

import matplotlib.pyplot as plt
import numpy as np
from matplotlib.colors import ListedColormap
from matplotlib.patches import Patch

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

mus, rhos = np.arange(0, 5.1, 0.5), [-0.98, -0.9, -0.6, 0, 0.6, 0.9, 0.98]
colors = {"pass": "#bfe0f3", "warn": "#f7d98b", "fail": "#e8906a"}
verdicts = np.zeros((len(rhos), len(mus)), int)

figure, axes = plt.subplots(figsize=(8, 4.2))
for row, column in np.ndindex(verdicts.shape):
    target = TwoModeMixture(mus[column], rhos[row])
    run = samplers.sample(samplers.Gibbs(target), warmup=200, seed=1)
    audit = mcdiag.audit(run, target, vectorized=True, max_evaluations=10_000)
    verdicts[row, column] = list(colors).index(audit.verdict)
    if audit.verdict != "pass":
        cause = audit.findings[0].code.replace("-", "\n")
        axes.text(column, row, cause, ha="center", va="center", fontsize=7.5)

cells = np.arange(len(mus) + 1) - 0.5, np.arange(len(rhos) + 1) - 0.5
axes.pcolormesh(
    *cells, verdicts, cmap=ListedColormap(list(colors.values())), vmin=0, vmax=2, ec="white"
)
axes.set_xticks(range(len(mus)), [f"{mu:g}" for mu in mus])
axes.set_yticks(range(len(rhos)), [f"{rho:g}" for rho in rhos])
axes.set(title="Verdict and root cause, for 4 chains of 1,000 draws", xlabel="mu", ylabel="rho")
keys = [Patch(color=color, label=verdict) for verdict, color in colors.items()]
axes.legend(handles=keys, ncols=3, loc="lower right", bbox_to_anchor=(1, 0.99))
figure.savefig("figure.png")
