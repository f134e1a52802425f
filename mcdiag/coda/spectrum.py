"""The spectral density at frequency zero: n times the variance of the mean of n draws."""

import numpy as np

from mcdiag.trace import Floats


def spectrum_at_zero(rows: Floats) -> Floats:
    """From each row's Yule-Walker autoregression of the order with the least AIC.

    This is coda's `spectrum0.ar`. A row on a straight line has no noise, and gets 0.
    """
    n = rows.shape[1]
    centred = rows - rows[:, :1]  # first, so that a constant's mean is exact
    centred -= centred.mean(axis=1, keepdims=True)
    orders = np.arange(min(n - 1, int(10 * np.log10(n))) + 1)
    covariances = np.array([np.vecdot(centred[:, k:], centred[:, : n - k]) for k in orders]) / n
    noise, persistence = _levinson_durbin(covariances)
    order = np.argmin(n * np.log(noise) + 2 * orders[:, None], axis=0)
    best = order, np.arange(len(rows))
    spectrum = noise[best] * n / (n - order - 1) / (1 - persistence[best]) ** 2

    time = np.arange(n) - (n - 1) / 2
    explained = np.vecdot(centred, time) ** 2 / np.vecdot(time, time) / n
    return np.where(explained >= (1 - 1e-14) * covariances[0], 0, spectrum)


def _levinson_durbin(covariances: Floats) -> tuple[Floats, Floats]:
    """For each order and row: the variance of the noise, and the sum of the coefficients."""
    noise, persistence = covariances.copy(), np.zeros_like(covariances)
    coefficients = np.zeros_like(covariances)  # by lag; lag 0 is unused
    for order in range(1, len(covariances)):
        earlier = coefficients[1:order]
        predicted = (earlier * covariances[order - 1 : 0 : -1]).sum(axis=0)
        partial = (covariances[order] - predicted) / noise[order - 1]
        earlier -= partial * earlier[::-1]
        coefficients[order] = partial
        noise[order] = noise[order - 1] * (1 - partial**2)
        persistence[order] = coefficients.sum(axis=0)
    return noise, persistence
