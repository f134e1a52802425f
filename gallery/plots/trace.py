"""Trace

Healthy chains are level, evenly fuzzy bands with one density. Here the broken ones start far
out and take small steps, so they creep in and then wander.
"""

import mcdiag
import samplers
from samplers.targets import BloodPressure

target = BloodPressure()
far = [[90], [110], [145], [160]]
healthy = samplers.sample(samplers.Metropolis(target), seed=1)
broken = samplers.sample(samplers.Metropolis(target, step=0.7), start=far, warmup=0, seed=1)

mcdiag.plots.trace(healthy).savefig("healthy.png")
mcdiag.plots.trace(broken).savefig("broken.png")
