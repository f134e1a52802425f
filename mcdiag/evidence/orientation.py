"""Which way up a stored lp is: some converters store its negative, the potential energy."""

import numpy as np

from mcdiag.trace import Floats

CLEAR_CORRELATION = 0.3


def oriented(lp: Floats, energy: Floats | None, standard: Floats) -> Floats | None:
    """The lp with a verified sign, or None where the draws cannot verify it.

    A log density falls as the energy rises and as (scalar, chain, draw) `standard` draws move
    outward, and its long tail is the lower one. Only the second half of each chain is used.
    """
    late = np.s_[..., lp.shape[1] // 2 :]
    if not np.isfinite(lp).all() or not (signal := _standardised(lp[late])).any():
        return None
    if energy is not None and np.isfinite(energy).all():
        with_energy = np.mean(signal * _standardised(energy[late]))
        if abs(with_energy) > CLEAR_CORRELATION:
            return -lp if with_energy > 0 else lp
    with_radius = np.mean(
        signal * _standardised(np.sum(_standardised(standard[late]) ** 2, axis=0))
    )
    skewness = np.mean(signal**3)
    if with_radius < -CLEAR_CORRELATION or (with_radius < CLEAR_CORRELATION and skewness < 0):
        return lp
    return -lp if with_radius > CLEAR_CORRELATION and skewness > 0 else None


def _standardised(chains: Floats) -> Floats:
    """Each chain on its own, so that no difference between modes enters."""
    centred = chains - chains[..., :1]
    centred -= centred.mean(axis=-1, keepdims=True)
    centred /= np.abs(centred).max(axis=-1, keepdims=True).clip(1e-300)
    result: Floats = centred / centred.std(axis=-1, keepdims=True).clip(1e-300)
    return result
