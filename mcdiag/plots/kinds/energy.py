"""Whether a Hamiltonian sampler's fresh momenta move it across the energies (Betancourt 2016)."""

from typing import Any

import numpy as np

from mcdiag.errors import InputError
from mcdiag.numerics.block import Block
from mcdiag.numerics.outlines import density
from mcdiag.plots.cast import cast_of
from mcdiag.plots.figure import INK, MUTED, Figure, area_key, line_key, name, remark, styled, tiles
from mcdiag.plots.ruler import Ruler
from mcdiag.plots.view import view_of, why_blank
from mcdiag.statistics import Names

FILL = 0.45


@styled()
def energy(source: Any, *, var_names: Names = None, burn_in: float | None = None) -> Figure:
    """For each chain, the spread of the energy beside that of its changes, and their E-BFMI."""
    view = view_of(source, var_names, burn_in)
    energies = view.trace.stat("energy")
    if energies is None:
        raise InputError("the run has no `energy`, which only Hamiltonian samplers store")
    fractions = np.array([Block(chain[None, None]).bfmi()[0, 0] for chain in energies])
    cast = cast_of(view, energies[None], np.argsort(fractions).tolist())
    usable = np.isfinite(energies).all(axis=1, keepdims=True)
    levels = np.where(usable, energies, np.nan)
    levels -= levels.mean(axis=1, keepdims=True)
    changes = np.diff(levels)
    ruler = Ruler(np.c_[levels, changes])

    reading = "Changes much narrower than the energy (E-BFMI under 0.3) explore the tails slowly."
    keys = [
        area_key("energy, less its mean", MUTED, alpha=FILL),
        line_key("change from draw to draw", INK),
    ]
    label = ruler.label("energy").replace("\n", ", ")
    figure, panels = tiles("Energy", [reading, cast.note], keys, len(cast), label, "density")
    for axes, part in zip(panels, cast, strict=True):
        lowest = np.fmin.reduce(fractions[part.chains])
        if np.isnan(lowest):
            name(axes, part.label)
            remark(axes, why_blank(energies[part.chains]))
            continue
        name(axes, part.label, f"E-BFMI {'from ' * part.is_rest}{lowest:.2f}")
        outline = density(ruler(levels[part.chains]), *ruler.limits)
        axes.fill_between(*outline, color=part.color, alpha=FILL, linewidth=0)
        axes.plot(*density(ruler(changes[part.chains]), *ruler.limits), color=INK)
        ruler.mark(axes, "x")
        axes.set(yticks=[], ylim=(0, None))
    return figure
