"""Which way up a stored lp is: some converters store its negative, the potential energy."""

import numpy as np

from mcdiag.trace import Floats, Ints

CLEAR_CORRELATION = 0.3


def oriented(lp: Floats, energy: Floats | None, standard: Floats, modes: Ints) -> Floats | None:
    """The lp with a verified sign, or None where the draws cannot verify it.

    A log density falls as the energy rises and as (scalar, chain, draw) `standard` draws move
    outward, and its long tail is the lower one. Only the second half of each chain is used, and
    each chain's stay in each mode is standardised on its own.
    """
    late = np.s_[..., lp.shape[1] // 2 :]
    stays = (modes * len(lp) + np.arange(len(lp))[:, None])[late].ravel()
    sizes = np.bincount(stays).clip(1)

    def standardised(values: Floats) -> Floats:
        flat = values.ravel() / max(np.abs(values).max(), 1e-300)
        centred = flat - (np.bincount(stays, flat) / sizes)[stays]
        sds = np.sqrt(np.bincount(stays, centred**2) / sizes)
        result: Floats = centred / np.where(sds > 1e-14, sds, np.inf)[stays]
        return result

    if not np.isfinite(lp).all() or not (signal := standardised(lp[late])).any():
        return None
    if energy is not None and np.isfinite(energy).all():
        with_energy = np.mean(signal * standardised(energy[late]))
        if abs(with_energy) > CLEAR_CORRELATION:
            return -lp if with_energy > 0 else lp
    squared_radii = np.sum([standardised(scalar) ** 2 for scalar in standard[late]], axis=0)
    with_radius, skewness = np.mean(signal * standardised(squared_radii)), np.mean(signal**3)
    if with_radius < -CLEAR_CORRELATION or (with_radius < CLEAR_CORRELATION and skewness < 0):
        return lp
    return -lp if with_radius > CLEAR_CORRELATION and skewness > 0 else None
