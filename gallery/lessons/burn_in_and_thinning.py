"""What burn-in and thinning buy

Over 400 chains started 20 sd out, dropping the first draws removes the bias of the start; dropping
more only wastes draws. Thinning saves storage, and never makes an estimate better.
"""

import matplotlib.pyplot as plt
import numpy as np

import mcdiag
import samplers
from samplers.targets import Gaussian

kernel = samplers.Metropolis(Gaussian(0, 1), step=1)
run = samplers.sample(kernel, start=np.full((400, 1), 20), warmup=0, draws=2000, seed=1)
chains = run["posterior"]["x"].values[..., 0]
suggested = mcdiag.audit(chains[:4]).findings[0].evidence["burn_in"]
print(f"From four of the chains, the audit suggests dropping {suggested} draws.")


def error(draws):
    """The root mean square error of the chains' means; the true mean is 0."""
    return np.sqrt(np.mean(draws.mean(axis=1) ** 2))


figure, (left, right) = plt.subplots(1, 2, sharey=True)
dropped = np.unique(np.geomspace(1, 1900, 80).astype(int))
left.semilogx(dropped, [error(chains[:, count:]) for count in dropped])
left.axvline(suggested, color="grey", linestyle="--", linewidth=0.8, label="the audit's burn-in")
left.set(title="Burn-in removes bias", xlabel="draws dropped, of 2,000")
left.set(ylabel="error of the mean (sd)", ylim=(0, 0.35))
left.legend(loc="lower left")

steps = [1, 2, 3, 5, 10, 20, 30, 50, 100]
right.semilogx(steps, [error(chains[:, suggested::step]) for step in steps], "o-")
right.set(title="Thinning only loses", xlabel="one draw kept in every")
figure.savefig("figure.png")
