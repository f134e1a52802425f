import numpy as np
import pytest

import mcdiag
from samplers import HMC, Gibbs, Kernel, Lazy, Metropolis, ParallelTempering, sample
from samplers.kernels import hmc, tempering
from samplers.targets import (
    BloodPressure,
    CorrelatedGaussian,
    EightSchools,
    Funnel,
    Gaussian,
    TwoModeMixture,
)
from tests.samplers.harness import assert_follows, flat

MIXTURE = TwoModeMixture(1.0, -0.3, weight=0.3)
SEPARATED = TwoModeMixture(6.0, 0.2, weight=0.3)
GAUSSIAN = Gaussian([1, -20, 0], [[1, 6, 0], [6, 100, -0.2], [0, -0.2, 0.01]])


def run(kernel, draws=1000):
    return sample(kernel, chains=32, draws=draws, warmup=400, seed=0)


@pytest.mark.parametrize(
    "kernel",
    [
        Metropolis(BloodPressure(), step=2.0),
        Metropolis(GAUSSIAN),
        Metropolis(MIXTURE),
        Gibbs(BloodPressure()),
        Gibbs(GAUSSIAN),
        Gibbs(MIXTURE),
        HMC(GAUSSIAN),
        HMC(MIXTURE, step=0.9),
        HMC(Funnel(size=3, scale=0.5)),
        ParallelTempering(SEPARATED),
        Lazy(Metropolis(MIXTURE)),
        Lazy(Gibbs(GAUSSIAN)),
        Lazy(HMC(BloodPressure())),
        Lazy(ParallelTempering(MIXTURE, [1, 3, 9])),
    ],
    ids=lambda kernel: repr(kernel)[:40],
)
def test_kernel_follows_its_target_and_stores_its_density(kernel):
    tree = run(kernel, draws=400 if isinstance(kernel, HMC) else 1000)
    draws = flat(tree)
    assert_follows(draws, kernel.target)
    np.testing.assert_allclose(tree["sample_stats"]["lp"][0], kernel.target(draws[0]))


class TooHot(Metropolis):
    def move(self, state, tuner, rng):
        return super().move(state, tuner, rng, temperature=1.2)


class StaleGibbs(Gibbs):
    """Conditions on the last sweep's values, which keeps the marginals but not the correlation."""

    def move(self, state, tuner, rng):
        columns = [self.target.conditional(i, state["position"], rng) for i in range(2)]
        return state | {"position": np.column_stack(columns)}


@pytest.mark.parametrize("kernel", [TooHot(MIXTURE), StaleGibbs(CorrelatedGaussian(0.5))])
def test_harness_rejects_a_broken_kernel(kernel):
    with pytest.raises(AssertionError, match="a moment is off"):
        assert_follows(flat(run(kernel)), kernel.target)


@pytest.mark.parametrize(
    ("module", "kernel"), [(hmc, HMC(MIXTURE, step=1.2)), (tempering, ParallelTempering(MIXTURE))]
)
def test_harness_rejects_a_kernel_that_accepts_everything(monkeypatch, module, kernel):
    monkeypatch.setattr(module, "accept", lambda log_ratio, rng: log_ratio > -np.inf)
    with pytest.raises(AssertionError, match="a moment is off"):
        assert_follows(flat(run(kernel, draws=300)), kernel.target)


def test_gibbs_crosses_between_modes_less_often_as_mu_grows():
    def crossing_rate(mu):
        side = flat(run(Gibbs(TwoModeMixture(mu, 0.0)))).sum(axis=2) > 0
        return np.mean(side[:, 1:] != side[:, :-1])

    near, middle, far = map(crossing_rate, [1, 2, 3])
    assert near > 3 * middle > 9 * far > 0


@pytest.mark.parametrize("rho", [0, 0.6, -0.6, 0.9])
def test_gibbs_slows_within_a_mode_as_rho_grows(rho):
    # Far from the other mode, a coordinate is autoregressive with coefficient rho².
    kernel = Gibbs(TwoModeMixture(20, rho))
    draws = flat(sample(kernel, start=np.full((64, 2), 20), warmup=100, seed=0))[..., 0]
    exact = (1 + rho**2) / (1 - rho**2)
    assert draws.size / mcdiag.ess_mean(draws) == pytest.approx(exact, rel=0.15)


def test_metropolis_stays_in_the_modes_that_tempering_crosses():
    side = flat(run(Metropolis(SEPARATED, step=1.5), draws=200))[..., 0] > 0
    assert (side == side[:, :1]).all()
    side = flat(run(ParallelTempering(SEPARATED), draws=200))[..., 0] > 0
    assert (side != side[:, :1]).any(axis=1).all()


def test_non_centred_eight_schools_is_healthy():
    target = EightSchools(centred=False)
    tree = sample(HMC(target), warmup=500, seed=0)
    assert not tree["sample_stats"]["diverging"].any()
    assert_follows(flat(tree), target)


@pytest.mark.parametrize(("target", "scale"), [(EightSchools(), "log_tau"), (Funnel(), "v")])
def test_hmc_diverges_in_the_neck_of_a_funnel(target, scale):
    tree = sample(HMC(target, max_steps=16), chains=64, draws=200, warmup=200, seed=0)
    diverging, width = tree["sample_stats"]["diverging"].values, tree["posterior"][scale].values
    assert diverging.sum() > 10
    assert np.median(width[diverging]) < np.median(width)


def test_hmc_does_not_cycle_when_its_length_is_a_full_period():
    tree = run(HMC(Gaussian(0, 1), step=np.pi / 4, length=2 * np.pi), draws=200)
    assert_follows(flat(tree), Gaussian(0, 1))


def test_hmc_energy_is_potential_plus_a_chi_squared_kinetic_energy():
    stats = run(HMC(GAUSSIAN), draws=200)["sample_stats"]
    kinetic = (stats["energy"] + stats["lp"]).values
    assert kinetic.min() > 0
    assert kinetic.mean() == pytest.approx(3 / 2, abs=4 * mcdiag.mcse_mean(kinetic))


@pytest.mark.parametrize("unit", [1e-6, 1e6])
def test_tuning_finds_the_scale_in_any_units(unit):
    target = Gaussian([0, 0], np.diag([unit, 30 * unit]) ** 2)
    tree = sample(Metropolis(target), chains=16, seed=0)
    assert_follows(flat(tree), target)
    assert tree["sample_stats"]["acceptance_rate"].mean() == pytest.approx(0.337, abs=0.05)


def test_tuning_stops_with_the_warm_up():
    steps = []

    class Watched(Metropolis):
        def move(self, state, tuner, rng):
            steps.append(tuner.step.copy())
            return super().move(state, tuner, rng)

    sample(Watched(GAUSSIAN), draws=50, warmup=100, seed=0)
    assert (steps[0] != steps[100]).all()
    assert (np.array(steps[100:]) == steps[100]).all()


def test_lazy_chains_flip_their_own_coins_and_break_a_cycle():
    class Mirror(Kernel):
        def move(self, state, tuner, rng):
            return state | {"position": -state["position"]}

    draws = flat(sample(Lazy(Mirror(Gaussian(0, 1))), start=[[1], [1]], warmup=0, seed=0))[..., 0]
    moved = draws[:, 1:] != draws[:, :-1]
    for coin in (*moved, moved[0] == moved[1]):
        assert coin.mean() == pytest.approx(0.5, abs=4 * 0.5 / np.sqrt(coin.size))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: Metropolis(MIXTURE, step=0), "step must be a positive"),
        (lambda: Metropolis(MIXTURE, step=np.nan), "step must be finite"),
        (lambda: sample(Metropolis(MIXTURE, step=[1, 2, 3])), "3 values for 2 coordinates"),
        (lambda: Metropolis(BloodPressure), "function or a Target object"),
        (lambda: Gibbs(Funnel()), "exact conditionals"),
        (lambda: HMC(MIXTURE, target_accept=1), "target_accept"),
        (lambda: ParallelTempering(MIXTURE, [2, 4]), "rise from 1"),
        (lambda: Lazy(MIXTURE), "needs a kernel"),
    ],
)
def test_bad_settings_are_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
