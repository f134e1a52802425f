import numpy as np
import pytest
from scipy import stats

from samplers import Target
from samplers.targets import (
    BloodPressure,
    CorrelatedGaussian,
    EightSchools,
    Funnel,
    Gaussian,
    TwoModeMixture,
    eight_schools,
)
from tests.samplers.harness import assert_follows

normal = stats.norm.logpdf


def mixture(x):
    modes = [stats.multivariate_normal([m, m], [[1, -0.4], [-0.4, 1]]).pdf(x) for m in (2, -2)]
    return np.log(0.3 * modes[0] + 0.7 * modes[1])


def schools(mu, log_tau, theta):
    tau, sd = np.exp(log_tau), [15, 10, 16, 11, 9, 11, 10, 18]
    prior = normal(mu, 0, 5) + stats.halfcauchy.logpdf(tau, scale=5) + log_tau
    return prior + np.sum(normal(theta, mu, tau) + normal([28, 8, -3, 7, -1, 1, 18, 12], theta, sd))


def blood_pressure(x):
    return normal(x[0], 125, 8) + normal(np.mean(BloodPressure.READINGS), x[0], 1.57372)


MODELS = [
    (TwoModeMixture(2, -0.4, weight=0.3), mixture),
    (BloodPressure(), blood_pressure),
    (CorrelatedGaussian(0.7, 3), stats.multivariate_normal(cov=0.7 + 0.3 * np.eye(3)).logpdf),
    (Funnel(3, scale=1), lambda x: normal(x[0]) + normal(x[1:], 0, np.exp(x[0] / 2)).sum()),
    (EightSchools(), lambda x: schools(x[0], x[1], x[2:])),
    (EightSchools(False), lambda x: schools(x[0], x[1], x[0] + np.exp(x[1]) * x[2:]) + 8 * x[1]),
]
each_target = pytest.mark.parametrize("target", [target for target, _ in MODELS], ids=repr)


@pytest.mark.parametrize(("target", "model"), MODELS)
def test_density_is_the_models_up_to_a_constant(target, model):
    points = target.draw(10, seed=0)
    assert np.ptp(target(points) - [model(point) for point in points]) < 1e-4
    assert type(target(points[0])) is float
    assert target(points[0]) == pytest.approx(target(points)[0])


@each_target
def test_gradient_is_the_densitys(target):
    points = target.draw(10, seed=0)
    step = np.full(points.shape, 1e-2)
    differences = Target.gradient(target, points, step)
    np.testing.assert_allclose(target.gradient(points, step), differences, rtol=1e-5, atol=1e-6)


@each_target
def test_exact_draws_have_the_exact_moments_and_follow_the_density(target):
    points = target.draw(20_000, seed=0)
    assert_follows(points[None], target)
    # Stein's identity, with a weight that tames the gradient in a funnel's neck.
    weight = np.exp(points[:, 1]) if isinstance(target, EightSchools) else np.ones(len(points))
    terms = weight[:, None] * target.gradient(points, points)
    if isinstance(target, EightSchools):
        terms[:, 1] += weight
    assert np.abs(terms.mean(axis=0) / stats.sem(terms)).max() < 4.5


@each_target
def test_density_is_never_nan_far_out(target):
    axes = np.vstack([np.eye(target.size), np.ones(target.size)])
    assert (target(np.vstack([far * axes for far in (-1e6, -800, 800, 1e6)])) < np.inf).all()


def test_blood_pressure_posterior():
    target = BloodPressure()
    assert (target.mean.round(4), target.sd.round(4)) == (126.0430, 1.5441)


def test_rejection_bound_of_eight_schools_holds():
    likelihood = eight_schools._log_likelihood(np.append(-np.inf, np.linspace(-10, 10, 2000)))
    assert likelihood.argmax() == 0


def test_mixture_starts_cover_both_modes():
    starts = TwoModeMixture(20, 0, weight=0.99).disperse(4, np.random.default_rng(0))
    assert (starts[:, 0] > 0).tolist() == [True, False, True, False]


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: TwoModeMixture(1, 1), "rho must be"),
        (lambda: TwoModeMixture(1, 0, weight=0), "weight must be"),
        (lambda: CorrelatedGaussian(-0.6, size=3), "above -0.5"),
        (lambda: Gaussian([0, 0], [[1, 2], [2, 1]]), "positive definite"),
        (lambda: Gaussian([0, 0], [[1, 0.5], [0, 1]]), "symmetric"),
        (lambda: Funnel()([0, 0]), "rows of 10 scalars"),
    ],
)
def test_bad_settings_are_named(build, message):
    with pytest.raises(ValueError, match=message):
        build()
