"""MCMC against an exact posterior

Twelve blood-pressure readings and a normal prior give a normal posterior, so the right answer is
known. Metropolis draws reproduce it, and their mean is off by about as much as its MCSE says.
The example is from Zubair Khalid, "Markov Chain Monte Carlo: Definition and Examples" (2026).
"""

import matplotlib.pyplot as plt
import numpy as np
from scipy import stats

import mcdiag
import samplers
from samplers.targets import BloodPressure

target = BloodPressure()
exact = stats.norm(target.mean[0], target.sd[0])
run = samplers.sample(samplers.Metropolis(target, step=3.5), draws=5000, seed=1)
draws = run["posterior"]["mu"].values
print(mcdiag.audit(run, log_density=target))
print(f"\nExact mean {exact.mean():.3f} and sd {exact.std():.3f}")

figure, (left, right) = plt.subplots(1, 2)
grid = np.linspace(119, 133, 200)
left.hist(draws.ravel(), 50, density=True, alpha=0.55, label="draws")
left.plot(grid, exact.pdf(grid), color="black", label="exact")
left.plot(grid, stats.norm.pdf(grid, target.PRIOR_MEAN, target.PRIOR_SD), ":k", label="prior")
left.set(title="The posterior", xlabel="mean pressure (mmHg)", ylabel="density")
left.legend()

levels = np.array([0.025, 0.1, 0.25, 0.5, 0.75, 0.9, 0.975])
errors = [2 * mcdiag.mcse_quantile(draws, level) for level in levels]
right.axhline(0, color="black", linewidth=0.8)
right.errorbar(levels, np.quantile(draws, levels) - exact.ppf(levels), errors, fmt="o")
right.set(title="Errors of the quantiles, ± 2 MCSE", xlabel="quantile", ylabel="error (mmHg)")
figure.savefig("figure.png")
