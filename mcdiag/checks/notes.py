"""`constant`, `single-chain`, `ensemble` and `unequal-chains`: what limits the other checks."""

import numpy as np

from mcdiag.checks.common import Outcomes, affected, chains_text, finding
from mcdiag.checks.rounded import arithmetic_noise
from mcdiag.evidence import Evidence
from mcdiag.text import counted
from mcdiag.trace import Trace, lengths_of

FAR_SHORTER = 0.5  # than the median chain


def check(evidence: Evidence) -> Outcomes:
    trace = evidence.trace
    constant = evidence.series["constant"] | arithmetic_noise(evidence)
    constant[trace.scalars :] = False
    if scalars := affected(evidence, constant, np.zeros(len(constant))):
        yield finding(
            "constant",
            "note" if evidence.moving[: trace.scalars].any() else "warn",
            f"There is no variation in {scalars}, so no diagnostic is defined there.",
            "That is expected of a structural constant. A parameter that should vary is not being "
            "updated, or was written with too few digits.",
            scalars,
        )
    if trace.is_ensemble:
        yield finding(
            "ensemble",
            "note",
            f"The {trace.chains} chains are interacting walkers, so R-hat across them is "
            "optimistic. They were judged by their autocorrelation time, and searched for "
            "stranded walkers.",
            "For a comparison of independent runs, start a second ensemble elsewhere.",
        )
    elif trace.chains == 1:
        yield finding(
            "single-chain",
            "note",
            "With one chain, only its halves can be compared, and a mode that it missed leaves "
            "no sign.",
            "Run four or more chains from dispersed starts.",
        )
    yield from _unequal(trace)


def without_stubs(trace: Trace) -> Trace:
    """Set aside chains so short that they would cut the rest down."""
    median = np.sort(trace.lengths)[trace.chains // 2]
    return trace.keeping(trace.lengths >= FAR_SHORTER * median)


def _unequal(trace: Trace) -> Outcomes:
    lengths = lengths_of(trace.tree["posterior"].to_dataset())
    if min(lengths) == max(lengths):
        return
    aside = np.setdiff1d(np.arange(len(lengths)), trace.chain_ids)
    seen = f"The chains have {min(lengths):,} to {max(lengths):,} draws."
    used = f"The last {counted(trace.draws, 'draw')} of each"
    if len(aside):
        yield finding(
            "unequal-chains",
            "warn",
            f"{seen} Having under half the usual length, {chains_text(aside)} had to be set aside. "
            f"{used} other chain were audited.",
            "Find out why it stopped early: a chain that crashed or crawled may have met a region "
            "that the others missed.",
            chains=aside,
            lengths=lengths,
        )
    else:
        advice = "Use the same draws for your estimates, as the earlier ones were not checked."
        message = f"{seen} {used} were audited."
        yield finding("unequal-chains", "note", message, advice, lengths=lengths)
