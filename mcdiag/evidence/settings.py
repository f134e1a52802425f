"""What the user asked of an audit."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from mcdiag.errors import InputError
from mcdiag.findings import TITLES

USUAL_ESS = 400
USUAL_EVALUATIONS = 50_000


@dataclass(frozen=True)
class Settings:
    rhat_max: float | None = None
    ess_min: float | None = None
    ignore: tuple[str, ...] = ()
    log_density: Callable[[Any], Any] | None = None
    density_vars: Sequence[str] | None = None
    vectorized: bool = False
    max_evaluations: int = USUAL_EVALUATIONS

    def __post_init__(self) -> None:
        if unknown := [code for code in self.ignore if code not in TITLES]:
            raise InputError(f"cannot ignore {unknown[0]!r}: the codes are {', '.join(TITLES)}")
        if self.rhat_max is not None and not self.rhat_max > 1:
            raise InputError(f"rhat_max must be above 1, not {self.rhat_max}")
        if self.ess_min is not None and not 0 < self.ess_min < 1e12:
            raise InputError(f"ess_min must be a positive number, not {self.ess_min}")
        if self.log_density is not None and not callable(self.log_density):
            raise InputError(
                f"log_density must be a function, not {type(self.log_density).__name__}"
            )
        if not self.max_evaluations >= 1:
            raise InputError(f"max_evaluations must be at least 1, not {self.max_evaluations}")

    @property
    def ess_wanted(self) -> float:
        return self.ess_min or USUAL_ESS
