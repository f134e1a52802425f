"""One failure mode a file: evidence in, findings out."""

from collections.abc import Callable
from typing import NamedTuple

from mcdiag.checks import (
    burn_in,
    divergences,
    drift,
    duplicates,
    heavy_tails,
    label_switching,
    layout,
    low_bfmi,
    lp_mismatch,
    missed_mode,
    mode_weights,
    non_finite,
    not_mixed,
    notes,
    periodic,
    rare_switching,
    rounded,
    slow_mixing,
    stuck,
    trapped,
    tree_depth,
    wrong_target,
)
from mcdiag.checks.common import Outcomes
from mcdiag.evidence import Evidence


class Check(NamedTuple):
    run: Callable[[Evidence], Outcomes]
    codes: tuple[str, ...]
    any_length: bool = False  # whether it can run on chains too short for an ESS


OF_THE_DRAWS = (
    Check(layout.check, ("suspect-layout",), any_length=True),
    Check(non_finite.check, ("non-finite",), any_length=True),
    Check(duplicates.check, ("duplicate-chains",)),
    Check(stuck.check, ("stuck",), any_length=True),
    Check(burn_in.check, ("burn-in",)),
    Check(label_switching.check, ("label-switching",)),
    Check(drift.check, ("drift",)),
    Check(divergences.check, ("divergences",), any_length=True),
    Check(tree_depth.check, ("tree-depth",), any_length=True),
    Check(low_bfmi.check, ("low-bfmi",)),
    Check(periodic.check, ("periodic",)),
    Check(slow_mixing.check, ("slow-mixing", "too-short"), any_length=True),
    Check(not_mixed.check, ("not-mixed",)),
    Check(heavy_tails.check, ("heavy-tails",)),
    Check(rounded.check, ("rounded",)),
    Check(notes.check, (), any_length=True),
)

# They quote the modes' masses, so like those below they run once.
OF_THE_MODES = (
    Check(trapped.check, ("trapped",)),
    Check(rare_switching.check, ("rare-switching",)),
)

# These may call the user's log density, so they run once, after any burn-in is dropped.
OF_THE_DENSITY = (
    Check(mode_weights.check, ("mode-weights",)),
    Check(missed_mode.check, ("missed-mode",)),
    Check(wrong_target.check, ("wrong-target",)),
    Check(lp_mismatch.check, ("lp-mismatch",)),
)
