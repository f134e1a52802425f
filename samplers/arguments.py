"""Checks of what callers pass in, and the names of the array types."""

from numbers import Integral
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Bools = NDArray[np.bool_]
Seed = int | np.random.Generator | None


def count(name: str, value: object, least: int) -> int:
    if isinstance(value, bool) or not isinstance(value, Integral) or int(value) < least:
        raise ValueError(f"{name} must be a whole number of at least {least}, not {value!r}")
    return int(value)


def finite_array(name: str, value: ArrayLike) -> Floats:
    try:
        array = np.array(value, dtype=np.float64)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers in rows of equal length: {error}") from None
    if not np.isfinite(array).all():
        raise ValueError(f"{name} must be finite, but holds {array[~np.isfinite(array)][0]}")
    return array


def between(name: str, value: Any, low: float, high: float) -> float:
    number = finite_array(name, value)
    if number.ndim or not low < number < high:
        raise ValueError(f"{name} must be a number above {low} and below {high}, not {value!r}")
    return float(number)


def step_sizes(value: ArrayLike | None) -> Floats | None:
    """One step size, one for each coordinate, or None where the warm-up is to find them."""
    if value is None:
        return None
    step = finite_array("step", value)
    if step.ndim > 1 or not (step > 0).all():
        raise ValueError(f"step must be a positive number, or one per coordinate, not {value!r}")
    return step


def whole_seed(seed: Seed) -> int:
    """A seed that can be written down, so that every run can be repeated."""
    if seed is None or isinstance(seed, np.random.Generator):
        return int(np.random.default_rng(seed).integers(2**63))
    return count("seed", seed, 0)
