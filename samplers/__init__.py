"""Reference MCMC samplers, and targets whose right answers are known exactly."""

from samplers import finite, targets
from samplers.driver import sample
from samplers.kernels.base import Kernel
from samplers.kernels.gibbs import Gibbs
from samplers.kernels.hmc import HMC
from samplers.kernels.lazy import Lazy
from samplers.kernels.metropolis import Metropolis
from samplers.kernels.tempering import ParallelTempering
from samplers.targets import Density, Target

__all__ = [
    "HMC",
    "Density",
    "Gibbs",
    "Kernel",
    "Lazy",
    "Metropolis",
    "ParallelTempering",
    "Target",
    "finite",
    "sample",
    "targets",
]
