"""`non-finite`: NaN or infinite draws."""

import numpy as np

from mcdiag.checks.common import Outcomes, affected, finding
from mcdiag.evidence import Evidence
from mcdiag.text import counted


def check(evidence: Evidence) -> Outcomes:
    broken = ~evidence.series["finite"]
    if not (scalars := affected(evidence, broken, np.zeros(len(broken)))):
        return
    trace, draws = evidence.trace, evidence.fetch([scalars.worst])[0]
    chains, positions = np.nonzero(~np.isfinite(draws))
    chain, draw = trace.chain_ids[chains[0]], trace.starts[chains[0]] + positions[0]
    yield finding(
        "non-finite",
        "fail",
        f"There are NaN or infinite draws in {scalars}: {scalars.worst_name} has "
        f"{counted(len(chains), 'such draw')}, the first at draw {draw} of chain {chain} "
        f"({draws[chains[0], positions[0]]}). No statistic is defined for such a scalar, so "
        "the other checks pass it over.",
        "Find the overflow, the invalid operation or the unset output in the model, and sample "
        "again. If the value is meant to be undefined, leave it out with `var_names`.",
        scalars,
        trace.chain_ids[np.unique(chains)],
        draws=len(chains),
        first_draw=draw,
    )
