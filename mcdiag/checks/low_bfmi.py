"""`low-bfmi`: fresh momentum changes the energy too little (Betancourt 2016)."""

import numpy as np

from mcdiag.checks.common import Outcomes, chains_text, finding
from mcdiag.evidence import Evidence
from mcdiag.findings import Skipped
from mcdiag.numerics.block import Block

LOWEST_BFMI = 0.3
SMALLEST_SHARE_OF_CHAINS = 0.1  # among hundreds, a few fall short by chance


def check(evidence: Evidence) -> Outcomes:
    energy = evidence.trace.stat("energy")
    bfmi = np.array([np.nan]) if energy is None else Block(energy[None]).bfmi()[0]
    if np.isnan(bfmi).all():
        needs = (
            "a Hamiltonian sampler's statistics" if energy is None else "finite, varying energies"
        )
        yield Skipped("low-bfmi", needs)
        return
    low = bfmi < LOWEST_BFMI
    if low.mean() < SMALLEST_SHARE_OF_CHAINS:
        return
    chains = evidence.trace.chain_ids[low]
    yield finding(
        "low-bfmi",
        "warn",
        f"E-BFMI is under {LOWEST_BFMI} in {chains_text(chains)}, down to {np.nanmin(bfmi):.2f}. "
        "The sampler moves slowly between energy levels, as it does in a funnel or a heavy tail, "
        "and may not have reached the tails.",
        "Reparameterise the funnel or the heavy-tailed scalars, or tighten their priors. A longer "
        "warm-up sometimes helps.",
        chains=chains,
        bfmi=bfmi,
    )
