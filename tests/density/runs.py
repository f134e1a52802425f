"""Runs of known health with their log densities, which all take points along the last axis."""

from dataclasses import dataclass, field

import numpy as np
import pytest
import xarray as xr
from scipy import signal, special, stats

from mcdiag.evidence import Evidence, Settings
from mcdiag.trace import Trace


@dataclass
class Run:
    draws: object  # (chain, draw, scalar), or a dict of variables
    density: object = None
    lp: object = None
    share: float | None = None  # of the heaviest mode that was missed
    attrs: dict = field(default_factory=dict)

    def tree(self):
        named = self.draws if isinstance(self.draws, dict) else {"x": self.draws}
        variables = {
            name: (("chain", "draw", *(f"{name}_{i}" for i in range(x.ndim - 2))), x)
            for name, x in named.items()
        }
        groups = {"posterior": xr.Dataset(variables, attrs=self.attrs)}
        if self.lp is not None:
            groups["sample_stats"] = xr.Dataset({"lp": (("chain", "draw"), self.lp)})
        return xr.DataTree.from_dict(groups)

    def evidence(self, **settings):
        settings = {"log_density": self.density, "vectorized": True} | settings
        return Evidence(Trace.of(self.tree()), Settings(**settings))


def each(makers):
    return pytest.mark.parametrize("make", makers, ids=lambda make: make.__name__)


def made(make):
    with np.errstate(all="ignore"):
        return make(np.random.default_rng(0))


def normals(rng, scalars, phi=0.4, chains=4, draws=1000):
    noise = rng.standard_normal((chains, draws, scalars))
    noise[:, 1:] *= np.sqrt(1 - phi**2)
    return signal.lfilter([1], [1, -phi], noise, axis=1)


def following(distribution, z):
    return distribution.ppf(special.ndtr(z))


def rotation(rng, dimension):
    return np.linalg.qr(rng.standard_normal((dimension, dimension)))[0]


def standard(x):
    return -0.5 * (x**2).sum(-1)


def mixture(weights, centres, roots):
    """Normal components, each centre + z @ root."""
    inverses = [np.linalg.inv(root) for root in roots]
    logs = np.log(weights) - [np.linalg.slogdet(root)[1] for root in roots]

    def density(x):
        parts = zip(logs, centres, inverses, strict=True)
        return np.logaddexp.reduce([log + standard((x - c) @ inv) for log, c, inv in parts])

    return density


def gammas(shape, scale=1.0):
    def density(x):
        return ((shape - 1) * np.log(x) - x / scale - shape * np.log(scale)).sum(-1)

    return lambda x: np.where((x > 0).all(-1), density(np.abs(x)), -np.inf)


def to_digits(x, digits):
    return np.char.mod(f"%.{digits}g", x).astype(float)


def metropolis(rng, density, x, propose, draws):
    x, kept = np.array(x, float), []
    lp = density(x)
    for _ in range(draws):
        proposal = propose(x)
        proposed = density(proposal)
        accept = np.log(rng.random(len(x))) < proposed - lp
        x, lp = np.where(accept[:, None], proposal, x), np.where(accept, proposed, lp)
        kept.append(x)
    return np.stack(kept, 1)


# Healthy runs.


def gaussian(rng, dimension=10, phi=0.6):
    scales = 10 ** rng.uniform(-3, 3, dimension)
    root = np.geomspace(1, 0.01, dimension)[:, None] * rotation(rng, dimension) * scales
    centre = 30 * scales * rng.standard_normal(dimension)
    return Run(centre + normals(rng, dimension, phi) @ root, mixture([1], [centre], [root]))


def fifty_dimensions(rng):
    return gaussian(rng, 50, 0.75)


def funnel(rng, dimension=10):
    def density(x):
        v = x[..., 0]
        return -(v**2) / 18 + standard(x[..., 1:]) * np.exp(-v) - (dimension - 1) * v / 2

    x = normals(rng, dimension)
    x[..., 0] *= 3
    x[..., 1:] *= np.exp(x[..., :1] / 2)
    return Run(x, density)


def small_funnel(rng):
    return funnel(rng, 2)


def ring(rng, width=0.1, turn=1.0):
    def density(x):
        radius = np.linalg.norm(x, axis=-1)
        return -0.5 * ((radius - 5) / width) ** 2 - np.log(radius)

    z = normals(rng, 2)
    angle = 2 * np.pi * turn * special.ndtr(z[..., 0])
    return Run((5 + width * z[..., 1:]) * np.stack([np.cos(angle), np.sin(angle)], -1), density)


def banana(rng):
    x = normals(rng, 4)
    x[..., 1] = 0.1 * x[..., 1] + x[..., 0] ** 2
    return Run(x, lambda x: standard(x[..., [0, 2, 3]]) - 50 * (x[..., 1] - x[..., 0] ** 2) ** 2)


def heavy_tails(rng):
    freedom = np.array([1, 1, 2, 3, 5])
    x = following(stats.t(freedom), normals(rng, 5))
    return Run(x, lambda x: (-(freedom + 1) / 2 * np.log1p(x**2 / freedom)).sum(-1))


def mass_at_a_boundary(rng):
    shape = np.array([0.3, 0.7, 1, 1, 4])
    return Run(following(stats.gamma(shape), normals(rng, 5)), gammas(shape))


def unit_interval(rng):
    beta = stats.beta([0.5, 1, 2, 8], [0.5, 1, 1, 3])
    return Run(following(beta, normals(rng, 4)), lambda x: beta.logpdf(x).sum(-1))


def ordered(rng):
    def density(x):
        return np.where((np.diff(x) > 0).all(-1), standard(x), -np.inf)

    return Run(np.sort(normals(rng, 4)), density)


def simplex(rng, digits=17):
    """The density takes the constraint for granted, and ignores the first share."""
    alpha = np.array([1, 2, 0.8, 5])
    x = following(stats.gamma(alpha), normals(rng, 4))
    x = to_digits(x / x.sum(-1, keepdims=True), digits)
    return Run(x, lambda x: np.log(x[..., 1:]) @ (alpha[1:] - 1))


def rounded_simplex(rng):
    return simplex(rng, 4)


def sparse_simplex(rng):
    """The first share is 0 or 1/2, so what the others sum to depends on it."""
    first = 0.5 * rng.integers(2, size=(4, 1000, 1))
    x = np.dstack([first, (1 - first) * rng.dirichlet([3, 3, 3], (4, 1000))])

    def density(x):
        log_density = 2 * np.log(x[..., 1:]).sum(-1) - 8 * np.log(1 - x[..., 0])
        return np.where(np.abs(x.sum(-1) - 1) < 1e-9, log_density, -np.inf)

    return Run(x, density)


def sum_to_zero(rng):
    z = normals(rng, 6)
    return Run((z - z.mean(-1, keepdims=True)).astype(np.float32), standard)


def unit_vector(rng, dimension=3):
    x = stats.vonmises_fisher(np.eye(dimension)[0], 8).rvs((4, 1000), random_state=rng)
    return Run(x, lambda x: 8 * x[..., 0] + 1e-3 * x[..., 1:].sum(-1))


def long_unit_vector(rng):
    return unit_vector(rng, 40)


def derived_and_used(rng):
    """The density reads both a scale and its logarithm."""
    z = normals(rng, 3)
    x = np.stack([z[..., 0], np.exp(z[..., 0] / 2), z[..., 1] * np.exp(z[..., 0] / 2)], -1)
    return Run(
        x, lambda x: standard(x[..., :1]) + standard(x[..., 2:] / x[..., 1:2]) - x[..., 0] / 2
    )


def derived_among_many(rng):
    run = derived_and_used(rng)
    x = np.dstack([normals(rng, 45), run.draws])
    return Run(x, lambda x: standard(x[..., :45]) + run.density(x[..., 45:]))


def mixed_bag(rng):
    """A count that shifts a mean, a constant, a spike at zero and a derived quantity."""
    x = normals(rng, 6)
    x[..., 0] = following(stats.poisson(3), x[..., 0])
    x[..., 1] += x[..., 0]
    x[..., 2] = 7.5
    x[..., 3] *= x[..., 5] > 0
    x[..., 5] = np.exp(x[..., 4])

    def density(x):
        slab = np.where(x[..., 3] == 0, 0, stats.norm.logpdf(x[..., 3]))
        count = stats.poisson.logpmf(x[..., 0], 3)
        return count + slab - 0.5 * (x[..., 1] - x[..., 0]) ** 2 - 0.5 * x[..., 4] ** 2

    return Run(x, density)


def lumpy_derived_scalar(rng):
    x = normals(rng, 3)
    x[..., 2] = np.tanh(4 * x[..., 0] * x[..., 1])
    return Run(x, lambda x: standard(x[..., :2]), standard(x[..., :2]))


def angle(rng):
    x = rng.vonmises(2.5, 1.5, (4, 1000, 2))
    return Run(x, lambda x: 1.5 * np.cos(x - 2.5).sum(-1))


def single_precision(rng):
    def density(x):
        return standard(x.astype(np.float32) - 100) - np.float32(3000)

    x = (100 + normals(rng, 5)).astype(np.float32)
    return Run(x, density, density(x))


def rounded_in_the_file(rng):
    shape = np.array([0.5, 1, 3])
    x = following(stats.gamma(shape), normals(rng, 3))
    return Run(x.round(3), gammas(shape), gammas(shape)(x).round(3))


def short_chains(rng):
    return Run(normals(rng, 5, 0.5, 256, 50), standard)


def one_chain(rng):
    return Run(normals(rng, 3, 0.8, 1, 4000), standard)


def random_walk(rng):
    def propose(x):
        return x + rng.standard_normal(x.shape)

    x = metropolis(rng, standard, rng.standard_normal((4, 4)), propose, 2000)
    return Run(x, standard, standard(x))


def walkers(rng, dimension=4):
    """The stretch move of Goodman and Weare (2010), each half moved by the other."""
    x, kept = rng.standard_normal((2, 12, dimension)), []
    for _ in range(2000):
        for half in (0, 1):
            stretch = (1 + rng.random((12, 1))) ** 2 / 2
            proposal = stretch * x[half] + (1 - stretch) * x[1 - half, rng.integers(12, size=12)]
            ratio = (dimension - 1) * np.log(stretch[:, 0]) + standard(proposal) - standard(x[half])
            accept = np.log(rng.random(12)) < ratio
            x[half, accept] = proposal[accept]
        kept.append(x.reshape(24, dimension).copy())
    return Run(np.stack(kept, 1), standard, attrs={"inference_library": "emcee"})


def hopping(rng, masses=(0.7, 0.3), times=None, dimension=3, stay=0.5):
    """Chains that hop between unlike modes, by default in proportion to their masses."""
    centres = np.array([14 * k * rotation(rng, dimension)[0] for k in range(len(masses))])
    roots = [rng.uniform(0.5, 1.5, (dimension, 1)) * rotation(rng, dimension) for _ in masses]
    mode = rng.choice(len(masses), (4, 1000), p=times or masses)
    last_hop = np.maximum.accumulate(np.arange(1000) * (rng.random((4, 1000)) > stay), axis=1)
    mode = np.take_along_axis(mode, last_hop, 1)
    x = centres[mode] + np.einsum("cdi,cdij->cdj", normals(rng, dimension), np.array(roots)[mode])
    density = mixture(masses, centres, roots)
    return Run(x, density, density(x))


def three_modes(rng):
    return hopping(rng, (0.6, 0.3, 0.1), dimension=6)


def light_mode(rng):
    run = elsewhere(rng, 4, share=0.004)
    return Run(run.draws, run.density)


def sinusoid(rng, missed=False):
    """A frequency in (0, 0.5) with two amplitudes; the draws are exact, within one lobe."""
    time = np.arange(150)
    truth = rng.uniform(0.05, 0.45)
    data = 1.2 * np.sin(2 * np.pi * truth * time + rng.uniform(0, 6)) + rng.standard_normal(150)

    def waves(frequency):
        phase = 2 * np.pi * frequency[..., None] * time
        return np.stack([np.sin(phase), np.cos(phase)], -2)

    def density(x):
        fit = (x[..., 1:, None] * waves(x[..., 0])).sum(-2)
        return np.where(np.abs(x[..., 0] - 0.25) < 0.25, standard(data - fit), -np.inf)

    def conditional(grid):
        covariance = np.linalg.inv(waves(grid) @ waves(grid).mT)
        mean = (covariance @ (waves(grid) @ data)[..., None])[..., 0]
        height = density(np.column_stack([grid, mean])) + np.linalg.slogdet(covariance)[1] / 2
        return mean, np.linalg.cholesky(covariance), height

    coarse = np.arange(0.02, 0.48, 0.0005)
    height = conditional(coarse)[2]
    lobe = coarse[np.where(missed & (np.abs(coarse - truth) < 0.04), -np.inf, height).argmax()]
    grid = lobe + np.linspace(-0.005, 0.005, 2001)
    mean, root, height = conditional(grid)
    cell = rng.choice(len(grid), (4, 1000), p=special.softmax(height))
    amplitudes = mean[cell] + (root[cell] @ rng.standard_normal((4, 1000, 2, 1)))[..., 0]
    frequency = grid[cell] + 5e-6 * rng.uniform(-0.5, 0.5, cell.shape)
    return Run(np.dstack([frequency, amplitudes]), density, share=1 if missed else None)


HEALTHY = [
    *(gaussian, fifty_dimensions, funnel, small_funnel, ring, banana, heavy_tails),
    *(mass_at_a_boundary, unit_interval, ordered, simplex, rounded_simplex, sum_to_zero),
    *(mixed_bag, angle, single_precision, rounded_in_the_file, short_chains, one_chain),
    *(random_walk, walkers, hopping, three_modes, light_mode, sinusoid),
    *(sparse_simplex, lumpy_derived_scalar),
]
CURVED = [unit_vector, long_unit_vector, derived_and_used, derived_among_many]

# Runs that explore their one mode badly.


def half_a_ring(rng):
    return ring(rng, turn=0.4)


def funnel_without_its_neck(rng):
    run = funnel(rng)
    x = run.draws[run.draws[..., 0] > -1.5][:2400].reshape(4, -1, 10)
    return Run(x, run.density)


def half_a_banana(rng):
    run = banana(rng)
    return Run(run.draws[run.draws[..., 0] > 0.3][:1200].reshape(4, -1, 4), run.density)


def off_in_the_tail(rng):
    return Run(8 + normals(rng, 3), standard)


PARTIAL = [half_a_ring, funnel_without_its_neck, half_a_banana, off_in_the_tail]

# Runs that missed a mode.


def elsewhere(rng, dimension, width=1.0, share=0.6, offset=None, correlated=True):
    """The missed mode is `width` times as wide, and `offset` standard deviations away."""
    scales = 10 ** rng.uniform(-2, 2, dimension)
    root = np.diag(scales)
    if correlated:
        root = np.geomspace(1, 0.03, dimension)[:, None] * rotation(rng, dimension) * scales
    if offset is None:
        offset = rng.uniform(15, 60) * rotation(rng, dimension)[0]
    centre = 50 * scales * rng.standard_normal(dimension)
    roots = [root, np.reshape(width, (-1, 1)) * root]
    density = mixture([1 - share, share], [centre, centre + offset @ root], roots)
    return Run(centre + normals(rng, dimension) @ root, density, share=share)


def two_mode_mixture(rng):
    rho, mu = rng.uniform(-0.8, 0.8), rng.uniform(4, 50)
    turn, shift = rotation(rng, 2), rng.normal(0, 30, 2)
    root = np.linalg.cholesky([[1, rho], [rho, 1]]).T @ turn
    centres = shift + np.array([[mu, mu], [-mu, -mu]]) @ turn
    density = mixture([0.5, 0.5], centres, [root, root])
    return Run(centres[0] + normals(rng, 2) @ root, density, share=0.5)


def like_in_fifty(rng):
    return elsewhere(rng, 50)


def reshaped_in_thirty(rng):
    return elsewhere(rng, 30, np.exp(rng.uniform(-0.3, 0.3, 30)))


def broad_in_ten(rng):
    return elsewhere(rng, 10, 3.0, 0.3, 80 * rotation(rng, 10)[0])


def narrow_in_two(rng):
    return elsewhere(rng, 2, 0.1)


def narrow_on_an_axis(rng):
    offset = np.eye(20)[rng.integers(20)] * rng.choice([-1, 1]) * rng.uniform(10, 500)
    return elsewhere(rng, 20, 0.1, offset=offset, correlated=False)


def minor_mode(rng):
    return elsewhere(rng, 5, share=0.03)


def mirrored(rng):
    centre = rng.uniform(1, 3, 16)
    image = centre * np.where(np.arange(16) // 5 == 1, -1, 1)
    density = mixture([0.5, 0.5], [centre, image], [0.1 * np.eye(16), 0.01 * np.eye(16)])
    return Run(centre + 0.1 * normals(rng, 16), density, share=0.5)


def relabelled(rng):
    """Two components' means, scales and weight, exchanged."""
    centre = np.array([-2, 3, 0.5, 1.5, 0.3]) + rng.uniform(-0.1, 0.1, 5)
    image = np.append(centre[[1, 0, 3, 2]], 1 - centre[4])
    density = mixture([0.5, 0.5], [centre, image], [0.02 * np.eye(5), 0.002 * np.eye(5)])
    return Run(centre + 0.02 * normals(rng, 5), density, share=0.5)


def spike_at_zero(rng):
    centre = np.array([1.5, 40, -7, 2])
    roots = [np.eye(4), np.diag([0.003, 1, 1, 1])]
    density = mixture([0.5, 0.5], [centre, centre * [0, 1, 1, 1]], roots)
    return Run(centre + normals(rng, 4), density, share=0.5)


def other_correlations(rng):
    roots = [np.geomspace(1, 0.01, 15)[:, None] * rotation(rng, 15) for _ in range(2)]
    density = mixture([0.5, 0.5], [0, 30 * rotation(rng, 15)[0]], roots)
    return Run(normals(rng, 15) @ roots[0], density, share=0.5)


def side_lobe(rng):
    return sinusoid(rng, missed=True)


def in_a_box(rng):
    centres = rng.uniform(0.15, 0.85, (2, 20))
    inner = mixture([0.4, 0.6], centres, [0.02 * np.eye(20)] * 2)

    def density(x):
        return np.where((np.abs(x - 0.5) < 0.5).all(-1), inner(x), -np.inf)

    return Run(centres[0] + 0.02 * normals(rng, 20), density, share=0.6)


def against_a_wall(rng):
    """The missed mode is exponential in every scalar."""
    home, wall = gammas(100, 0.3), gammas(1)

    def density(x):
        return np.logaddexp(home(x) - 4 * special.gammaln(100), wall(x))

    return Run(following(stats.gamma(100, scale=0.3), normals(rng, 4)), density, share=0.5)


def across_underflow(rng):
    far = rng.uniform(90, 300)

    def density(x):
        return np.log(np.exp(standard(x)) + np.exp(standard(x - far)))

    return Run(normals(rng, 1), density, share=0.5)


def on_a_simplex(rng):
    alphas = np.array([[60, 8, 10, 5], [6, 9, 12, 70]])
    logs = special.gammaln(alphas.sum(1)) - special.gammaln(alphas).sum(1)

    def density(x):
        return np.logaddexp.reduce(np.log(x) @ (alphas.T - 1) + logs, -1)

    return Run(rng.dirichlet(alphas[0], (4, 1000)), density, share=0.5)


def heavy_tailed_modes(rng):
    far = 200 * rotation(rng, 5)[0]

    def density(x):
        return np.logaddexp(*(-5 * np.log1p(((x - c) ** 2).sum(-1) / 5) for c in (0, far)))

    x = normals(rng, 5) / np.sqrt(rng.chisquare(5, (4, 1000, 1)) / 5)
    return Run(x, density, share=0.5)


def third_mode(rng):
    run = hopping(rng, (0.3, 0.2, 0.5), (0.6, 0.4, 0.0))
    return Run(run.draws, run.density, share=0.5)


def beside_held_scalars(rng):
    run, count = elsewhere(rng, 3), rng.poisson(2, (4, 1000))
    x = np.dstack([run.draws, count, run.draws[..., 0] ** 2])
    return Run(x, lambda x: run.density(x[..., :3]) + stats.poisson.logpmf(x[..., 3], 2), share=0.6)


MISSED = [
    *(two_mode_mixture, like_in_fifty, reshaped_in_thirty, broad_in_ten, narrow_in_two),
    *(narrow_on_an_axis, minor_mode, mirrored, relabelled, side_lobe, in_a_box, against_a_wall),
    *(across_underflow, on_a_simplex, heavy_tailed_modes, third_mode, beside_held_scalars),
    *(spike_at_zero, other_correlations),
]

# Runs of samplers with a bug.


def lost_jacobian(rng, dimension=20):
    """The first scalar, one of many, is Gamma(9) where Gamma(10) was meant."""
    shape = np.where(np.arange(dimension) == 0, 9, 10)
    return Run(following(stats.gamma(shape), normals(rng, dimension)), gammas(10))


def lost_logit_jacobian(rng):
    x = following(stats.beta(3, 3), normals(rng, 1))
    return Run(x, lambda x: stats.beta(4, 4).logpdf(x[..., 0]))


def lost_hastings_term(rng):
    def propose(x):
        return x * np.exp(0.8 * rng.standard_normal(x.shape))

    return Run(metropolis(rng, gammas(5), rng.gamma(4, size=(4, 2)), propose, 2000), gammas(5))


def unadjusted_langevin(rng, dimension=10, step=0.3):
    """x + step * gradient + noise: autoregressive, with too large a variance."""
    return Run(normals(rng, dimension, 1 - step) / np.sqrt(1 - step / 2), standard)


def langevin_in_fifty(rng):
    return unadjusted_langevin(rng, 50, 0.2)


def lost_correlation(rng):
    """Each scalar has the right margin, as when Gibbs updates them from stale values."""
    root = np.linalg.cholesky([[1, 0.5], [0.5, 1]]).T
    return Run(normals(rng, 2), mixture([1], [0], [root]))


def not_uniform(rng):
    x = following(stats.beta(0.7, 1), normals(rng, 2))
    return Run(x, lambda x: stats.uniform.logpdf(x).sum(-1))


def wrong_simplex(rng):
    return Run(rng.dirichlet([2, 3, 4], (4, 1000)), lambda x: np.log(x) @ [2, 3, 4])


BUGGY = [
    *(lost_jacobian, lost_logit_jacobian, lost_hastings_term, unadjusted_langevin),
    *(langevin_in_fifty, lost_correlation, not_uniform, wrong_simplex),
]

# Runs with several modes and only a stored lp.


def lp_only(run, **changes):
    return Run(**vars(run) | {"density": None} | changes)


def skewed_modes(rng, times=(0.7, 0.3)):
    shape, offsets = np.array([3, 5, 8]), np.array([[-40.0, -5, -9], [-5, -40, -4]])
    mode = rng.choice(2, (4, 1000), p=times)
    x = following(stats.gamma(shape), normals(rng, 3))
    return Run(x + offsets[mode], lp=gammas(shape)(x) + np.log([0.7, 0.3])[mode])


def long_tailed_modes(rng, times=(0.7, 0.3)):
    mode = rng.choice(2, (4, 1000), p=times)
    x = following(stats.t(4), normals(rng, 2))
    lp = stats.t.logpdf(x, 4).sum(-1) + np.log([0.7, 0.3])[mode] - 2 * np.log(1 + mode)
    return Run(x * (1 + mode[..., None]) + 60 * mode[..., None], lp=lp)


def unconstrained_scale(rng, spread=None):
    """A scale is stored, but lp is the density of its logarithm."""
    spread = spread or 10 ** rng.uniform(-2.5, -0.5)
    centres, roots = np.array([[-6, 0], [6, 2.0]]), [np.diag([1, spread])] * 2
    y = centres[rng.integers(2, size=(4, 1000))] + normals(rng, 2) @ roots[0]
    lp = mixture([0.5, 0.5], centres, roots)(y)
    return Run(np.dstack([y[..., 0], np.exp(y[..., 1])]), lp=lp)


def with_a_derived_scalar(rng):
    run = hopping(rng)
    derived = np.sinh(run.draws[..., 0] / 3) + run.draws[..., 1] * run.draws[..., 2] / 10
    return lp_only(run, draws=np.dstack([run.draws, derived]))


def with_a_prediction(rng):
    run = hopping(rng)
    noise = np.exp(run.draws[..., 0] / 10) * rng.standard_normal((4, 1000))
    return lp_only(run, draws=np.dstack([run.draws, noise]))


def with_a_scalar_left_out(rng):
    run = hopping(rng, dimension=4)
    return lp_only(run, draws=run.draws[..., 1:])


def right_weights(rng):
    return lp_only(hopping(rng, dimension=int(rng.integers(1, 13)), stay=rng.uniform(0, 0.85)))


def wrong_weights(rng):
    return lp_only(hopping(rng, (0.8, 0.2), (0.5, 0.5), int(rng.integers(1, 13))))


def wrong_weights_of_three(rng):
    return lp_only(hopping(rng, (0.6, 0.3, 0.1), (0.4, 0.3, 0.3), 4))


def wrong_skewed_weights(rng):
    return skewed_modes(rng, (0.4, 0.6))


def wrong_long_tailed_weights(rng):
    return long_tailed_modes(rng, (0.4, 0.6))


WEIGHTED_RIGHTLY = [right_weights, skewed_modes, long_tailed_modes]
WEIGHTED_WRONGLY = [
    *(wrong_weights, wrong_weights_of_three, wrong_skewed_weights, wrong_long_tailed_weights)
]
OTHER_LP = [unconstrained_scale, with_a_derived_scalar, with_a_prediction, with_a_scalar_left_out]
