"""Runs with one known fault: the right first code and a name map to a maker."""

import numpy as np
from scipy import stats

import samplers
from benchmarks.scenarios.parts import ar1, jumps, marginal, rotation, sampled
from samplers import targets

BROKEN = {}
STEPS = np.arange(1000)


def fault(code, name, phi=0.4, scalars=5, **shape):
    """Register a function that spoils healthy draws in place, or returns others."""

    def register(spoil):
        def make(rng):
            x = ar1(rng, phi, scalars, **shape)
            spoiled = spoil(rng, x)
            return x if spoiled is None else spoiled

        BROKEN[code, name] = make

    return register


def adding(where, amount):
    def spoil(rng, x):
        x[where] += amount(rng) if callable(amount) else amount

    return spoil


def setting(where, source):
    def spoil(rng, x):
        x[where] = x[source] if isinstance(source, tuple | int) else source

    return spoil


def run_of(kernel, **options):
    return lambda rng, _: sampled(rng, kernel, **options)


def walk(rng, *shape):
    return rng.standard_normal(shape).cumsum(axis=-1)


at = np.s_
fault("non-finite", "one inf among 1,000 scalars", scalars=1000)(setting(at[2, 7, 500], np.inf))

fault("duplicate-chains", "two of 300 chains", chains=300, draws=60)(setting(17, 250))
fault("duplicate-chains", "merged halfway")(setting(at[0, 600:], at[2, 600:]))
fault("duplicate-chains", "a copy with a lag")(setting(at[0, 50:], at[2, :-50]))
fault("duplicate-chains", "all four", draws=2000)(lambda rng, x: x[[0, 0, 0, 0]])
fault("duplicate-chains", "binary copies", scalars=3)(lambda rng, x: (x > 0)[[0, 1, 1, 3]])

fault("stuck", "one scalar of 1,000 in one chain", scalars=1000)(setting(at[1, :, 9], 0.2))
fault("stuck", "one of 500 chains", chains=500, draws=40)(setting(at[3], at[3, :1]))
fault("stuck", "from the middle on", chains=2)(setting(at[1, 500:], at[1, 500:501]))
fault("stuck", "for the first 200 draws")(setting(at[1, :200], at[1, 200:201]))
fault("stuck", "in one chain alone", chains=1, draws=3000)(setting(at[0, 900:1000], at[0, 900:901]))
fault("stuck", "a collapsed step size")(
    lambda rng, x: np.vstack([x[:3], 1e-6 * x[3:].cumsum(axis=1)])
)
fault("stuck", "two chains at their start")(setting(at[:2], 0.0))

fault("burn-in", "in one chain of four")(adding(at[2, :, 0], 30 * 0.9**STEPS))
fault("burn-in", "in a single chain", chains=1, phi=0.2)(adding(at[0, :, 0], 20 * 0.97**STEPS))
fault("burn-in", "one draw", phi=0.1)(adding(at[:, 0], 50))
fault("burn-in", "one scalar of 1,000", scalars=1000)(adding(at[..., 3], 8 * 0.95**STEPS))
fault("burn-in", "2 sd, fading slowly")(adding(at[..., 1], 2 * 0.99**STEPS))
fault("burn-in", "over half the run", phi=0.1)(adding(at[..., 1], (600 - STEPS).clip(0) / 10))
fault("burn-in", "500 short chains", chains=500, draws=60)(
    adding(at[..., 0], 2 * 0.7 ** STEPS[:60])
)
fault("burn-in", "from a tight ball")(lambda rng, x: x * (1 - 0.99 ** (STEPS + 1))[:, None])
fault("burn-in", "faintly in 200 scalars", scalars=200)(adding(at[:], 0.98 ** STEPS[:, None]))
fault("burn-in", "Metropolis from afar")(
    run_of(
        samplers.Metropolis(targets.CorrelatedGaussian(0.3, 3), step=1.3),
        start=[[40, -30, 20], [-40, 5, 5], [3, 50, 0], [20, 20, 20]],
        warmup=0,
        draws=4000,
    )
)


@fault("label-switching", "blocks of parameters swapped", scalars=14)
def _(rng, x):
    x = 0.1 * x + rng.permutation(14)
    x[1, :, :12] = x[1][:, np.r_[4:12, 0:4]]
    return x


@fault("label-switching", "within one chain", chains=1, draws=4000)
def _(rng, x):
    x = 0.2 * x + [-1, 2, 0.5, 3, 7]
    x[0, 1500:2700] = x[0, 1500:2700][:, [1, 0, 3, 2, 4]]
    return x


@fault("label-switching", "with latent assignments", scalars=2)
def _(rng, x):
    means, second = 0.2 * x + [-1, 3], rng.logistic(size=(4, 1000, 40)) < np.linspace(-5, 5, 40)
    means[1], second[1] = means[1][:, ::-1], ~second[1]
    return {"mu": means, "z": 1 + second}


@fault("label-switching", "components that overlap")
def _(rng, x):
    x += [0, 2, 5, 5, 9]
    x[2:] = x[2:][..., [1, 0, 2, 3, 4]]


@fault("label-switching", "signs among 500 scalars", scalars=500)
def _(rng, x):
    x += rng.normal(0, 6, 500)
    x[0, :, :40] *= -1


def towards(distance, size):
    return lambda rng: distance * rotation(rng, size)[0]


fault("trapped", "along no axis of 40", scalars=40)(adding(at[:2], towards(12, 40)))
fault("trapped", "one scalar of 1,000", scalars=1000)(adding(at[1, :, 77], 15))
fault("trapped", "counts")(
    lambda rng, x: np.dstack([x, rng.poisson(np.c_[[3, 3, 60, 60]], (4, 1000))])
)
fault("trapped", "two chains", chains=2)(adding(at[1], towards(20, 5)))
fault("trapped", "one of 400 chains", chains=400, draws=80)(adding(at[9], towards(25, 5)))
fault("trapped", "half of 1,000 chains", chains=1000, draws=40)(adding(at[::2], towards(15, 5)))
fault("trapped", "three modes", chains=6)(
    lambda rng, x: x + 15 * rotation(rng, 5)[[0, 1, 2, 0, 1, 2], None]
)
fault("trapped", "mirror images, 30 scalars", scalars=30)(
    lambda rng, x: x + np.c_[[1, -1, 1, -1]][..., None] * rng.normal(0, 3, 30)
)
fault("trapped", "Metropolis")(
    run_of(
        samplers.Metropolis(targets.TwoModeMixture(8, 0.5, 0.9)),
        start=[[8, 8], [8, 8], [-8, -8], [-8, -8]],
    )
)

fault("rare-switching", "three modes")(
    lambda rng, x: x + 9 * rotation(rng, 5)[jumps(rng, 0.006, 3)]
)
fault("rare-switching", "a single chain", chains=1, draws=4000)(
    lambda rng, x: x + jumps(rng, 0.003, 2, 1, 4000)[..., None] * towards(10, 5)(rng)
)
fault("rare-switching", "along no axis of 30", scalars=30)(
    lambda rng, x: x + jumps(rng, 0.004)[..., None] * towards(10, 30)(rng)
)

fault("drift", "a trend of 2 sd")(adding(at[..., 0], STEPS / 500))
fault("drift", "a trend in one chain")(adding(at[1, :, 0], STEPS / 200))
fault("drift", "a growing spread")(lambda rng, x: x * np.exp(STEPS / 400)[:, None])
fault("drift", "a walk in one of 1,000", scalars=1000)(
    adding(at[..., 5], lambda rng: walk(rng, 4, 1000))
)
fault("drift", "a walk in a single chain", chains=1)(
    adding(at[0, :, 0], lambda rng: walk(rng, 1000))
)
fault("drift", "a walk in 100 chains", chains=100, draws=200)(
    adding(at[..., 0], lambda rng: walk(rng, 100, 200))
)
fault("drift", "an unidentified sum of six", scalars=7)(
    adding(at[..., :6], lambda rng: walk(rng, 4, 1000)[..., None] * [1, -1, -1, -1, -1, -1])
)

fault("periodic", "period 2")(adding(at[..., 0], 2.0 * (STEPS % 2)))
fault("periodic", "period 40 in one of 300", scalars=300)(
    adding(at[..., 7], lambda rng: 1.5 * np.sin(np.pi * STEPS / 20 + rng.uniform(0, 7, (4, 1))))
)
fault("periodic", "a walk on an even ring")(
    lambda rng, x: rng.choice([-1, 1], (4, 4000)).cumsum(1) % 6
)
fault("periodic", "a finite cycle")(lambda rng, x: (STEPS + np.c_[[0, 1, 2, 0]]) % 5)

fault("slow-mixing", "ESS near 200", phi=0.9)(lambda rng, x: x)
fault("slow-mixing", "ESS near 40, 50 scalars", phi=0.98, scalars=50)(lambda rng, x: x)
fault("slow-mixing", "one scalar of 1,000", scalars=1000)(
    lambda rng, x: np.dstack([x, ar1(rng, 0.93, 1)])
)
fault("slow-mixing", "a single chain", phi=0.95, chains=1, draws=4000)(lambda rng, x: x)
fault("slow-mixing", "tiny steps")(
    run_of(samplers.Metropolis(targets.BloodPressure(), step=0.4), draws=2000)
)
fault("slow-mixing", "huge steps")(
    run_of(samplers.Metropolis(targets.BloodPressure(), step=60), draws=2000)
)
fault("too-short", "40 draws", phi=0.1, draws=40)(lambda rng, x: x)
fault("too-short", "8 draws", draws=8)(lambda rng, x: x)

fault("not-mixed", "two chains", chains=2)(adding(at[0, :, 0], 0.6))
fault("not-mixed", "one of 300 chains", chains=300, draws=100)(adding(at[5, :, 1], 2))
fault("not-mixed", "every one of 300 chains", chains=300, draws=100)(
    adding(at[..., 0], lambda rng: rng.normal(0, 0.4, (300, 1)))
)
fault("not-mixed", "faintly in 1,000 scalars", scalars=1000)(adding(at[2], 0.1))
fault("not-mixed", "along no axis of 40", scalars=40)(adding(at[2], towards(0.9, 40)))
fault("not-mixed", "a wider chain")(lambda rng, x: x * np.c_[[1, 1, 1.5, 1]][..., None])
fault("not-mixed", "across a thin ridge")(
    lambda rng, x: (
        (x + np.c_[[0, 0, 0, 1.0]][..., None] * [1, 0, 0, 0, 0])
        * [0.01, 1, 1, 1, 1]
        @ rotation(rng, 5)
    )
)


@fault("not-mixed", "one pair's correlation among 60", scalars=60)
def _(rng, x):
    x[0, :, 41] = 0.6 * x[0, :, 8] + 0.8 * x[0, :, 41]


@fault("not-mixed", "one skewed chain", phi=0.1)
def _(rng, x):
    x[0, :, 0] = marginal(stats.expon(-1), x[0, :, 0])


fault("heavy-tails", "a ratio among 500", scalars=500)(
    lambda rng, x: np.dstack([x, x[..., 0] / x[..., 1]])
)
fault("heavy-tails", "half-Cauchy")(lambda rng, x: marginal(stats.halfcauchy, x))
fault("rounded", "six digits")(
    lambda rng, x: (x * [1, 1, 0.005, 1, 1] + [0, 0, 1234, 0, 0]).round(2)
)
fault("suspect-layout", "draws first")(lambda rng, x: x.swapaxes(0, 1))
fault("suspect-layout", "walkers second", phi=0.9, chains=32, draws=500)(
    lambda rng, x: x.swapaxes(0, 1)
)
fault("divergences", "centred eight schools")(
    run_of(samplers.HMC(targets.EightSchools(), target_accept=0.8), warmup=300, draws=500)
)
