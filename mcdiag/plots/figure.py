"""The one style, and a sheet of panels under a heading."""

import io
import textwrap
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any

import matplotlib as mpl
import numpy as np
from matplotlib import figure, ticker
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backend_bases import RendererBase
from matplotlib.lines import Line2D
from matplotlib.patches import Patch
from numpy.typing import NDArray

from mcdiag.text import printable

INK, MUTED, GREY, FAINT, ALARM = "#1f2328", "#59636e", "#aab1b9", "#e4e7eb", "#b3132b"

# In inches. Fixed margins are several times quicker than a layout engine.
WIDTH, LEFT, RIGHT, BOTTOM, LINE = 8.0, 0.85, 0.27, 0.52, 0.165

# The typeface stays the user's, who may need one that has the letters of their names.
LOOK = ("axes", "figure", "grid", "legend", "lines", "patch", "text", "xtick", "ytick")
STYLE: dict[Any, Any] = {
    key: value for key, value in mpl.rcParamsDefault.items() if key.split(".")[0] in LOOK
} | {
    "font.size": 8.5,
    "text.color": INK,
    "text.parse_math": False,
    "axes.edgecolor": GREY,
    "axes.labelcolor": MUTED,
    "axes.linewidth": 0.7,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.titlesize": 9,
    "axes.titlelocation": "left",
    "axes.titley": 1.0,
    "axes.formatter.useoffset": False,
    "grid.color": FAINT,
    "grid.linewidth": 0.6,
    "legend.frameon": False,
    "lines.linewidth": 1.2,
    **{f"{axis}tick.color": GREY for axis in "xy"},
    **{f"{axis}tick.labelcolor": MUTED for axis in "xy"},
    **{f"{axis}tick.labelsize": 8 for axis in "xy"},
    **{f"{axis}tick.major.size": 2.5 for axis in "xy"},
}


@contextmanager
def styled() -> Iterator[None]:
    """Our style for as long as a figure is being built or drawn; also a decorator."""
    with mpl.rc_context(STYLE):
        yield


class Figure(figure.Figure):
    """A figure that pyplot does not hold on to, and that still shows in a notebook or a window."""

    def draw(self, renderer: RendererBase) -> None:
        with styled():  # ticks are only made now
            super().draw(renderer)

    def show(self, warn: bool = True) -> None:
        """Hand the figure to pyplot, and show it as `pyplot.show` does."""
        from matplotlib import pyplot

        if self.canvas.manager is None:
            adopt: Any = lambda *_, **__: self  # noqa: E731
            pyplot.figure(FigureClass=adopt)
        pyplot.show()

    def _repr_png_(self) -> bytes:
        self.savefig(stream := io.BytesIO(), format="png")
        return stream.getvalue()


def sheet(
    title: str,
    notes: Sequence[str],
    keys: Sequence[Artist] = (),
    *,
    rows: int = 1,
    widths: Sequence[float] = (1,),
    height: float = 1.5,
    gaps: tuple[float, float] = (0.75, 0.55),
    left: float = LEFT,
    bottom: float = BOTTOM,
) -> tuple[Figure, NDArray[Any]]:
    """A heading, a legend and (row, column) axes, each `height` inches high and `gaps` apart."""
    lines = textwrap.wrap(" ".join(filter(None, notes)), 122)
    key_columns = _fitting(keys)
    heading = 0.42 + LINE * len(lines)
    top = heading + 0.2 * -(-len(keys) // key_columns) + 0.36
    total = top + rows * height + (rows - 1) * gaps[1] + bottom
    made = Figure((WIDTH, total), dpi=130)
    made.suptitle(
        title, x=0.15 / WIDTH, y=1 - 0.13 / total, ha="left", fontsize=11.5, fontweight="bold"
    )
    made.text(
        0.15 / WIDTH, 1 - 0.39 / total, "\n".join(lines), va="top", color=MUTED, linespacing=1.35
    )
    if keys:
        by_rows = [key for column in range(key_columns) for key in keys[column::key_columns]]
        made.legend(
            handles=by_rows,
            loc="upper left",
            bbox_to_anchor=(0.15 / WIDTH, 1 - (heading + 0.05) / total),
            ncols=key_columns,
            borderaxespad=0,
            borderpad=0,
            columnspacing=1.4,
            handlelength=1.5,
            handletextpad=0.5,
        )
    mean_width = (WIDTH - left - RIGHT - gaps[0] * (len(widths) - 1)) / len(widths)
    grid = {
        "left": left / WIDTH,
        "right": 1 - RIGHT / WIDTH,
        "top": 1 - top / total,
        "bottom": bottom / total,
        "wspace": gaps[0] / mean_width,
        "hspace": gaps[1] / height,
    }
    axes = made.subplots(rows, len(widths), squeeze=False, width_ratios=widths, gridspec_kw=grid)
    return made, axes


def tiles(
    title: str, notes: Sequence[str], keys: Sequence[Artist], count: int, x: str, y: str
) -> tuple[Figure, list[Axes]]:
    """A sheet of `count` like panels, with the outer axes labelled."""
    columns = min(count, 2 if count == 4 else 3)
    made, grid = sheet(
        title,
        notes,
        keys,
        rows=-(-count // columns),
        widths=[1] * columns,
        height=2.2 if count < 3 else 1.55,
        gaps=(0.58, 0.6),
    )
    panels = list(grid.flat)
    for spare in panels[count:]:
        spare.remove()
    for axes in panels[count - columns : count]:
        axes.set_xlabel(x)
    for axes in grid[:, 0]:
        axes.set_ylabel(y)
    return made, panels[:count]


def name(axes: Axes, label: str, detail: str = "", most: int | None = None) -> None:
    """Title a panel with a scalar's label, cut to the panel's width, and a detail after it."""
    room = most or int(axes.get_position().width * WIDTH * 11 - 0.85 * len(detail))
    title = axes.set_title(shortened(label, max(room, 12)), fontweight="bold", pad=5)
    if detail:
        place: Any = {"xycoords": title, "xytext": (8, 0), "textcoords": "offset points"}
        axes.annotate(detail, (1, 0), va="bottom", color=MUTED, annotation_clip=False, **place)


def shortened(label: str, most: int) -> str:
    """Cut from the middle, since both a name and its indices matter."""
    text = printable(label)
    return text if len(text) <= most else f"{text[: most // 2]}…{text[-((most - 1) // 2) :]}"


def remark(axes: Axes, text: str) -> None:
    """Say why a panel has nothing to show."""
    axes.text(0.5, 0.5, text, transform=axes.transAxes, ha="center", va="center", color=MUTED)
    axes.set(xticks=[], yticks=[])


def counting(axis: Axis, ticks: int = 4) -> None:
    """Whole numbers, written short."""
    axis.set_major_locator(ticker.MaxNLocator(ticks, integer=True, steps=[1, 2, 2.5, 5, 10]))
    axis.set_major_formatter(lambda value, _: brief(value))


def logarithmic(axis: Axis, low: float, high: float) -> None:
    """Plain ticks for a log scale from `low` to `high`."""
    decades = np.log10(high / low)
    within = (1,) if decades > 2.5 else (1, 2, 5) if decades > 0.8 else (1, 1.5, 2, 3, 5, 7)
    axis.set_major_locator(ticker.LogLocator(subs=within, numticks=8))
    axis.set_minor_locator(ticker.NullLocator())
    axis.set_major_formatter(lambda value, _: brief(value))


def brief(count: float) -> str:
    if count >= 1e4:
        return f"{count / 1e6:g}M" if count >= 1e6 else f"{count / 1e3:g}k"
    return f"{count:,g}"


def line_key(label: str, color: str, **style: Any) -> Line2D:
    return Line2D([], [], label=label, color=color, **{"linewidth": 1.8, **style})


def mark_key(label: str, color: str, marker: Any, **style: Any) -> Line2D:
    return line_key(label, color, marker=marker, linestyle="", **{"markersize": 5, **style})


def area_key(label: str, color: str, **style: Any) -> Patch:
    return Patch(label=label, facecolor=color, **style)


def _fitting(keys: Sequence[Artist]) -> int:
    """The most legend columns that fit across the sheet."""
    inches = [0.42 + 0.063 * len(str(key.get_label())) for key in keys]
    for columns in range(len(keys), 1, -1):
        if sum(max(inches[column::columns]) for column in range(columns)) <= WIDTH - 0.2:
            return columns
    return 1
