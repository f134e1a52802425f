"""Each statistic through each interface, awkward runs, and growth with size, beside ArviZ 1.x."""

import tracemalloc
import warnings
from functools import partial

import arviz
import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

import mcdiag
from benchmarks.headline import diagnose
from benchmarks.timing import ar1, as_tree, duration, header, row, seconds

GROUPS = np.array([0, 0, 1, 1])
PATIENCE = 0.2


def ess(method, prob=None):
    options = {"method": method, "prob": prob}
    return partial(array_stats.ess, **options), partial(arviz.ess, **options)


def mcse(method, prob=None):
    options = {"method": method, "prob": prob}
    return partial(array_stats.mcse, **options), partial(arviz.mcse, **options)


# Our arguments, then ArviZ's function for arrays (its fastest route) and for labelled data.
STATISTICS = {
    "rhat": ((), array_stats.rhat, arviz.rhat),
    "rhat_basic": (
        (),
        partial(array_stats.rhat, method="split"),
        partial(arviz.rhat, method="split"),
    ),
    "rhat_nested": (
        (GROUPS,),
        partial(array_stats.rhat_nested, superchain_ids=GROUPS, method="identity"),
        partial(arviz.rhat_nested, superchain_ids=GROUPS, method="identity"),
    ),
    "ess_bulk": ((), *ess("bulk")),
    "ess_tail": ((), *ess("tail", (0.05, 0.95))),
    "ess_mean": ((), *ess("mean")),
    "ess_sd": ((), *ess("sd")),
    "ess_quantile": ((0.3,), *ess("quantile", 0.3)),
    "mcse_mean": ((), *mcse("mean")),
    "mcse_sd": ((), *mcse("sd")),
    "mcse_quantile": ((0.3,), *mcse("quantile", 0.3)),
    "pareto_khat": ((), array_stats.pareto_khat, lambda data: data.azstats.pareto_khat()),
    "autocorrelation": ((), array_stats.autocorr, lambda data: data.azstats.autocorr(dim="draw")),
    "bfmi": ((), array_stats.bfmi, None),
}


def ratio(ours, theirs):
    return f"{seconds(theirs, PATIENCE) / seconds(ours, PATIENCE):.1f}"


def each_statistic():
    sizes = {"1 scalar": ar1(4, 700, 1)[..., 0], "300": ar1(4, 1500, 300, 0.7)}
    titles = [f"{kind}, {size}" for size in sizes for kind in ("array", "labelled")]
    header("times faster than ArviZ", *titles)
    for name, (arguments, of_array, of_labelled) in STATISTICS.items():
        ours, cells = getattr(mcdiag, name), []
        for x in sizes.values():
            their_order = np.ascontiguousarray(np.moveaxis(x, (0, 1), (-2, -1)))
            data = as_tree(np.atleast_3d(x))["posterior"].to_dataset()
            cells.append(ratio(partial(ours, x, *arguments), partial(of_array, their_order)))
            both = (partial(ours, data, *arguments), partial(of_labelled or id, data))
            cells.append(ratio(*both) if of_labelled else "-")
        row(f"`{name}`", *cells)


def separate(x):
    variables = {f"v{i}": (("chain", "draw"), x[..., i].copy()) for i in range(x.shape[2])}
    coords = {"chain": range(x.shape[0]), "draw": range(x.shape[1])}
    return xr.DataTree.from_dict({"posterior": xr.Dataset(variables, coords)})


def awkward_runs():
    x = ar1(3, 1501, 200, 0.7)
    runs = {
        "float32": as_tree(x.astype(np.float32)),
        "heavy ties": as_tree(x.round()),
        "heavy tails": as_tree(np.exp(3 * x)),
        "trapped": as_tree(x + np.c_[[0, 0, 8]][..., None]),
        "random walks": as_tree(x.cumsum(axis=1)),
        "burn-in left in": as_tree(x + 50 * 0.9 ** np.arange(1501)[:, None]),
        "1 x 2,000,000 x 1": as_tree(ar1(1, 2_000_000, 1, 0.9)),
        "4,000 x 50 x 5": as_tree(ar1(4000, 50, 5, 0.2)),
        "1,000 separate variables": separate(ar1(4, 500, 1000)),
    }
    header("times faster than ArviZ", "summary", "audit")
    for label, run in runs.items():
        pairs = ((mcdiag.summary, arviz.summary), (mcdiag.audit, diagnose))
        row(label, *(ratio(partial(ours, run), partial(theirs, run)) for ours, theirs in pairs))


def peak_memory(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def growth():
    inputs = {
        "scalars, from 2,000": lambda k: ar1(4, 1000, 2000 * k),
        "draws, from 50,000": lambda k: ar1(4, 50_000 * k, 4, 0.9),
        "draws that never mix, from 50,000": lambda k: ar1(4, 50_000 * k, 4).cumsum(axis=1),
        "chains, from 500": lambda k: ar1(500 * k, 100, 10),
        "separate variables, from 500": lambda k: separate(ar1(4, 1000, 500 * k)),
    }
    header("ten times the", "function", "time", "times the time", "times the memory")
    for label, make in inputs.items():
        runs = make(1), make(10)
        for function in (mcdiag.summary, mcdiag.audit):
            small, large = (partial(function, run) for run in runs)
            times = seconds(small, PATIENCE), seconds(large, PATIENCE)
            factors = times[1] / times[0], peak_memory(large) / peak_memory(small)
            row(label, function.__name__, duration(times[1]), *(f"{f:.1f}" for f in factors))


def main():
    warnings.simplefilter("ignore")
    diagnose(small := as_tree(ar1(4, 100, 2)))
    mcdiag.audit(small)
    each_statistic()
    awkward_runs()
    growth()


if __name__ == "__main__":
    main()
