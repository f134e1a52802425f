"""Shapes, units and plain moments: what the other kernels start from."""

import numba
import numpy as np

from mcdiag.numerics.compiled import kernel
from mcdiag.trace import Floats

TILE = 16  # draws moved together, so that reads and writes both use whole cache lines


@kernel(numba.void(numba.types.Array(numba.f8, 3, "A", readonly=True), numba.f8[:, :, ::1]))
def scalars_first(source: Floats, out: Floats) -> None:
    """Copy (chain, draw, scalar) into (scalar, chain, draw)."""
    chains, draws, scalars = source.shape
    for chain in range(chains):
        for start in range(0, draws, TILE):
            for scalar in range(scalars):
                for draw in range(np.uint64(start), np.uint64(min(start + TILE, draws))):
                    out[scalar, chain, draw] = source[chain, draw, scalar]


@kernel("void(f8[:, ::1], f8[::1], f8[:, ::1], f8[::1])", vector_sums=True)
def centre(rows: Floats, units: Floats, out: Floats, means: Floats) -> None:
    """Each row in its own unit, less its mean, without losing digits to a large offset."""
    for row in range(len(rows)):
        values, centred, per_unit = rows[row], out[row], 1 / units[row]
        pivot, total = values[0] * per_unit, 0.0
        for i in range(len(values)):
            centred[i] = values[i] * per_unit - pivot
            total += centred[i]
        shift = total / len(values)
        for i in range(len(values)):
            centred[i] -= shift
        means[row] = (pivot + shift) * units[row]


def third_moments(rows: Floats, means: Floats) -> Floats:
    moments = np.empty(len(rows))
    _cube(rows, means, moments)
    return moments


@kernel("void(f8[:, ::1], f8[::1], f8[::1])", vector_sums=True)
def _cube(rows: Floats, means: Floats, moments: Floats) -> None:
    for row in range(len(rows)):
        values, mean, total = rows[row], means[row], 0.0
        for i in range(len(values)):
            total += (values[i] - mean) ** 3
        moments[row] = total / len(values)


def units_of(largest: Floats) -> Floats:
    """Powers of two near `largest`: dividing by them is exact and keeps squares in range."""
    units: Floats = np.ldexp(1.0, np.frexp(largest)[1].clip(-1000, 1000))
    return units


def split(series: Floats) -> Floats:
    """Each chain of (scalar, chain, draw) as two, without an odd middle draw."""
    scalars, chains, draws = series.shape
    if draws % 2:
        series = np.concatenate([series[..., : draws // 2], series[..., draws // 2 + 1 :]], axis=2)
    return series.reshape(scalars, 2 * chains, draws // 2)


def batch_means(series: Floats, batches: int) -> Floats:
    """Means of equal stretches along the last axis, without the first few draws left over."""
    length = series.shape[-1] // batches
    kept = series[..., -batches * length :].reshape(*series.shape[:-1], batches, length)
    means: Floats = np.einsum("...i->...", kept) / length
    return means
