"""Whole processes: start-up, and `mcdiag summary` beside CmdStan's `stansummary` if on the PATH."""

import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

from benchmarks.timing import ar1, duration, header, ratio_row, row, seconds

MCDIAG = str(Path(sys.executable).with_name("mcdiag"))
SAMPLER_COLUMNS = {
    "lp__": None,
    "accept_stat__": 0.9,
    "stepsize__": 0.5,
    "treedepth__": 3,
    "n_leapfrog__": 7,
    "divergent__": 0,
    "energy__": None,
}
SETTINGS = """\
# stan_version_major = 2
# stan_version_minor = 36
# stan_version_patch = 0
# model = example_model
# method = sample (Default)
#   sample
#     num_samples = 1000 (Default)
#     num_warmup = 1000 (Default)
#     save_warmup = false (Default)
#     thin = 1 (Default)
"""
ADAPTATION = (
    "# Adaptation terminated\n# Step size = 0.5\n# Diagonal elements of inverse mass matrix:\n# 1\n"
)
TIMING = "# \n#  Elapsed Time: 1 seconds (Warm-up)\n#                1 seconds (Sampling)\n"


def stan_files(folder, scalars):
    names = [*SAMPLER_COLUMNS, *(f"x.{i + 1}" for i in range(scalars))]
    paths = [f"{folder}/output_{chain}.csv" for chain in range(4)]
    for chain, path in enumerate(paths):
        draws = ar1(1, 1000, len(names), seed=chain)[0]
        for column, value in enumerate(SAMPLER_COLUMNS.values()):
            if value is not None:
                draws[:, column] = value
        opening = f"{SETTINGS}# id = {chain + 1}\n{','.join(names)}\n{ADAPTATION}".rstrip()
        np.savetxt(path, draws, "%.6g", ",", header=opening, footer=TIMING.rstrip(), comments="")
    return paths


def process(*command, **environment):
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    return lambda: subprocess.run(command, env=os.environ | environment, check=True, **quiet)


def main():
    with tempfile.TemporaryDirectory() as folder:
        small = stan_files(folder, 10)
        header("process", "time")
        first = process(MCDIAG, "summary", *small, NUMBA_CACHE_DIR=f"{folder}/cache")
        row("the first `mcdiag summary` ever", duration(seconds(first, 1e-9)))
        for label, work in {
            "`mcdiag --help`": process(MCDIAG, "--help"),
            "`import mcdiag`": process(sys.executable, "-c", "import mcdiag"),
            "`mcdiag summary`, 10 scalars": process(MCDIAG, "summary", *small),
            "`mcdiag audit`, 10 scalars": process(MCDIAG, "audit", "--fail-on", "fail", *small),
            "`import arviz`": process(sys.executable, "-c", "import arviz"),
        }.items():
            row(label, duration(seconds(work, 4)))

        if not shutil.which("stansummary"):
            print("\nstansummary is not on the PATH.")
            return
        header("4 Stan files of 1,000 draws", "mcdiag summary", "stansummary", "times faster")
        for scalars in (2000, 20_000):
            files = stan_files(folder, scalars)
            ours, theirs = process(MCDIAG, "summary", *files), process("stansummary", *files)
            ratio_row(f"{scalars:,} scalars", ours, theirs, patience=7)


if __name__ == "__main__":
    main()
