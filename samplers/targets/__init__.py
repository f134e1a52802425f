"""Distributions to sample from, each callable as a log density."""

from samplers.targets.base import ExactTarget, Target
from samplers.targets.density import Density
from samplers.targets.eight_schools import EightSchools
from samplers.targets.funnel import Funnel
from samplers.targets.gaussian import BloodPressure, CorrelatedGaussian, Gaussian
from samplers.targets.mixture import TwoModeMixture

__all__ = [
    "BloodPressure",
    "CorrelatedGaussian",
    "Density",
    "EightSchools",
    "ExactTarget",
    "Funnel",
    "Gaussian",
    "Target",
    "TwoModeMixture",
]
