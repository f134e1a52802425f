"""What the runs are built from. Log densities take points along the last axis."""

from dataclasses import dataclass, field

import numpy as np
import pytest
import xarray as xr
from scipy import signal, special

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
