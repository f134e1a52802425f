"""The stored lp and `log_density` differ by more than a constant."""

from collections.abc import Iterator

from mcdiag.density.function import Unavailable
from mcdiag.density.mismatch import Mismatch, mismatch
from mcdiag.evidence import Evidence
from mcdiag.findings import Finding, Skipped
from mcdiag.text import listed

CODE = "lp-mismatch"


def check(evidence: Evidence) -> Iterator[Finding | Skipped]:
    try:
        found = mismatch(evidence)
    except Unavailable as obstacle:
        yield Skipped(CODE, str(obstacle))
        return
    if found is None:
        return
    cause, advice = _explanation(found)
    yield Finding(
        CODE,
        "note",
        f"The stored lp minus log_density varies by {found.size:.3g} over the draws, where the "
        f"same density would leave a constant. {cause}",
        advice,
        scalars=tuple(found.jacobians[:5]),
        evidence={"range": found.size, "slope": found.slope, "jacobians": found.jacobians},
    )


def _explanation(found: Mismatch) -> tuple[str, str]:
    reliance = "The missed-mode and wrong-target checks are only as right as log_density."
    if found.jacobians:
        return (
            f"The difference is the log Jacobian of a transform of {listed(found.jacobians)}.",
            "Nothing needs doing if the sampler works on an unconstrained scale, as Stan, PyMC "
            "and NumPyro do: log_density is the density of the draws as they are stored.",
        )
    if found.slope is not None:
        return (
            f"The stored lp is {found.slope:.3g} times log_density.",
            "Check that log_density is the log of the density, not its negative, a deviance or "
            f"a tempered version. {reliance}",
        )
    return (
        "Either log_density is not the function that was sampled, or the sampler stores its lp "
        "on an unconstrained scale.",
        "Check the function's data, its priors and the order of its arguments, which density_vars "
        f"sets. {reliance}",
    )
