"""`not-mixed`: chains that differ by more than their autocorrelation explains."""

import numpy as np

from mcdiag.checks.common import UNUSABLE_ESS, Outcomes, affected, finding
from mcdiag.checks.jointly import joint_difference
from mcdiag.evidence import Evidence
from mcdiag.findings import Skipped
from mcdiag.numerics.block import Block
from mcdiag.numerics.disagreement import ASPECTS, compare_chains
from mcdiag.text import listed
from mcdiag.trace import Bools

UNUSABLE_RHAT = 1.05
CAUSE = "So at least one chain is not sampling the posterior, or is far slower than it looks."
ADVICE = (
    "Compare that chain's start, settings and adaptation with the others'. Then lengthen the "
    "warm-up or reparameterise, and sample again; dropping the chain would only hide the fault."
)


def check(evidence: Evidence) -> Outcomes:
    found = list(_in_scalars(evidence)) or list(_over_rhat_max(evidence))
    if not found and evidence.trace.is_ensemble:
        yield Skipped("not-mixed", "independent chains, which walkers are not")
    elif not found and (joint := joint_difference(evidence)):
        chain = evidence.trace.chain_ids[joint.chain]
        message = f"No scalar differs on its own, but in chain {chain} {joint.text}. {CAUSE}"
        yield finding("not-mixed", "warn", message, ADVICE, joint.labels, [chain], aspect="joint")
    yield from found


def disagreeing(evidence: Evidence) -> Bools:
    """Each aspect of each series takes up to six tests."""
    surprise = evidence.series["disagreement"].max(axis=1)
    beyond_chance: Bools = surprise > evidence.needed_surprise(6 * len(ASPECTS))
    return beyond_chance & evidence.moving & (not evidence.trace.is_ensemble)


def _in_scalars(evidence: Evidence) -> Outcomes:
    surprises, trace = evidence.series["disagreement"], evidence.trace
    scalars = affected(evidence, evidence.once(disagreeing), surprises.max(axis=1))
    if not scalars:
        return
    # A shift in centre also changes the later aspects, so name the first that stands out.
    aspect = int(np.argmax(surprises[scalars.worst] >= surprises[scalars.worst].max() / 2))
    comparison = compare_chains(Block(evidence.fetch([scalars.worst])))[aspect]
    rhat, ess = (evidence.series[name][scalars.worst] for name in ("rhat", "ess_bulk"))
    differences = comparison.differences[0]
    odd = int(np.abs(differences).argmax())
    size = differences[odd] * len(differences) / (len(differences) - 1)
    between_chains = trace.chains > 1 and comparison.t[0].max() > 3
    who, how = "The chains' early and late draws differ", f"they differ in {ASPECTS[aspect]}"
    if between_chains:
        others_too = np.median(comparison.t[0]) > 1.5 and trace.chains > 4
        who = f"Chain {trace.chain_ids[odd]}{', like many others,' if others_too else ''} differs"
        who += " from the rest"
        how = {
            "centre": f"its centre lies {abs(size):.2g} sd {'higher' if size > 0 else 'lower'}",
            "spread": f"its spread is {'wider' if size > 0 else 'narrower'}",
            "shape": "its distribution has another shape",
        }[ASPECTS[aspect]]
    yield finding(
        "not-mixed",
        "fail" if rhat > UNUSABLE_RHAT or ess < UNUSABLE_ESS else "warn",
        f"{who} in {scalars} by more than chance allows: "
        f"{f'in {scalars.worst_name} ' if len(scalars.series) > 1 else ''}{how}, and R-hat is "
        f"{rhat:.3f}. {CAUSE}",
        ADVICE,
        scalars,
        [trace.chain_ids[odd]] if between_chains else [],
        aspect=ASPECTS[aspect],
        difference=size,
        rhat=rhat,
        p_value=np.exp(-surprises[scalars.worst, aspect]),
    )


def _over_rhat_max(evidence: Evidence) -> Outcomes:
    if (limit := evidence.settings.rhat_max) is None:
        return
    rhat = evidence.series["rhat"]
    if scalars := affected(
        evidence, evidence.moving & ~evidence.is_direction & (rhat > limit), rhat
    ):
        yield finding(
            "not-mixed",
            "fail" if rhat[scalars.worst] > max(limit, UNUSABLE_RHAT) else "warn",
            f"R-hat is over your limit of {limit} for {listed(scalars.labels, most=3)}, up to "
            f"{rhat[scalars.worst]:.4f}. The chains differ no more than their autocorrelation and "
            "the number of scalars explain.",
            "Run longer: R-hat's excess over 1 halves as the draws double.",
            scalars,
            rhat=rhat[scalars.worst],
        )
