"""How often a missed mode or a wrong target is caught, and what the checks cost.

python -m benchmarks.missed_modes [RUNS]
"""

import sys
import time

import numpy as np

import mcdiag
from benchmarks import timing
from mcdiag.checks import missed_mode, wrong_target
from mcdiag.evidence import Evidence, Settings
from mcdiag.trace import Trace

DIMENSIONS = (2, 3, 5, 10, 20, 50)
WIDTHS = (2, 1, 0.8, 0.5, 0.2, 0.05)


def evidence_of(draws, log_density):
    settings = Settings(log_density=log_density, vectorized=True)
    return Evidence(Trace.of(timing.as_tree(draws)), settings)


class TwoModes:
    """Two normal modes of equal mass, 15 to 60 sd apart, on axes of very different scales.

    The draws cover the first. The second is `width` times as wide in every direction.
    """

    def __init__(self, seed, dimension, width=1.0, place="anywhere"):
        rng = np.random.default_rng([seed, dimension])
        turn, turn_again = np.linalg.qr(rng.standard_normal((2, dimension, dimension)))[0]
        root = np.geomspace(1, 0.1, dimension)[:, None] * turn * 10 ** rng.uniform(-2, 2, dimension)
        self.inverse, self.width = np.linalg.inv(root), width
        axis = np.eye(dimension)[rng.integers(dimension)] @ self.inverse
        direction = axis / np.linalg.norm(axis) if place == "on an axis" else turn_again[0]
        offset = rng.uniform(15, 60) * direction @ root
        centre = -offset / 2 if place == "mirrored" else 50 * rng.standard_normal(dimension) @ root
        self.centres = centre, centre + offset
        self.draws = centre + timing.ar1(4, 1000, dimension, seed=seed) @ root

    def __call__(self, x):
        near, far = ((((x - centre) @ self.inverse) ** 2).sum(-1) for centre in self.centres)
        return np.logaddexp(
            -near / 2, -far / (2 * self.width**2) - x.shape[-1] * np.log(self.width)
        )

    def estimated_share(self):
        (finding,) = missed_mode.check(evidence_of(self.draws, self))
        return sum(mode["share"] for mode in finding.evidence["modes"])


def detection(runs):
    rows = [("anywhere", width) for width in WIDTHS] + [("on an axis", 0.1), ("mirrored", 0.01)]
    timing.header("Place", "Width", *(f"{dimension}-D" for dimension in DIMENSIONS))
    errors = []
    for place, width in rows:
        shares = np.array(
            [
                [TwoModes(seed, dimension, width, place).estimated_share() for seed in range(runs)]
                for dimension in DIMENSIONS
            ]
        )
        found = shares > missed_mode.MATTERS
        errors += list(np.abs(shares[found] - 0.5))
        timing.row(place, width, *(f"{rate:.0%}" for rate in found.mean(1)))
    print(f"\nError of the share: median {np.median(errors):.3f}, largest {max(errors):.3f}")


def wrong_targets(runs):
    def flagged(draws):
        return any(wrong_target.check(evidence_of(draws, lambda x: -0.5 * (x**2).sum(-1))))

    faults = {
        "none": lambda x, first: x,
        "one scalar 0.15 sd off": lambda x, first: x + 0.15 * first,
        "one scalar 0.3 sd off": lambda x, first: x + 0.3 * first,
        "one scalar 20% too wide": lambda x, first: x * (1 + 0.2 * first),
        "all scalars 5% too wide": lambda x, first: x * 1.05,
    }
    dimensions = (2, 20, 50)
    timing.header("Fault", *(f"{dimension}-D" for dimension in dimensions))
    for name, spoil in faults.items():
        rates = [
            np.mean(
                [flagged(spoil(timing.ar1(4, 1000, d, seed=s), np.eye(d)[0])) for s in range(runs)]
            )
            for d in dimensions
        ]
        timing.row(name, *(f"{rate:.0%}" for rate in rates))


def overhead():
    timing.header("20 dimensions", "Evaluations", "In the function", "Our overhead")
    target = TwoModes(0, 20)
    plain = timing.seconds(lambda: mcdiag.audit(target.draws))
    for vectorized in (False, True):
        spent = {"points": 0, "seconds": 0.0}

        def timed(x, spent=spent):
            started = time.perf_counter()
            values = target(x)
            spent["seconds"] += time.perf_counter() - started
            spent["points"] += np.size(values)
            return values

        started = time.perf_counter()
        mcdiag.audit(target.draws, timed, vectorized=vectorized)
        ours = time.perf_counter() - started - spent["seconds"] - plain
        timing.row(
            "in batches" if vectorized else "a point at a time",
            f"{spent['points']:,}",
            timing.duration(spent["seconds"]),
            timing.duration(ours),
        )


if __name__ == "__main__":
    runs = int(sys.argv[1]) if len(sys.argv) > 1 else 6
    detection(runs)
    wrong_targets(runs)
    overhead()
