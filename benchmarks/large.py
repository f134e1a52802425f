"""`mcdiag audit` on a Zarr store of 3.2 GB: peak memory, and one Dask worker against two.

Takes about four minutes, and 7 GB in the temporary folder.
"""

import json
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import psutil
import zarr
from distributed import LocalCluster

from benchmarks.timing import duration, header, row

SHAPE = (4, 1000, 100_000)
BY_SCALARS, BY_DRAWS = (4, 1000, 1000), (1, 40, 100_000)
SHIFTED = 61_803
COMMAND = [sys.executable, "-c", "from mcdiag.cli import main; main()", "audit", "--json"]


def write(path, chunk):
    """Independent normal draws, with one scalar's first chain shifted by one sd."""
    posterior = zarr.open_group(path, mode="w").create_group("posterior")
    dims = ("chain", "draw", "x_dim_0")
    x = posterior.create_array("x", shape=SHAPE, chunks=chunk, dtype="f8", dimension_names=dims)
    rng = np.random.default_rng(0)
    for place in np.ndindex(x.cdata_shape):
        x.blocks[place] = rng.standard_normal(chunk)
    x[0, :, SHIFTED] += 1


def audit(path, *options):
    """The command's seconds, its peak memory in bytes, and the scalars that it names."""
    with tempfile.TemporaryFile() as output:
        started, peak = time.perf_counter(), 0
        process = psutil.Popen([*COMMAND, path, *options], stdout=output)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.01)
        seconds = time.perf_counter() - started
        output.seek(0)
        findings = json.load(output)["findings"]
    return seconds, peak, [name for finding in findings for name in finding["scalars"]]


def report(label, path, *options):
    seconds, peak, named = audit(path, *options)
    row(label, duration(seconds), f"{peak / 1e9:.2f} GB", ", ".join(named[:3]))
    return seconds


def on_cluster(path, workers):
    options = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "threads_per_worker": 1}
    with LocalCluster(n_workers=workers, **options) as cluster:
        label = f"chunked by scalars, Dask workers: {workers}"
        return report(label, path, "--scheduler", cluster.scheduler_address)


def main():
    subprocess.run([sys.executable, "-c", "import mcdiag.auditing"], check=True)  # compiles
    header("4 x 1,000 x 100,000", "time", "the command's peak memory", f"names (x[{SHIFTED}])")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "run.zarr")
        write(path, BY_DRAWS)
        report("chunked by draws", path)
        write(path, BY_SCALARS)
        report("chunked by scalars", path)
        one, two = on_cluster(path, 1), on_cluster(path, 2)
    print(f"\nTwo workers are {one / two:.2f} times as fast as one.")


if __name__ == "__main__":
    main()
