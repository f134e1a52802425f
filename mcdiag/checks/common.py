"""What checks share: picking out the worst series, and turning them into a finding."""

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np

from mcdiag.evidence import Evidence
from mcdiag.findings import Finding, Severity, Skipped
from mcdiag.text import listed
from mcdiag.trace import Bools, Floats, Ints

Outcomes = Iterator[Finding | Skipped]

WORST_FEW = 10
UNUSABLE_ESS = 100
FEWEST_ESS_A_CHAIN = 3  # with less, a chain still remembers its start, however many there are


@dataclass(frozen=True)
class Affected:
    """Series with one fault, the worst first. As text it names them."""

    series: Ints
    labels: list[str]
    along_a_direction: bool = False

    def __bool__(self) -> bool:
        return bool(self.labels)

    def __str__(self) -> str:
        names = listed(self.labels, most=3)
        return f"a combination of {names}" if self.along_a_direction else names

    @property
    def worst(self) -> int:
        return int(self.series[0])

    @property
    def worst_name(self) -> str:
        return "that combination" if self.along_a_direction else self.labels[0]


def affected(evidence: Evidence, faulty: Bools, badness: Floats) -> Affected:
    """Scalars come before lp, and a direction counts only where no scalar shows the fault."""
    series = np.flatnonzero(faulty)
    series = series[np.lexsort((-badness[series], series >= evidence.trace.scalars))]
    directions = evidence.is_direction[series]
    only_directions = bool(len(series) and directions.all())
    series = series[:1] if only_directions else series[~directions]
    return Affected(series, evidence.labels(series), only_directions)


def finding(
    code: str,
    severity: Severity,
    message: str,
    advice: str,
    scalars: Iterable[str] | Affected = (),
    chains: Iterable[int] = (),
    **numbers: Any,
) -> Finding:
    labels = scalars.labels if isinstance(scalars, Affected) else list(scalars)
    if labels:
        numbers["scalars_affected"] = len(labels)
    if isinstance(scalars, Affected) and scalars.along_a_direction:
        numbers["along_a_direction"] = True
    plain = {
        k: v.tolist() if isinstance(v, np.ndarray | np.generic) else v for k, v in numbers.items()
    }
    worst, numbered = tuple(labels[:WORST_FEW]), tuple(int(chain) for chain in chains)
    return Finding(code, severity, message, advice, worst, numbered, plain, (), frozenset(labels))


def chains_text(chains: Iterable[int]) -> str:
    numbers = list(chains)
    return f"chain{'' if len(numbers) == 1 else 's'} {listed(numbers, most=8)}"


def ess_wanted(evidence: Evidence) -> float:
    settings, chains = evidence.settings, evidence.trace.chains
    return settings.ess_min or max(settings.ess_wanted, FEWEST_ESS_A_CHAIN * chains)


def draws_needed(draws: int, ess: float, wanted: float) -> int:
    """The draws a chain that reach the wanted ESS in 95% of runs, rounded up to two digits.

    The log of an ESS estimate has a variance of about 8 / ESS, in this run and in the next.
    """
    margin = math.exp(1.645 * math.sqrt(8 / max(ess, 10) + 8 / wanted))
    needed = draws * wanted / ess * margin
    step = 10 ** max(int(math.log10(needed)) - 1, 0)
    return int(math.ceil(needed / step) * step)
