"""`summary` and `audit` beside ArviZ 1.x's `summary` and `diagnose`, on five shapes of run."""

import warnings

import arviz

import mcdiag
from benchmarks.timing import ar1, as_tree, header, ratio_row

SHAPES = [  # chains, draws, scalars, lag-1 correlation
    (4, 1000, 2000, 0.5),
    (4, 1000, 1000, 0.98),
    (1024, 100, 20, 0.3),
    (4, 250_000, 4, 0.95),
    (4, 1000, 10, 0.5),
]


def diagnose(run):
    return arviz.diagnose(run, show_diagnostics=False)


def main():
    warnings.simplefilter("ignore")
    for name, ours, theirs in [
        ("summary", mcdiag.summary, arviz.summary),
        ("diagnose", mcdiag.audit, diagnose),
    ]:
        ours(small := as_tree(ar1(4, 100, 2)))
        theirs(small)
        header("chains x draws x scalars, lag-1", ours.__name__, f"arviz.{name}", "times faster")
        for *shape, phi in SHAPES:
            run = as_tree(ar1(*shape, phi))
            label = " x ".join(f"{size:,}" for size in shape) + f", {phi}"
            ratio_row(label, lambda f=ours, run=run: f(run), lambda f=theirs, run=run: f(run))


if __name__ == "__main__":
    main()
