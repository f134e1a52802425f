"""Trends and random walks, told apart from chains that are merely slow."""

from typing import NamedTuple

import numpy as np
from scipy import special

from mcdiag.numerics.layout import batch_means
from mcdiag.numerics.significance import f_surprise
from mcdiag.trace import Bools, Floats

BATCHES = 32


class Trend(NamedTuple):
    surprise: Floats
    persistence: Floats  # the late slope as a share of the whole run's: 1 for a straight line


def trend(series: Floats, late_share: float) -> Trend:
    """Fit a line to each chain of (series, chain, draw), allowing for correlated residuals."""
    means = batch_means(series, min(BATCHES, series.shape[2]))
    _, chains, batches = means.shape
    slopes, residuals, leverage = _lines(means)
    late_slopes = _lines(means[..., -round(late_share * batches) :])[0]
    with np.errstate(divide="ignore", invalid="ignore"):
        squares = np.sum(residuals**2, axis=(1, 2))
        r = (np.sum(residuals[..., 1:] * residuals[..., :-1], axis=(1, 2)) / squares).clip(0, 0.99)
        time, df = (1 + r) / (1 - r), chains * (batches - 2)
        error = squares / df * time / leverage
        # Fitting a line hides up to half of the residuals' autocorrelation time.
        each = f_surprise(np.mean(slopes**2, axis=1) / (2 * error), chains, df / time)
        common = f_surprise(chains * slopes.mean(axis=1) ** 2 / error, 1, df / time)
        # Noise adds `error` to a slope's square, and as much to its product with the late slope.
        own = (np.mean(slopes * late_slopes, axis=1) - error) / (np.mean(slopes**2, axis=1) - error)
        persistence = np.where(common > each, late_slopes.mean(axis=1) / slopes.mean(axis=1), own)
    return Trend(np.maximum(each, common), np.nan_to_num(persistence))


def wanders(series: Floats) -> Bools:
    """Whether each series strays from its mean as far as a random walk with its steps would.

    With B batch means of a walk, variance / (B * mean squared step) averages 1/4. Over m chains
    it is about Gamma(2m), and a walk stays above that law's 2% point (Sargan and Bhargava 1983).
    """
    means = batch_means(series, min(BATCHES, series.shape[2]))
    _, chains, batches = means.shape
    with np.errstate(invalid="ignore"):
        straying = means.var(axis=2).mean(axis=1) / np.mean(np.diff(means) ** 2, axis=(1, 2))
    lowest = min(special.gammaincinv(2 * chains, 0.02) / (2 * chains), 0.6)
    strays: Bools = np.greater(straying / batches, max(lowest, 0.2) / 4)
    return strays


def _lines(means: Floats) -> tuple[Floats, Floats, float]:
    steps = np.arange(means.shape[2]) - (means.shape[2] - 1) / 2
    leverage = float(steps @ steps)
    slopes = means @ steps / leverage
    return slopes, means - means.mean(axis=2, keepdims=True) - slopes[..., None] * steps, leverage
