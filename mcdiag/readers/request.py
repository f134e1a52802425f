"""What the caller asked for, and what they must be told."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

import xarray as xr

from mcdiag.errors import InputError
from mcdiag.text import printable

# A run under ArviZ's group names: what every reader returns.
Groups = dict[str, xr.Dataset]


@dataclass
class Request:
    var_names: list[str] | None = None
    handed_over: bool = True  # whether the user gets the tree, and might save it over its file
    notices: list[str] = field(default_factory=list)
    sources: list[str] = field(default_factory=list)
    attrs: dict[Any, Any] = field(default_factory=dict)  # of a stored tree's root
    advance: Callable[[float], None] = lambda _: None  # takes the bytes just read

    def tell(self, notice: str) -> None:
        if (line := printable(notice)) not in self.notices:
            self.notices.append(line)


def refusal(place: object, cause: object) -> InputError:
    return InputError(printable(f"{place}: {cause}"))


def excerpt(text: str) -> str:
    return f"'{text}'" if len(text) <= 60 else f"'{text[:60]}...'"
