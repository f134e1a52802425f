"""What a check can say about a run."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, NoReturn

Severity = Literal["note", "warn", "fail"]
Verdict = Literal["pass", "warn", "fail"]

# Every code with its headline, causes before their symptoms.
TITLES = {
    "suspect-layout": "The array looks transposed",
    "non-finite": "Some draws are NaN or infinite",
    "duplicate-chains": "Chains copy each other",
    "stuck": "The sampler got stuck",
    "burn-in": "The start is not yet forgotten",
    "label-switching": "The labels switch between equivalent modes",
    "trapped": "Chains are trapped in different modes",
    "rare-switching": "Chains cross between modes too seldom",
    "drift": "The chains drift and never settle",
    "divergences": "The sampler diverged",
    "tree-depth": "Trajectories were cut short at the depth limit",
    "low-bfmi": "The sampler explores the energy poorly",
    "periodic": "The chain cycles",
    "slow-mixing": "The chains mix slowly",
    "too-short": "The run is too short",
    "not-mixed": "The chains disagree",
    "heavy-tails": "The tails are too heavy for a mean",
    "mode-weights": "Time spent in the modes disagrees with their mass",
    "missed-mode": "No chain visited one of the modes",
    "wrong-target": "The draws do not follow the log density",
    "rounded": "The file kept too few digits",
    "unequal-chains": "The chains differ in length",
    "lp-mismatch": "The stored lp disagrees with the log density",
    "multimodal": "The posterior has several modes",
    "ensemble": "The chains are the walkers of an ensemble",
    "single-chain": "There is only one chain",
    "constant": "Some scalars are constant",
}


class FrozenDict(dict[str, Any]):
    """Unlike a mapping proxy, this can be pickled, copied and written as JSON."""

    def _refuse(self, *_: Any, **__: Any) -> NoReturn:
        raise TypeError("a finding's evidence cannot be changed")

    __setitem__ = __delitem__ = __ior__ = clear = pop = popitem = setdefault = update = _refuse

    def __reduce__(self) -> tuple[Any, ...]:
        return FrozenDict, (dict(self),)


@dataclass(frozen=True)
class Finding:
    """One thing that is wrong with a run, or worth knowing about it.

    `message` gives the measured value and then the cause, `advice` the remedy and its cost.
    `scalars` lists the worst few by label; `chains` counts from 0 in the source's order.
    `symptoms` holds the codes of the findings that this one explains. `involved` has every
    affected scalar, and is empty where the finding concerns the whole run.
    """

    code: str
    severity: Severity
    message: str
    advice: str
    scalars: tuple[str, ...] = ()
    chains: tuple[int, ...] = ()
    evidence: Mapping[str, Any] = field(default_factory=dict, hash=False)
    symptoms: tuple[str, ...] = ()
    involved: frozenset[str] = field(default=frozenset(), repr=False)

    def __post_init__(self) -> None:
        object.__setattr__(self, "evidence", FrozenDict(self.evidence))

    @property
    def title(self) -> str:
        found_none = self.code == "missed-mode" and not self.evidence.get("modes")
        return "The search found no other mode" if found_none else TITLES[self.code]


@dataclass(frozen=True)
class Skipped:
    """A check that could not run, and what it needs."""

    code: str
    needs: str


def verdict_of(findings: Iterable[Finding]) -> Verdict:
    severities = {finding.severity for finding in findings}
    return "fail" if "fail" in severities else "warn" if "warn" in severities else "pass"
