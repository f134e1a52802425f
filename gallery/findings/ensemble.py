"""The chains are the walkers of an ensemble

Walkers move by each other's positions, so they are not independent chains, and are judged by
their autocorrelation time. For a true comparison, run a few ensembles and take a walker from
each.
"""

import numpy as np

import mcdiag


def stretch_moves(seed, walkers=16, steps=3000):
    """Goodman and Weare's sampler, as in emcee, on two standard normals."""
    rng = np.random.default_rng(seed)
    x, path = rng.standard_normal((2, walkers // 2, 2)), []
    for _ in range(steps):
        for moving, resting in (x, x[::-1]):
            z = rng.uniform(1, 2, (len(moving), 1)) ** 2 / 2
            partner = resting[rng.integers(len(resting), size=len(moving))]
            proposal = partner + z * (moving - partner)
            ratio = z[:, 0] * np.exp((moving**2 - proposal**2).sum(axis=1) / 2)
            accepted = rng.random(len(moving)) < ratio
            moving[accepted] = proposal[accepted]
        path.append(x.reshape(walkers, 2).copy())
    return np.swapaxes(path, 0, 1)


run = mcdiag.load(stretch_moves(1))
run["posterior"].attrs["inference_library"] = "emcee"
before = mcdiag.audit(run)
after = mcdiag.audit(np.array([stretch_moves(seed, steps=6000)[0] for seed in range(4)]))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "ensemble").savefig("before.png")
mcdiag.plots.rank_ecdf(after).savefig("after.png")
