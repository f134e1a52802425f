import numpy as np
import pytest

import mcdiag
from samplers import finite

CYCLE = np.roll(np.eye(3), 1, axis=1)
RING = (np.roll(np.eye(6), 1, axis=1) + np.roll(np.eye(6), -1, axis=1)) / 2
RANDOM = np.random.default_rng(0).dirichlet(np.full(5, 0.4), 5)
ABSORBING = [[0.5, 0.5], [0, 1]]


def two_states(up, down):
    return np.array([[1 - up, up], [down, 1 - down]])


@pytest.mark.parametrize(("up", "down"), [(0.1, 0.3), (0.9, 0.7), (1e-20, 3e-20)])
def test_two_states_match_their_closed_forms(up, down):
    matrix, rate = two_states(up, down), up + down
    np.testing.assert_allclose(finite.stationary(matrix), [down / rate, up / rate])
    assert finite.autocorrelation_time(matrix) == pytest.approx(2 / rate - 1)
    for steps in (0, 1, 7):
        decay = abs(1 - rate) ** steps
        assert finite.total_variation(matrix, steps, start=0) == pytest.approx(up / rate * decay)
        assert finite.total_variation(matrix, steps) == pytest.approx(max(up, down) / rate * decay)


def test_stationary_distribution_is_left_unchanged():
    shares = finite.stationary(RANDOM)
    np.testing.assert_allclose(shares @ RANDOM, shares)
    np.testing.assert_allclose(finite.stationary(finite.lazy(RANDOM)), shares)
    assert finite.total_variation(RANDOM, 3, start=shares) < 1e-14
    assert finite.total_variation(RANDOM, 10**18) < 1e-14
    assert finite.stationary(ABSORBING).tolist() == [0, 1]


@pytest.mark.parametrize(
    ("matrix", "reversible", "period"),
    [(CYCLE, False, 3), (RING, True, 2), (RANDOM, False, 1), ([[1]], True, 1)],
)
def test_structure(matrix, reversible, period):
    assert finite.is_irreducible(matrix)
    assert (finite.is_reversible(matrix), finite.period(matrix)) == (reversible, period)
    assert finite.period(finite.lazy(matrix)) == 1


def test_reducible_chains_are_told_apart():
    assert not finite.is_irreducible(ABSORBING)
    assert not finite.is_irreducible(np.eye(2))
    assert "lp" not in finite.simulate(np.eye(2), draws=3)["sample_stats"]


def test_a_periodic_chain_converges_only_once_it_is_lazy():
    assert finite.total_variation(RING, 1000) == pytest.approx(0.5)
    assert finite.total_variation(finite.lazy(RING), 1000) < 1e-14
    assert np.isinf(finite.meeting_times(CYCLE, 0, max_steps=20, seed=0)).any()


@pytest.mark.parametrize("matrix", [RANDOM, finite.lazy(RING), RING])
def test_the_chance_of_not_having_met_bounds_the_distance(matrix):
    times = finite.meeting_times(matrix, 0, pairs=10_000, max_steps=20, seed=0)
    for steps in range(20):
        apart = finite.probability_not_met(matrix, steps, 0)
        assert finite.total_variation(matrix, steps, 0) <= apart + 1e-14
        error = np.sqrt(apart * (1 - apart) / len(times))
        assert np.mean(times > steps) == pytest.approx(apart, abs=4 * error + 1 / len(times))


def test_autocorrelation_time_is_the_sum_over_lags():
    shares, values = finite.stationary(RANDOM), np.arange(5.0) ** 2
    centred = values - shares @ values
    lags = [shares * centred @ np.linalg.matrix_power(RANDOM, k) @ centred for k in range(300)]
    expected = 2 * sum(lags) / lags[0] - 1
    assert finite.autocorrelation_time(RANDOM, values * 1e-200) == pytest.approx(expected)
    assert finite.autocorrelation_time(RANDOM, lambda state: state**2) == pytest.approx(expected)
    assert np.isnan(finite.autocorrelation_time(RANDOM, np.ones(5)))


@pytest.mark.parametrize("matrix", [two_states(0.05, 0.1), two_states(0.7, 0.6), finite.lazy(RING)])
def test_mcdiags_ess_agrees_with_the_exact_autocorrelation_time(matrix):
    states = finite.simulate(matrix, chains=160, draws=2000, warmup=100, seed=0)["posterior"][
        "state"
    ]
    runs = states.values.reshape(16, 10, -1).transpose(1, 2, 0)  # 16 runs of 10 chains
    times = 20_000 / mcdiag.ess_mean(runs)
    # Geyer's cut errs a little on the safe side, by about one run's standard deviation.
    assert times.mean() == pytest.approx(finite.autocorrelation_time(matrix), abs=2 * times.std())


def test_simulation_follows_the_matrix():
    tree = finite.simulate(CYCLE, start=[0, 2], draws=4, warmup=1, thin=2)
    assert tree["posterior"]["state"].values.tolist() == [[1, 0, 2, 1], [0, 2, 1, 0]]
    assert tree["posterior"]["state"].dtype == np.int64
    np.testing.assert_allclose(tree["sample_stats"]["lp"], np.log(1 / 3))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: finite.stationary([[0.5, 0.5]]), "must be square"),
        (lambda: finite.stationary([[1, 0], [0.5, 0.6]]), "row 1 must sum to 1"),
        (lambda: finite.stationary([[1.5, -0.5], [0, 1]]), "negative"),
        (lambda: finite.stationary(np.eye(2)), "not unique"),
        (lambda: finite.period(ABSORBING), "not irreducible"),
        (lambda: finite.simulate(CYCLE, start=[3]), "0 to 2"),
        (lambda: finite.total_variation(CYCLE, 1, start=[0.5, 0.5]), "3 probabilities"),
        (lambda: finite.autocorrelation_time(CYCLE, [1, 2]), "each of 3 states"),
    ],
)
def test_bad_input_is_named(call, message):
    with pytest.raises(ValueError, match=message):
        call()
