"""Differences between chains that no single scalar shows, for `not-mixed`."""

from typing import NamedTuple

import numpy as np

from mcdiag.evidence import Evidence
from mcdiag.evidence.panel import Panel
from mcdiag.numerics.disagreement import compare_groups
from mcdiag.numerics.layout import batch_means
from mcdiag.numerics.significance import Noise, f_surprise, needed_surprise
from mcdiag.text import listed

TIMES_A_BATCH = 5  # autocorrelation times, so that batch means are nearly independent
MOST_PRODUCTS = 2**22
MOST_CHAINS_FOR_HOTELLING = 32  # with more, its far tail would have to be right


class Difference(NamedTuple):
    chain: int
    labels: list[str]
    text: str


def joint_difference(evidence: Evidence) -> Difference | None:
    panel, trace = evidence.panel, evidence.trace
    if trace.chains < 2 or panel is None or len(panel.scalars) < 2:
        return None
    time = np.fmax(evidence.series["time_within"][evidence.moving], 1).max()
    batches = int(min(trace.draws / (TIMES_A_BATCH * time), max(256 // trace.chains, 2)))
    found = None
    if batches >= 2:
        # Neighbouring batches still share some autocorrelation.
        allowance = 1 + 2 * time * batches / trace.draws
        found = _in_correlation(evidence, panel, batches, max(time / panel.stride, 1), allowance)
        found = found or _along_any_direction(evidence, panel, batches, allowance)
    return found or _faintly_in_all(evidence)


def _in_correlation(
    evidence: Evidence, panel: Panel, batches: int, time: float, allowance: float
) -> Difference | None:
    """Compare the chains' means of the product of each pair of normal scores."""
    chains = evidence.trace.chains
    kept = np.flatnonzero(panel.continuous)[: int(np.sqrt(MOST_PRODUCTS / (chains * batches)))]
    if len(kept) < 2:
        return None
    length = panel.scores.shape[2] // batches
    scores = panel.scores[kept, :, -batches * length :].reshape(len(kept), chains * batches, length)
    by_batch = np.ascontiguousarray(scores.transpose(1, 0, 2))
    first, second = np.triu_indices(len(kept), 1)
    products = (by_batch @ by_batch.transpose(0, 2, 1))[:, first, second] / length
    products = products.T.reshape(len(first), chains, batches)

    variance = products.var(axis=2, ddof=1).mean(axis=1) * allowance
    ones = np.ones(len(first))
    # A product of normals has a skewness of up to 2.8.
    skewness = 3 * np.sqrt(time / (variance * length).clip(1e-9))
    noise = Noise(ones, variance * length, ones * chains * (batches - 1), skewness)
    means = products.mean(axis=2)
    comparison = compare_groups(means, batches * length, noise)
    pair = int(comparison.surprise.argmax())
    if comparison.surprise[pair] <= needed_surprise(2 * len(first)):
        return None
    chain = int(np.abs(comparison.differences[pair]).argmax())
    labels = evidence.labels(panel.scalars[kept[[first[pair], second[pair]]]])
    own, rest = means[pair, chain], np.delete(means[pair], chain).mean()
    text = f"{listed(labels)} correlate at {own:.2f}, against {rest:.2f} in the rest"
    return Difference(chain, labels, text)


def _along_any_direction(
    evidence: Evidence, panel: Panel, batches: int, allowance: float
) -> Difference | None:
    """Hotelling's test of each chain's mean against the others', from batch means."""
    chains, dimensions = evidence.trace.chains, len(panel.whitening)
    error_df = chains * (batches - 1)
    if not 2 <= dimensions <= error_df - 10 or chains > MOST_CHAINS_FOR_HOTELLING:
        return None
    means = batch_means(panel.project(panel.whitening, panel.stride).clip(-3, 3), batches)
    residuals = (means - means.mean(axis=2, keepdims=True)).reshape(dimensions, -1)
    covariance = residuals @ residuals.T / error_df * allowance / batches * (1 - 1 / chains)
    offsets = means.mean(axis=2) - means.mean(axis=(1, 2))[:, None]
    solved = np.linalg.lstsq(covariance, offsets, rcond=1e-9)[0]
    squared_t = np.sum(offsets * solved, axis=0)
    chain, spare_df = int(squared_t.argmax()), error_df - dimensions + 1
    ratio = squared_t[chain] * spare_df / (error_df * dimensions)
    size = np.linalg.norm(offsets[:, chain]) * chains / (chains - 1)
    if f_surprise(ratio, dimensions, spare_df) <= needed_surprise(2 * chains) or size < 0.1:
        return None
    labels = evidence.labels(panel.main_scalars(solved[:, chain] @ panel.whitening))
    text = f"a combination of {listed(labels, most=3)} lies {size:.2g} sd from the rest"
    return Difference(chain, labels, text)


def _faintly_in_all(evidence: Evidence) -> Difference | None:
    """Each chain's squared t averaged over all scalars, against Laurent and Massart's bound.

    Scalars that move together count as fewer: the products of their contrasts say how many.
    """
    sums, chains = evidence.sums, evidence.trace.chains
    products = sums["contrast_products"]
    off_diagonal = products[~np.eye(len(products), dtype=bool)]
    if not sums["compared"].all() or not products.any():
        return None
    spread = np.sqrt(np.mean(off_diagonal**2)) / products.diagonal().mean()
    spread = max(spread, 1 / np.sqrt(sums["compared"].min()))
    surprise = needed_surprise(2 * chains)
    mean_squares = sums["squared_t"] / sums["compared"][:, None]
    aspect, chain = np.unravel_index(mean_squares.argmax(), mean_squares.shape)
    # Chance gives 1; a fifth more allows for error in the autocorrelation times.
    if mean_squares[aspect, chain] <= 1.2 + 2 * spread * (np.sqrt(surprise) + surprise):
        return None
    text = (
        f"the {'spreads' if aspect else 'means'} of all {sums['compared'][aspect]:,} scalars lie "
        f"{np.sqrt(mean_squares[aspect, chain]):.1f} times as far from the rest as chance gives"
    )
    return Difference(int(chain), [], text)
