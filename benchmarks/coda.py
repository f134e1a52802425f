"""The classical diagnostics against R's coda, which is timed inside R with its data loaded."""

import shutil
import subprocess
import tempfile
from functools import partial
from pathlib import Path

import mcdiag
from benchmarks.timing import ar1, duration, header, row, seconds

SHAPES = [(4, 4000, 2), (4, 4000, 100), (4, 100_000, 2)]
PEERS = {
    "geweke": "geweke.diag",
    "heidelberger_welch": "heidel.diag",
    "raftery_lewis": "raftery.diag",
    "gelman_rubin": "gelman.diag",
}
SCRIPT = """
library(coda)
given <- commandArgs(TRUE)
shape <- as.integer(given[2:4])
values <- array(readBin(given[1], "double", prod(shape)), rev(shape))
x <- mcmc.list(lapply(seq_len(shape[1]), function(chain) mcmc(t(values[, , chain]))))
for (name in given[-(1:4)]) {
  times <- c()
  while (sum(times) < 1) {
    started <- Sys.time()
    get(name)(x)
    times <- c(times, as.numeric(Sys.time() - started, units = "secs"))
  }
  cat(min(times), "")
}
"""


def codas_seconds(draws):
    with tempfile.TemporaryDirectory() as folder:
        script, data = Path(folder, "time.R"), Path(folder, "draws")
        script.write_text(SCRIPT)
        draws.tofile(data)
        command = ["Rscript", script, data, *map(str, draws.shape), *PEERS.values()]
        return [float(time) for time in subprocess.check_output(command).split()]


def main():
    has_r = shutil.which("Rscript")
    if not has_r:
        print("Rscript is not on PATH, so coda is not timed.")
    header("chains × draws × scalars", "diagnostic", "mcdiag", "coda", "times faster")
    for shape in SHAPES:
        draws = ar1(*shape)
        peers = codas_seconds(draws) if has_r else [None] * len(PEERS)
        for name, theirs in zip(PEERS, peers, strict=True):
            work = partial(getattr(mcdiag, name), draws)
            work()
            ours = seconds(work, patience=1.0)
            against = [duration(theirs), f"{theirs / ours:.1f}"] if has_r else ["", ""]
            row(" × ".join(f"{size:,}" for size in shape), name, duration(ours), *against)


if __name__ == "__main__":
    main()
