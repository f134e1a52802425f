"""Which chains are drawn in colour, and in which."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection

from mcdiag.numerics.ecdf import rank_ecdfs
from mcdiag.plots.figure import GREY, line_key, mark_key
from mcdiag.plots.view import View
from mcdiag.text import counted
from mcdiag.trace import Floats, Ints

# After Okabe and Ito, and Tol: these stay apart under the common kinds of colour blindness.
PALETTE = ("#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#332288", "#999933")
LOOKS = (("solid", "o"), ("dashed", "^"), ("dotted", "s"))  # for chains that share a colour
CULPRITS = 3
LEVELS = np.linspace(0, 1, 21)


@dataclass(frozen=True)
class Part:
    """One chain in its colour, or all the rest in grey."""

    label: str
    chains: Ints  # among those in use
    color: str
    dash: str = "solid"
    marker: str = "o"

    @property
    def is_rest(self) -> bool:
        return self.color == GREY

    @property
    def tag(self) -> str:
        """Short enough for a tick."""
        return "rest" if self.is_rest else self.label.removeprefix("chain ").removesuffix(" half")


@dataclass(frozen=True)
class Cast:
    parts: list[Part]
    note: str = ""

    def __iter__(self) -> Iterator[Part]:
        return iter(self.parts)

    def __len__(self) -> int:
        return len(self.parts)

    def keys(self) -> list[Artist]:
        return [line_key(part.label, part.color, linestyle=part.dash) for part in self]

    def dot_keys(self) -> list[Artist]:
        return [mark_key(part.label, part.color, part.marker) for part in self]

    def lines(self, axes: Axes, x: Floats | Ints, y: Floats, width: float = 1.2) -> None:
        """Draw (chain, x) curves, the grey behind. Lower lines are wider, so none is hidden."""
        for place, part in enumerate(self):
            if part.is_rest:
                curves = [np.column_stack([x, curve]) for curve in y[part.chains]]
                axes.add_collection(LineCollection(curves, colors=GREY, linewidths=0.5, alpha=0.6))
            else:
                wide = width * (1.25 - 0.5 * place / len(self))
                axes.plot(x, y[part.chains[0]], color=part.color, ls=part.dash, lw=wide, zorder=3)


def cast_of(view: View, draws: Floats, suspects: Iterable[int] = ()) -> Cast:
    """All chains if they are few. Else the suspects, those that findings name, and the oddest."""
    ids = view.trace.chain_ids
    if len(ids) <= len(PALETTE):
        return Cast(_coloured(ids, range(len(ids))))
    named = [
        int(place)
        for finding in view.findings
        if len(finding.chains) <= len(ids) / 2
        for chain in finding.chains
        for place in np.flatnonzero(ids == chain)
    ]
    gaps = np.abs([rank_ecdfs(scalar, LEVELS) - LEVELS for scalar in draws])
    gaps = np.nan_to_num(gaps).max(axis=(0, 2)) + ~np.isfinite(draws).all(axis=(0, 2))
    oddest = np.argsort(-gaps, kind="stable").tolist()
    picked = sorted(list(dict.fromkeys([*suspects, *named, *oddest]))[:CULPRITS])
    others = np.setdiff1d(np.arange(len(ids)), picked)
    return Cast(
        [*_coloured(ids, picked), Part(counted(len(others), "other"), others, GREY)],
        f"Of {counted(len(ids), 'chain')}, the {CULPRITS} that stand out most are in colour.",
    )


def halves_of(view: View, draws: Floats) -> tuple[Cast, Floats]:
    """The cast and its draws, a lone chain as two halves so that there is something to compare."""
    half = draws.shape[2] // 2
    if draws.shape[1] > 1 or not half:
        return cast_of(view, draws), draws
    color = color_of(view.trace.chain_ids[0])
    parts = [
        Part("first half", np.array([0]), color, "dashed"),
        Part("second half", np.array([1]), color),
    ]
    halves = draws[..., -2 * half :].reshape(len(draws), 2, half)
    return Cast(parts, "There is one chain, so its halves are compared."), halves


def color_of(chain: int) -> str:
    return PALETTE[chain % len(PALETTE)]


def _coloured(ids: Ints, places: Iterable[int]) -> list[Part]:
    parts: list[Part] = []
    for place in places:
        color = color_of(ids[place])
        look = LOOKS[sum(part.color == color for part in parts) % len(LOOKS)]
        parts.append(Part(f"chain {ids[place]}", np.array([place]), color, *look))
    return parts
