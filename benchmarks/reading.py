"""`mcdiag.load` beside the library that a user would otherwise read each file with."""

import io
import tempfile
import tracemalloc
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import xarray as xr

import mcdiag
from benchmarks.timing import duration, header, row, seconds

CHAINS = 4
RNG = np.random.default_rng(0)


def numbers(rows, columns, form="%.6g", separator=","):
    """Rows of text. Formatting is slow, so a few hundred thousand numbers repeat."""
    distinct = np.gcd(rows, 10 ** max(1, 5 - int(np.log10(columns))))
    np.savetxt(text := io.StringIO(), RNG.normal(size=(distinct, columns)), form, separator)
    return text.getvalue() * (rows // distinct)


def for_each_chain(folder, name, text):
    paths = [folder / name.format(chain) for chain in range(1, CHAINS + 1)]
    for path in paths:
        path.write_text(text)
    return paths


def stan(draws, scalars, folder):
    names = ",".join(f"x.{index + 1}" for index in range(scalars))
    text = f"# stan_version_major = 2\n# method = sample\nlp__,{names}\n"
    paths = for_each_chain(folder, "out_{}.csv", text + numbers(draws, scalars + 1))
    return paths, "np.loadtxt", lambda: [np.loadtxt(p, delimiter=",", skiprows=3) for p in paths]


def cobaya(draws, scalars, folder):
    names = " ".join(f"p{index}" for index in range(scalars))
    rows = numbers(draws, scalars + 1, "%15.8g", " ").splitlines(keepends=True)
    text = f"# weight minuslogpost {names}\n" + "".join(f"{1:15} {line}" for line in rows)
    paths = for_each_chain(folder, "run.{}.txt", text)
    return paths, "np.loadtxt", lambda: [np.loadtxt(path) for path in paths]


def coda(draws, scalars, folder):
    spans = [f"x[{at + 1}] {at * draws + 1} {(at + 1) * draws}\n" for at in range(scalars)]
    (index := folder / "CODAindex.txt").write_text("".join(spans))
    series = "".join(f"{n}  {x:.6g}\n" for n, x in enumerate(RNG.normal(size=draws), 1001))
    paths = for_each_chain(folder, "CODAchain{}.txt", series * scalars)
    return [index, *paths], "np.loadtxt", lambda: [np.loadtxt(path) for path in paths]


def long_table(draws, scalars, folder):
    values = RNG.normal(size=draws).tolist()
    series = "".join(f"{n},CHAIN,NAME,{value}\n" for n, value in enumerate(values, 1))
    with open(path := folder / "long.csv", "w") as file:
        file.write("Iteration,Chain,Parameter,value\n")
        for at, chain in np.ndindex(scalars, CHAINS):
            file.write(series.replace("CHAIN,NAME", f'{chain},"b[{at}]"'))
    roles = {"index": ["Chain", "Iteration"], "columns": "Parameter", "values": "value"}
    return [path], "pandas, pivot", lambda: pd.read_csv(path).pivot(**roles)


def netcdf(draws, scalars, folder):
    named = {f"v{at}": RNG.normal(size=(CHAINS, draws)) for at in range(scalars)}
    path = mcdiag.convert(named, folder / "run.nc")

    def with_xarray():
        with xr.open_datatree(path, engine="h5netcdf") as tree:
            return tree.load()

    return [path], "xarray", with_xarray


def peak_over_result(paths):
    """The most memory that Python and NumPy held, over the size of what was read."""
    tracemalloc.start()
    tree = mcdiag.load(paths)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak / tree.nbytes


CASES = [
    ("Stan CSV", stan, 1_000, 10),
    ("Stan CSV", stan, 1_000, 2_000),
    ("Stan CSV", stan, 100, 100_000),
    ("Stan CSV", stan, 250_000, 4),
    ("Cobaya", cobaya, 50_000, 20),
    ("CODA", coda, 10_000, 100),
    ("long table", long_table, 5_000, 100),
    ("netCDF, separate variables", netcdf, 1_000, 200),
]


def main():
    header("file", "draws x scalars", "mcdiag", "MB/s", "peak / result", "peer", "time", "ratio")
    for label, write, draws, scalars in CASES:
        with tempfile.TemporaryDirectory() as folder:
            paths, peer, theirs = write(draws, scalars, Path(folder))
            megabytes = sum(path.stat().st_size for path in paths) / 1e6
            peak = peak_over_result(paths)
            ours, other = seconds(partial(mcdiag.load, paths), 1), seconds(theirs, 1)
        size = f"{CHAINS} x {draws:,} x {scalars:,}"
        speed, ratio = f"{megabytes / ours:.0f}", f"{other / ours:.1f}"
        row(label, size, duration(ours), speed, f"{peak:.1f}", peer, duration(other), ratio)


if __name__ == "__main__":
    main()
