"""How often healthy runs stay inside the band of `rank_ecdf`."""

import numpy as np

from benchmarks.timing import ar1, header, row
from mcdiag.numerics.ecdf import band, rank_ecdfs
from mcdiag.plots.kinds.rank_ecdf import LEVELS

RUNS = 1000
CASES = {
    "4 x 1,000, independent": (4, 1000, 0, np.array),
    "4 x 1,000, autocorrelation 0.5": (4, 1000, 0.5, np.array),
    "4 x 1,000, autocorrelation 0.9": (4, 1000, 0.9, np.array),
    "4 x 1,000, autocorrelation -0.6": (4, 1000, -0.6, np.array),
    "2 x 500, autocorrelation 0.7": (2, 500, 0.7, np.array),
    "64 x 100, autocorrelation 0.5": (64, 100, 0.5, np.array),
    "4 x 1,000, autocorrelation 0.7, rounded to whole numbers": (4, 1000, 0.7, np.round),
}


def inside(draws):
    levels = LEVELS[1:-1]
    lower, upper = band(draws, levels)
    differences = rank_ecdfs(draws, levels) - levels
    return ((lower <= differences) & (differences <= upper)).all()


def main():
    header("Chains x draws", f"Inside, of {RUNS:,} runs")
    for label, (chains, draws, phi, transform) in CASES.items():
        runs = transform(ar1(chains, draws, RUNS, phi).transpose(2, 0, 1).copy())
        row(label, f"{np.mean([inside(run) for run in runs]):.1%}")


if __name__ == "__main__":
    main()
