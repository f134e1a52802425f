"""What the benchmarks share: a stopwatch, a table and test data."""

import time

import numpy as np
import xarray as xr
from scipy import signal


def seconds(work, patience=2.0):
    """The best time of repeated calls, repeating for about `patience` seconds.

    A first call that outlasts the patience stands alone, so warm up what compiles or imports.
    """
    times = []
    while sum(times) < patience and len(times) < 200:
        started = time.perf_counter()
        work()
        times.append(time.perf_counter() - started)
    return min(times)


def header(*titles):
    print()
    row(*titles)
    row(*["---"] * len(titles))


def row(*cells):
    print("|", " | ".join(str(cell) for cell in cells), "|", flush=True)


def duration(time_s):
    return f"{time_s:.3g} s" if time_s >= 1 else f"{1000 * time_s:.3g} ms"


def ratio_row(label, ours, theirs, patience=2.0):
    """Time both calls and print: label, our time, theirs, how many times faster we are."""
    our_time, their_time = seconds(ours, patience), seconds(theirs, patience)
    row(label, duration(our_time), duration(their_time), f"{their_time / our_time:.1f}")


def ar1(chains, draws, scalars, phi=0.5, seed=0):
    """Stationary autoregressive chains with standard normal marginals."""
    noise = np.random.default_rng(seed).standard_normal((chains, draws, scalars))
    noise[:, 1:] *= np.sqrt(1 - phi**2)
    return np.ascontiguousarray(signal.lfilter([1], [1, -phi], noise, axis=1))


def as_tree(draws):
    """A (chain, draw, scalar) array in ArviZ's layout."""
    dims = ("chain", "draw", "x_dim_0")
    coords = {dim: np.arange(size) for dim, size in zip(dims, draws.shape, strict=True)}
    return xr.DataTree.from_dict({"posterior": xr.Dataset({"x": (dims, draws)}, coords)})
