"""Samplers' own fit objects, read through their public methods."""

import sys
from typing import Any

import numpy as np

from mcdiag.readers import arrays, formats
from mcdiag.readers.formats import ensemble
from mcdiag.readers.request import Groups, Request, refusal
from mcdiag.trace import ENSEMBLE, MAX_TREE_DEPTH

NOT_MCMC = {
    "CmdStanMLE": "optimize",
    "CmdStanVB": "variational",
    "CmdStanPathfinder": "pathfinder",
    "CmdStanLaplace": "laplace",
    "SVIRunResult": "variational inference",
    "NestedSampler": "nested sampling",
}


def read(fit: Any, request: Request) -> Groups | None:
    """The run, or None if this is no sampler's object."""
    kind = type(fit).__name__
    if kind in NOT_MCMC:
        raise refusal(kind, f"holds the output of {NOT_MCMC[kind]}, not MCMC")
    if type(fit).__module__ == "stan.fit":  # a Mapping, but its chains are interleaved
        raise refusal("PyStan's fit", "pass its arrays as a dict, shaped (chain, draw, ...)")
    if kind == "CmdStanMCMC":
        files = fit.csv_files if hasattr(fit, "csv_files") else fit.runset.csv_files
        return formats.read(files, request)
    if kind == "MultiTrace":
        return _multitrace(fit, kind, request)
    if hasattr(fit, "get_chain") and hasattr(fit, "get_log_prob"):
        return _ensemble(fit, kind)
    if hasattr(fit, "get_samples") and hasattr(fit, "num_chains"):
        return _numpyro(fit, kind, request)
    return None


def _library(fit: Any) -> dict[str, str]:
    name = type(fit).__module__.partition(".")[0]
    version = str(getattr(sys.modules.get(name), "__version__", ""))
    return {"inference_library": name, "inference_library_version": version}


def _ensemble(fit: Any, kind: str) -> Groups:
    """emcee's sampler or backend, or zeus's sampler."""
    if not getattr(fit, "iteration", 0):
        raise refusal(kind, "has not been run")
    names = getattr(fit, "parameter_names", None)
    return ensemble.from_steps(fit.get_chain(), fit.get_log_prob(), names, _library(fit))


def _multitrace(fit: Any, kind: str, request: Request) -> Groups:
    """What PyMC returns with `return_inferencedata=False`."""
    by_chain = {"combine": False, "squeeze": False}
    names = [name for name in fit.varnames if not name.endswith("__")]  # not the transformed copies
    found = {
        "posterior": {name: fit.get_values(name, **by_chain) for name in names},
        "sample_stats": {
            name: fit.get_sampler_stats(name, **by_chain) for name in fit.stat_names - {"warning"}
        },
    }
    return {
        group: arrays.from_mapping(values, kind, request, **_library(fit))
        for group, values in found.items()
        if values
    }


def _numpyro(fit: Any, kind: str, request: Request) -> Groups:
    if getattr(fit, "last_state", True) is None:
        raise refusal(kind, "has not been run")
    samples, attrs = fit.get_samples(group_by_chain=True), _library(fit)
    sampler = getattr(fit, "sampler", None)
    walkers = {ENSEMBLE: 1} if getattr(sampler, "is_ensemble_kernel", False) else {}
    named = samples if isinstance(samples, dict) else {"x": samples}
    groups = {"posterior": arrays.from_mapping(named, kind, request, **attrs, **walkers)}
    fields = fit.get_extra_fields(group_by_chain=True) if hasattr(fit, "get_extra_fields") else {}
    stats = {
        name.removeprefix("adapt_state."): np.asarray(values)
        for name, values in fields.items()
        if np.ndim(values) == 2
    }
    if "potential_energy" in stats:
        stats["lp"] = -stats.pop("potential_energy")
    limits = {}
    if "num_steps" in stats and type(sampler).__name__ == "NUTS":
        stats["tree_depth"] = np.frexp(stats["num_steps"])[1]  # depth d takes under 2^d steps
        if depth := getattr(sampler, "_max_tree_depth", None):  # perhaps (warm-up, sampling)
            limits[MAX_TREE_DEPTH] = int(np.ravel(depth)[-1])
    if stats:
        groups["sample_stats"] = arrays.from_mapping(stats, kind, request, **attrs, **limits)
    return groups
