import numpy as np
import xarray as xr

from benchmarks.timing import as_tree


def with_stats(draws, attrs=None, **stats):
    run = as_tree(draws)
    columns = {name: (("chain", "draw"), np.asarray(values)) for name, values in stats.items()}
    run["sample_stats"] = xr.Dataset(columns, attrs=attrs)
    return run


def problems(audit):
    return [found.code for found in audit.findings if found.severity != "note"]


def notes(audit):
    return [found.code for found in audit.findings if found.severity == "note"]
