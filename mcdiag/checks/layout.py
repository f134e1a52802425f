"""`suspect-layout`: an array given as (draw, chain) where (chain, draw) was meant."""

import numpy as np

from mcdiag.checks.common import Outcomes, finding
from mcdiag.evidence import Evidence
from mcdiag.text import counted

CLEAR_CORRELATION = 6  # standard errors


def check(evidence: Evidence) -> Outcomes:
    chains, draws = evidence.trace.chains, evidence.trace.draws
    if chains <= max(draws, 16) or evidence.panel is None:
        return
    x = evidence.panel.standard[:4]
    across_chains = np.mean(x[:, 1:] * x[:, :-1])
    along_draws = np.mean(x[..., 1:] * x[..., :-1]) if draws > 1 else 0.0
    correlated = across_chains - abs(along_draws) > CLEAR_CORRELATION / np.sqrt(chains * draws)
    if not correlated and (evidence.long_enough or chains < 5 * draws):
        return
    sign = f", and neighbouring chains correlate at {across_chains:.2f}" if correlated else ""
    yield finding(
        "suspect-layout",
        "fail",
        f"There are {counted(chains, 'chain')} of {counted(draws, 'draw')}{sign}. That looks like "
        "an array with the draws first, as emcee and RStan store them.",
        "Pass `np.swapaxes(x, 0, 1)` if the array is (draw, chain, ...), or `x[None]` if it is one "
        "chain as (draw, parameter). If the layout is right, judge such short chains by "
        "`mcdiag.rhat_nested`.",
        correlation_across_chains=across_chains,
    )
