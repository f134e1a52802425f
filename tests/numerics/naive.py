"""The statistics of one (chain, draw) scalar, written plainly from their definitions."""

import numpy as np
from scipy import stats


def split(x):
    half = x.shape[1] // 2
    return np.vstack([x[:, :half], x[:, -half:]])


def scores(x):
    return stats.norm.ppf((stats.rankdata(x).reshape(x.shape) - 3 / 8) / (x.size + 1 / 4))


def plain_rhat(x):
    if np.ptp(x) == 0:
        return np.nan
    n, within = x.shape[1], x.var(axis=1, ddof=1).mean()
    if not np.ptp(x, axis=1).any():
        return np.inf
    return np.sqrt((n - 1) / n + x.mean(axis=1).var(ddof=1) / within)


def plain_ess(x):
    if np.ptp(x) == 0:
        return np.nan
    n = x.shape[1]
    centred = x - x.mean(axis=1, keepdims=True)
    covariances = np.mean([np.correlate(c, c, "full")[n - 1 :] / n for c in centred], axis=0)
    within = covariances[0] * n / (n - 1)
    rho = 1 - (within - covariances) / (covariances[0] + x.mean(axis=1).var(ddof=1))
    rho[0] = 1
    lag, pairs = 0, []
    while lag < n - 5 and rho[lag] + rho[lag + 1] > 0:
        pairs.append(rho[lag] + rho[lag + 1])
        lag += 2
    last = rho[lag] if rho[lag] > 0 or rho[lag] + rho[lag + 1] >= 0 else 0
    time = -1 + 2 * np.minimum.accumulate(pairs).sum() + last
    return x.size / max(time, 1 / np.log10(x.size))


def rhat(x):
    folded = np.abs(x - np.median(x))
    return np.fmax(plain_rhat(scores(split(x))), plain_rhat(scores(split(folded))))


def rhat_basic(x):
    return plain_rhat(split(x))


def ess_bulk(x):
    return plain_ess(scores(split(x)))


def ess_quantile(x, p):
    return plain_ess(split(1.0 * (x <= np.quantile(x, p))))


def ess_tail(x):
    ess = np.fmin(ess_quantile(x, 0.05), ess_quantile(x, 0.95))
    return ess_bulk(x) if np.isnan(ess) else ess


def ess_mean(x):
    return plain_ess(split(x))


def ess_sd(x):
    return plain_ess(split((x - x.mean()) ** 2))


def mcse_mean(x):
    return x.std(ddof=1) / np.sqrt(ess_mean(x))


def mcse_sd(x):
    squares = (x - x.mean()) ** 2
    return np.sqrt(squares.var() / ess_sd(x) / squares.mean() / 4)
