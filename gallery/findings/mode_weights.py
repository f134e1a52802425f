"""Time in the modes disagrees with their mass

A jump to the mirror-image mode is always accepted, so the chains split their time evenly
between modes that hold 85% and 15% of the mass. The stored lp gives that away. The jump needs
its Metropolis test.
"""

import numpy as np

import mcdiag
import samplers
from samplers.targets import TwoModeMixture

target = TwoModeMixture(mu=5, rho=0, weight=0.85)


class GibbsWithJumps(samplers.Gibbs):
    def __init__(self, target, tested):
        super().__init__(target)
        self.tested = tested

    def move(self, state, tuner, rng):
        state = super().move(state, tuner, rng)
        x = state["position"]
        chance = np.exp(target(-x) - target(x)).clip(max=1) if self.tested else 1
        x = np.where((rng.random(len(x)) < chance / 2)[:, None], -x, x)
        return state | {"position": x, "lp": target(x)}


before = mcdiag.audit(samplers.sample(GibbsWithJumps(target, tested=False), seed=1))
after = mcdiag.audit(samplers.sample(GibbsWithJumps(target, tested=True), seed=1))

print(before, after, sep="\n\n")
mcdiag.plots.finding(before, "mode-weights").savefig("before.png")
mcdiag.plots.modes(after).savefig("after.png")
