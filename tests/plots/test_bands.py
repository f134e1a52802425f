"""The two pictures of chance, against simulation."""

import numpy as np
import pytest
from scipy import stats

import mcdiag
from benchmarks.band_coverage import inside
from mcdiag.numerics.chance import rhats_by_chance
from mcdiag.numerics.ecdf import COVERAGE, rank_ecdfs
from mcdiag.numerics.outlines import density
from tests.plots.helpers import chains

LEVELS = np.linspace(0, 1, 41)[1:-1]


def runs(count, phi):
    return chains(count, draws=500, phi=phi).transpose(2, 0, 1).copy()


@pytest.mark.parametrize(("phi", "transform"), [(0, np.array), (0.9, np.array), (0.6, np.round)])
def test_the_band_covers_healthy_runs(phi, transform):
    covered = [inside(transform(draws)) for draws in runs(200, phi)]
    assert sum(covered) >= stats.binom.ppf(0.001, len(covered), COVERAGE)


def test_the_band_is_narrow_enough_to_catch_a_shifted_chain():
    shifted = runs(30, 0.5) + np.c_[[0.5, 0, 0, 0]]
    assert np.mean([inside(draws) for draws in shifted]) < 0.2


def test_without_ties_the_ecdf_is_that_of_the_ranks():
    draws = chains()[..., 0]
    ranks = stats.rankdata(draws).reshape(draws.shape)
    expected = (ranks[..., None] <= np.round(LEVELS * draws.size)).mean(axis=1)
    assert rank_ecdfs(draws, LEVELS) == pytest.approx(expected)


def test_ties_share_their_ranks_evenly():
    draws = np.array([[0, 0, 0, 1.0], [0, 1, 1, 1]])
    assert rank_ecdfs(draws, np.array([0.25, 0.75])).tolist() == [[0.375, 0.875], [0.125, 0.625]]


@pytest.mark.parametrize("phi", [0, 0.6])
def test_rhats_by_chance_match_those_of_healthy_chains(phi):
    measured = np.sort(mcdiag.rhat(chains(1000, draws=1000, phi=phi)))[::-1]
    times = np.c_[[(1 + phi) / (1 - phi), (1 + phi**2) / (1 - phi**2)]] * np.ones(1000)
    places = np.array([30, 100, 300])
    chance = np.median(rhats_by_chance(times, 4, 1000, places), axis=0)
    assert chance - 1 == pytest.approx(measured[places] - 1, rel=0.2)


def test_a_density_keeps_its_height_at_a_bound():
    places, heights = density(np.random.default_rng(0).random(100_000), -0.05, 1.05)
    assert np.trapezoid(heights, places) == pytest.approx(1, abs=0.01)
    assert heights[1:-1] == pytest.approx(1, abs=0.1)
