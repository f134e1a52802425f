"""Independent against Markov-chain Monte Carlo error

Both errors fall as one over the square root of the draws, but a Markov chain's is larger by the
square root of its autocorrelation time. The MCSE allows for that, and sd / sqrt(n) does not.
"""

import matplotlib.pyplot as plt
import numpy as np

import mcdiag
import samplers
from samplers.targets import CorrelatedGaussian

target, repeats, length = CorrelatedGaussian(rho=0.9), 400, 4000
independent = target.draw(repeats * length, seed=1)[:, 0].reshape(repeats, length)
run = samplers.sample(samplers.Gibbs(target), chains=repeats, draws=length, warmup=100, seed=1)
markov = run["posterior"]["x"].values[..., 0]
time = (1 + target.rho**2) / (1 - target.rho**2)

figure, (left, right) = plt.subplots(1, 2)
counts = np.geomspace(30, length, 9).astype(int)
for label, draws, factor in [("independent", independent, 1), ("Gibbs", markov, time)]:
    left.loglog(counts, [draws[:, :n].mean(axis=1).std() for n in counts], "o", label=label)
    (theory,) = left.loglog(counts, np.sqrt(factor / counts), color="grey", zorder=1)
theory.set_label("theory")
left.set(title="The error of a mean", xlabel="draws", ylabel=f"sd over {repeats} runs")
left.legend()

# Each run is audited as one chain, so put the runs on the axis of scalars.
mcse = mcdiag.mcse_mean(markov.T[None])
naive = markov.std(axis=1) / np.sqrt(length)
reach = np.linspace(0, 4, 81)
for label, errors, color in [("MCSE", mcse, "C1"), ("sd / √n", naive, "C3")]:
    z = np.abs(markov.mean(axis=1)) / errors
    right.plot(reach, (z[:, None] <= reach).mean(axis=0), color=color, label=label)
    print(f"Mean ± 1.96 times {label} covers the truth in {np.mean(z < 1.96):.0%} of the runs.")
right.plot(1.96, 0.95, "k+", markersize=9, label="95% at 1.96")
right.set(title="Which error bar is honest", xlabel="half-width, in standard errors")
right.set(ylabel="share of Gibbs runs that cover the truth")
right.legend(loc="lower right")
figure.savefig("figure.png")
