"""Proposal width, acceptance rate and ESS

Narrow proposals are accepted and go nowhere; wide ones are rejected. In one dimension the ESS
peaks near a width of 2.4 sd, where 44% are accepted. A high acceptance rate is not a good sign.
"""

import matplotlib.pyplot as plt
import numpy as np

import mcdiag
import samplers
from samplers.targets import Gaussian

widths = np.geomspace(0.05, 100, 17)
accepted, efficiency = [], []
for width in widths:
    kernel = samplers.Metropolis(Gaussian(0, 1), step=width)
    run = samplers.sample(kernel, chains=16, draws=3000, seed=1)
    accepted.append(run["sample_stats"]["acceptance_rate"].values.mean())
    efficiency.append(mcdiag.ess_bulk(run["posterior"]["x"].values[..., 0]) / (16 * 3000))
best = np.argmax(efficiency)
print(f"The best width tried is {widths[best]:.1f} sd, where {accepted[best]:.0%} are accepted.")

figure, (left, middle, right) = plt.subplots(1, 3)
left.semilogx(widths, 2 / np.pi * np.arctan(2 / widths), color="black", label="exact")
left.semilogx(widths, accepted, "o", label="measured")
left.set(title="Acceptance falls", xlabel="proposal width (sd)", ylabel="acceptance rate")
left.legend()
middle.semilogx(widths, efficiency, "o-")
middle.set(title="The ESS peaks", xlabel="proposal width (sd)", ylabel="ESS per draw")
right.plot(accepted, efficiency, "o-")
right.axvline(0.44, color="grey", linestyle="--", linewidth=0.8)
right.set(title="Aim for about 0.44", xlabel="acceptance rate", ylabel="ESS per draw")
figure.savefig("figure.png")
