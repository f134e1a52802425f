"""Plots against ArviZ 1.x's, each to a saved PNG, and the HTML report."""

import io
import warnings
from functools import partial

import arviz
import matplotlib
import xarray as xr
from matplotlib import pyplot

import mcdiag
from benchmarks.timing import ar1, as_tree, duration, header, row, seconds

PEERS = {  # ArviZ 1.x's nearest plot
    "trace": "plot_trace",
    "rank": "plot_rank",
    "rank_ecdf": "plot_rank",
    "autocorrelation": "plot_autocorr",
    "ess": "plot_ess",
    "evolution": "plot_ess_evolution",
    "pairs": "plot_pair",
    "energy": "plot_energy",
    "overview": "plot_convergence_dist",
    "running_mean": None,
    "modes": None,
}


def ours(kind, tree):
    getattr(mcdiag.plots, kind)(tree).savefig(io.BytesIO(), format="png")


def theirs(kind, tree):
    getattr(arviz, PEERS[kind])(tree)
    pyplot.savefig(io.BytesIO(), format="png")
    pyplot.close("all")


def hamiltonian_run(draws):
    run, energy = as_tree(ar1(4, draws, 4)), ar1(4, draws, 1, seed=1)[..., 0]
    run["sample_stats"] = xr.Dataset({"energy": (("chain", "draw"), energy)})
    return run


def main():
    matplotlib.use("agg")
    warnings.simplefilter("ignore")
    runs = {draws: hamiltonian_run(draws) for draws in (1000, 100_000)}
    titles = [(f"4 x {draws:,} x 4", "ArviZ", "times faster") for draws in runs]
    header("plot", *(title for three in titles for title in three))
    for kind, peer in PEERS.items():
        cells = []
        for run in runs.values():
            ours(kind, runs[1000])
            our_time = seconds(partial(ours, kind, run), 1)
            cells += [duration(our_time), "-", "-"]
            if peer:
                theirs(kind, runs[1000])
                their_time = seconds(partial(theirs, kind, run), 1)
                cells[-2:] = duration(their_time), f"{their_time / our_time:.1f}"
        row(f"`{kind}`", *cells)

    header("Audit and report", "Time", "Size")
    for scalars in (10, 2000, 10_000):
        draws = ar1(4, 1000, scalars)
        draws[0, :, 0] += 1  # so that there is a finding to draw
        pages = []
        time_s = seconds(lambda draws=draws, to=pages: to.append(mcdiag.audit(draws).to_html()))
        row(f"4 x 1,000 x {scalars:,}", duration(time_s), f"{len(pages[0].encode()) / 1e6:.1f} MB")


if __name__ == "__main__":
    main()
