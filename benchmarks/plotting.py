"""Plots against ArviZ's, each to a saved PNG, and the HTML report."""

import io
import warnings

import arviz
import matplotlib
from matplotlib import pyplot

import mcdiag
from benchmarks.timing import ar1, as_tree, duration, header, ratio_row, row, seconds


def ours(kind, tree):
    getattr(mcdiag.plots, kind)(tree).savefig(io.BytesIO(), format="png")


def theirs(kind, tree):
    getattr(arviz, f"plot_{kind}")(tree if arviz.__version__ >= "1" else tree["posterior"].dataset)
    pyplot.savefig(io.BytesIO(), format="png")
    pyplot.close("all")


def main():
    matplotlib.use("agg")
    warnings.simplefilter("ignore")
    small = as_tree(ar1(4, 200, 2))
    for kind in ("trace", "rank"):
        ours(kind, small)
        theirs(kind, small)

    header("Plot", "mcdiag", f"ArviZ {arviz.__version__}", "Ratio")
    for draws in (1000, 100_000):
        tree = as_tree(ar1(4, draws, 4))
        for kind in ("trace", "rank"):
            ratio_row(
                f"`{kind}`, 4 x {draws:,} x 4",
                lambda kind=kind, tree=tree: ours(kind, tree),
                lambda kind=kind, tree=tree: theirs(kind, tree),
            )

    header("Audit and report", "Time", "Size")
    for scalars in (10, 2000, 10_000):
        draws = ar1(4, 1000, scalars)
        draws[0, :, 0] += 1  # so that there is a finding to draw
        pages = []
        time_s = seconds(lambda draws=draws, to=pages: to.append(mcdiag.audit(draws).to_html()))
        row(f"4 x 1,000 x {scalars:,}", duration(time_s), f"{len(pages[0].encode()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
