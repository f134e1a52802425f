"""The one loop that runs every kernel."""

import json
from collections.abc import Iterator

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from samplers.arguments import Floats, Seed, count, finite_array, whole_seed
from samplers.kernels.base import Kernel, State
from samplers.progress import with_progress
from samplers.recording import Recording
from samplers.targets import Target


def sample(
    kernel: Kernel,
    *,
    start: ArrayLike | None = None,
    chains: int = 4,
    draws: int = 1000,
    warmup: int = 1000,
    thin: int = 1,
    seed: Seed = None,
    save_warmup: bool = True,
) -> xr.DataTree:
    """Run the chains and return them in ArviZ's InferenceData layout.

    The start is state 0, and the draws are states `warmup`, `warmup + thin`, and so on.
    `start` has a row per chain and overrides `chains`; without it the starts are dispersed.
    """
    if not isinstance(kernel, Kernel):
        raise ValueError(f"sample needs a kernel, such as Metropolis(target), not {kernel!r}")
    draws, thin = count("draws", draws, 1), count("thin", thin, 1)
    warmup, seed = count("warmup", warmup, 0), whole_seed(seed)
    rng = np.random.default_rng(seed)
    if start is None:
        # A stream of their own, so that passing the recorded starts repeats the run.
        start = kernel.target.disperse(count("chains", chains, 1), rng.spawn(1)[0])
    start = _checked_start(start, kernel.target)

    early = Recording(range(0, warmup if save_warmup else 0, thin))
    kept = Recording(range(warmup, warmup + draws * thin, thin))
    states = _states(kernel, start, warmup, rng)
    # A proposal far out may overflow; its density is then zero, and it is rejected.
    with np.errstate(all="ignore"):
        for time in with_progress(range(kept.times[-1] + 1)):
            (early if time < warmup else kept).add(time, next(states))

    attrs = {
        "inference_library": "samplers",
        "kernel": repr(kernel),
        "start": json.dumps(start.tolist()),
        "chains": len(start),
        "draws": draws,
        "warmup": warmup,
        "thin": thin,
        "seed": seed if seed < 2**63 else str(seed),  # netCDF has no longer integer
        "numpy_version": np.__version__,
    }
    groups = kept.groups(kernel.target, "", attrs) | early.groups(kernel.target, "warmup_", attrs)
    return xr.DataTree.from_dict({"/": xr.Dataset(attrs=attrs), **groups})


def _states(
    kernel: Kernel, start: Floats, warmup: int, rng: np.random.Generator
) -> Iterator[State]:
    tuner = kernel.tuner(start, warmup)
    state = kernel.begin(start, rng)
    while True:
        yield state
        state = kernel.move(state, tuner, rng)


def _checked_start(given: ArrayLike, target: Target) -> Floats:
    start = finite_array("start", given)
    if start.ndim != 2 or not start.size or target.size not in (None, start.shape[1]):
        raise ValueError(
            "start needs a row per chain and a column per scalar, "
            f"(chains, {target.size or 'scalars'}), but has shape {start.shape}"
        )
    with np.errstate(all="ignore"):
        outside = np.flatnonzero(target.checked_log_density(start) == -np.inf)
    if len(outside):
        raise ValueError(
            f"the start of chain {outside[0]}, {start[outside[0]]}, has no density "
            "(the log density is -inf); start inside the target's support"
        )
    return start
