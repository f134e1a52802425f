"""Many draws reduced to the few numbers that a picture can show."""

import numpy as np

from mcdiag.trace import Floats, Ints


def in_columns(values: Floats, columns: int) -> tuple[Ints, Floats]:
    """Cut the last axis into equal stretches, padded with NaN, and say where each starts."""
    length = values.shape[-1]
    each = -(-length // columns)
    padding = [(0, 0)] * (values.ndim - 1) + [(0, -length % each)]
    padded = np.pad(values, padding, constant_values=np.nan)
    return np.arange(0, length, each), padded.reshape(*values.shape[:-1], -1, each)


def extremes(values: Floats, columns: int) -> Ints:
    """The places of each column's lowest and highest value: a line through them loses no spike."""
    if len(values) <= 2 * columns:
        return np.arange(len(values))
    starts, cut = in_columns(values, columns)
    missing = np.isnan(cut)
    lowest = np.where(missing, np.inf, cut).argmin(axis=1)
    highest = np.where(missing, -np.inf, cut).argmax(axis=1)
    return np.unique(np.r_[0, starts + lowest, starts + highest, len(values) - 1])


def envelope(chains: Floats, columns: int) -> tuple[Floats, Floats]:
    """Each column's place, and its minimum, quartiles and maximum over all the chains."""
    starts, cut = in_columns(chains, columns)
    ascending = np.sort(cut.transpose(1, 0, 2).reshape(len(starts), -1))
    last = (~np.isnan(ascending)).sum(axis=1) - 1
    places = np.rint(np.c_[[0, 0.25, 0.75, 1]] * last).astype(int)
    middles = (starts + np.r_[starts[1:], chains.shape[1]] - 1) / 2
    return middles, ascending[np.arange(len(starts)), places]


def density(values: Floats, low: float, high: float, points: int = 256) -> tuple[Floats, Floats]:
    """A binned Gaussian kernel estimate, reflected at the furthest draws so that bounds show."""
    counts, edges = np.histogram(values, points, (low, high))
    step, occupied = edges[1] - edges[0], np.flatnonzero(counts)
    if not len(occupied):
        return np.empty(0), np.empty(0)
    kept = slice(occupied[0], occupied[-1] + 1)
    counts, places = counts[kept], (edges[:-1] + step / 2)[kept]
    quartiles = np.searchsorted(counts.cumsum() / counts.sum(), [0.25, 0.75])
    # Silverman's rule, but never so wide that it would blur separate modes.
    width = np.clip(0.8 * np.ptp(quartiles) * counts.sum() ** -0.2, 0.7, points / 40)
    reach = int(4 * width)
    kernel = np.exp(-0.5 * (np.arange(-reach, reach + 1) / width) ** 2)
    smooth = np.convolve(np.pad(counts, reach, "symmetric"), kernel / kernel.sum(), "valid")
    return np.r_[places[0], places, places[-1]], np.r_[0, smooth / (counts.sum() * step), 0]


def running_means(draws: Floats) -> Floats:
    """The mean so far, along the last axis."""
    means: Floats = draws.cumsum(axis=-1) / np.arange(1, draws.shape[-1] + 1)
    return means


def lag_between(first: Floats, second: Floats) -> int:
    """By how many draws the second chain trails the first, where their steps match best."""
    steps = np.sign(np.diff([first, second]))
    spectra = np.fft.rfft(steps, size := 2 * len(first))
    best = int(np.fft.irfft(spectra[0].conj() * spectra[1], size).argmax())
    return best if best < len(first) else best - size


def most_dependent(scores: Floats, first: int) -> int:
    """The row whose level or spread follows the first's most closely, as in a ridge or a funnel."""
    with np.errstate(invalid="ignore"):
        correlations = np.corrcoef([*scores, *np.abs(scores)])[first].reshape(2, -1)
    closeness = np.nan_to_num(np.abs(correlations)).max(axis=0)
    return int(np.where(closeness < 0.999, closeness, -1).argmax())  # not itself or a transform
