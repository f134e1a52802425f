"""emcee's HDF5 backend, and the HDF5 file that zeus saves."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from mcdiag.readers import labelled, layout
from mcdiag.readers.files import File
from mcdiag.readers.formats import hdf5
from mcdiag.readers.limits import check_growth
from mcdiag.readers.request import Groups, Request
from mcdiag.readers.selection import chosen_labels
from mcdiag.text import listed
from mcdiag.trace import ENSEMBLE

NAME = "an ensemble's HDF5"


def recognises(file: File) -> bool:
    if not file.magic.startswith(hdf5.MAGIC):
        return False
    with hdf5.opened(file) as root:
        return "posterior" not in root and (
            bool(_runs(root)) or {"samples", "logprob"} <= set(root)
        )


def read(files: list[File], request: Request) -> Groups:
    runs = [_read_one(file, request) for file in files]
    return labelled.side_by_side(runs, [str(file) for file in files], request)


def from_steps(
    chain: Any, log_prob: Any, names: Mapping[str, Any] | None, attrs: Mapping[str, Any]
) -> Groups:
    """From arrays of (step, walker, dimension) and (step, walker)."""
    steps, walkers, dimensions = chain.shape
    places = names or {f"var_{index}": index for index in range(dimensions)}
    values = {name: chain[:, :, place].swapaxes(0, 1) for name, place in places.items()}
    return {
        "posterior": layout.dataset(values, [steps] * walkers, attrs={**attrs, ENSEMBLE: 1}),
        "sample_stats": layout.dataset({"lp": log_prob.T}, [steps] * walkers, attrs=attrs),
    }


def _runs(root: Any) -> list[str]:
    names: list[str] = []
    root.visit(names.append)
    groups = [name.removesuffix("/log_prob") for name in names if name.endswith("/log_prob")]
    return [name for name in groups if {"nwalkers", "iteration"} <= set(root[name].attrs)]


def _read_one(file: File, request: Request) -> Groups:
    with hdf5.opened(file) as root:
        if runs := _runs(root):
            group = root[_main_run(file, root, runs, request)]
            chain, log_prob = group["chain"], group["log_prob"]
            steps = min(int(group.attrs["iteration"]), len(chain))  # the rest is space set aside
            version = np.array(group.attrs.get("version", "")).astype(str).item()
            attrs = {"inference_library": "emcee", "inference_library_version": version}
        else:
            chain, log_prob = root["samples"], root["logprob"]
            steps, attrs = len(chain), {"inference_library": "zeus"}
        if steps <= 0:
            raise file.error("has no draws yet")
        if chain.ndim != 3 or chain.shape[1:2] != log_prob.shape[1:] or len(log_prob) < steps:
            raise file.error("its chain is not shaped (step, walker, dimension)")
        check_growth(file, "reading it", file.size, chain.nbytes // len(chain) * steps)
        places = {f"var_{index}": index for index in range(chain.shape[2])}
        if request.var_names is None:
            return from_steps(chain[:steps], log_prob[:steps], places, attrs)
        names = chosen_labels(list(places), request.var_names)
        draws = chain[:steps, :, [places[name] for name in names]]
        return from_steps(draws, log_prob[:steps], {n: at for at, n in enumerate(names)}, attrs)


def _main_run(file: File, root: Any, runs: list[str], request: Request) -> str:
    started = [name for name in runs if root[name].attrs["iteration"]] or runs[:1]
    if len(started) > 1 and "mcmc" not in started:
        raise file.error(
            f"holds several runs ({listed(started)}); in Python, pass "
            "emcee.backends.HDFBackend(path, name=...) for one of them"
        )
    main = "mcmc" if "mcmc" in started else started[0]
    if others := [name for name in started if name != main]:
        request.tell(f"{file}: the run named {main} is read; left out: {listed(others)}.")
    return main
