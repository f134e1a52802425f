"""The draws do not follow `log_density`: an exact Metropolis step would move them."""

from collections.abc import Iterator

import numpy as np

from mcdiag.density.function import Unavailable
from mcdiag.density.sample import Sample
from mcdiag.density.stationarity import LONE, Departure, departures
from mcdiag.density.target import Target, sample_of, target_of
from mcdiag.evidence import Evidence
from mcdiag.findings import Finding, Skipped
from mcdiag.text import counted, listed

CODE = "wrong-target"
FALSE_ALARMS = 0.0005  # half the budget, since the t distribution is only approximate
SMALLEST = {"centre": 0.05, "spread": 0.02}  # standard deviations; log ratio
EFFECTIVE_PER_BATCH = 8
ADVICE = (
    "First check that log_density is the density of the draws as stored, with its arguments in "
    "the right order. If it is, look in the sampler for a transform without its Jacobian, an "
    "asymmetric proposal without its Hastings term, or a step with no accept/reject test. More "
    "draws will not help: correct the sampler and run it again."
)


def check(evidence: Evidence) -> Iterator[Finding | Skipped]:
    try:
        sample = sample_of(evidence)
        if sample.impossible:
            yield _outside_the_support(sample)
            return
        target = target_of(evidence)
        tested = departures(target, _batches(evidence, target))
    except Unavailable as obstacle:
        yield Skipped(CODE, str(obstacle))
        return
    found = [d for d in tested if d.p < FALSE_ALARMS and abs(d.size) > SMALLEST[d.aspect]]
    if not found:
        return
    names = [None if d.scalar is None else target.labels[d.scalar] for d in found]
    described = dict.fromkeys(_described(d, name) for d, name in zip(found, names, strict=True))
    yield Finding(
        CODE,
        "fail",
        f"Beside log_density, {listed(list(described)[:3])} ({abs(found[0].t):.1f} standard "
        "errors from agreement). The sampler is drawing from another distribution.",
        ADVICE,
        scalars=tuple(dict.fromkeys(name for name in names if name)),
        evidence={
            "departures": [
                {"scalar": name, "aspect": d.aspect, "size": d.size, "t": d.t, "p": d.p}
                for d, name in zip(found, names, strict=True)
            ]
        },
    )


def _batches(evidence: Evidence, target: Target) -> int:
    """As many as are each long enough to be nearly independent."""
    trace = evidence.trace
    ess = evidence.scalars["ess_bulk"][target.sample.scalars[target.free]]
    effective = np.nan_to_num(ess, nan=trace.chains).min()
    if trace.is_ensemble:  # walkers interact, so a batch is a stretch of time for all of them
        return int(np.clip(effective / trace.chains / 3, 8, 100))
    return int(np.clip(effective / EFFECTIVE_PER_BATCH, 4, 100))


def _described(departure: Departure, name: str | None) -> str:
    subject = "the draws are" if name is None else f"{name} is"
    given = " given the other scalars" if departure.kind == LONE else ""
    if departure.aspect == "centre":
        side = "high" if departure.size > 0 else "low"
        return f"{subject} too {side}{given} by about {abs(departure.size):.2g} sd"
    side = "spread out" if departure.size > 0 else "concentrated"
    amount = f" by about {abs(departure.size):.0%}" if abs(departure.size) < 0.5 else ""
    return f"{subject} too {side}{given}{amount}"


def _outside_the_support(sample: Sample) -> Finding:
    tried = sample.impossible + len(sample.lp)
    return Finding(
        CODE,
        "fail",
        f"log_density is zero or undefined at {sample.impossible:,} of the "
        f"{counted(tried, 'draw')} tried, given {listed(sample.labels, most=20)} in that order. "
        "The sampler went outside the support, or the function is not the one that it sampled.",
        ADVICE,
        evidence={"impossible": sample.impossible, "tried": tried},
    )
