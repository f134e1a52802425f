"""Total variation under its coupling bound

A chain's distance from its stationary distribution is at most the chance that it has not yet met
a stationary copy of itself. A walk on a ring of six states is periodic: half of such pairs never
meet, and the distance stays at one half. Its lazy version converges geometrically.
"""

import matplotlib.pyplot as plt
import numpy as np

from samplers import finite

ring = (np.roll(np.eye(6), 1, axis=1) + np.roll(np.eye(6), -1, axis=1)) / 2
chains = {"Always step": ring, "Step on a coin flip": finite.lazy(ring)}
steps = np.arange(26)

figure, panels = plt.subplots(1, 2, sharey=True)
for axes, (name, matrix) in zip(panels, chains.items(), strict=True):
    distance = [finite.total_variation(matrix, step, start=0) for step in steps]
    bound = [finite.probability_not_met(matrix, step, start=0) for step in steps]
    met = finite.meeting_times(matrix, start=0, pairs=2000, max_steps=steps[-1], seed=1)
    axes.plot(steps, distance, "o-", label="total variation")
    axes.plot(steps, bound, label="chance of not having met")
    axes.plot(steps, (met[:, None] > steps).mean(axis=0), "k+", label="in 2,000 simulated pairs")
    axes.set(title=f"{name}: period {finite.period(matrix)}", xlabel="steps", ylim=(-0.02, 0.9))
    print(f"{name}: after {steps[-1]} steps, distance {distance[-1]:.4f} ≤ bound {bound[-1]:.4f}")
panels[0].set_ylabel("probability")
panels[1].legend()
figure.savefig("figure.png")
