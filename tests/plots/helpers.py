"""Runs to draw, and ways to read a figure."""

import itertools

import numpy as np
import xarray as xr
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.text import Text

import mcdiag
from benchmarks.timing import ar1


def chains(scalars=1, count=4, draws=400, phi=0.4, seed=0):
    return ar1(count, draws, scalars, phi, seed)


def with_stats(source, **stats):
    tree = mcdiag.load(source)
    tree["sample_stats"] = xr.Dataset({k: (("chain", "draw"), v) for k, v in stats.items()})
    return tree


def words(figure):
    return " ".join(text.get_text() for text in figure.findobj(Text)).replace("\n", " ")


def titles(figure):
    return [title for axes in figure.axes if (title := axes.get_title("left"))]


def layout_faults(figure):
    """Draw the figure, and list the texts that overlap each other or leave the page."""
    drawn, original = {}, Text.draw

    def recording(text, renderer):
        original(text, renderer)
        if text.get_visible() and text.get_text():
            drawn[text] = Text.get_window_extent(text, renderer).padded(-1)

    Text.draw = recording
    try:
        FigureCanvasAgg(figure).draw()
    finally:
        Text.draw = original
    page = figure.bbox
    outside = [t for t, box in drawn.items() if not all(page.contains(*c) for c in box.corners())]
    pairs = itertools.combinations(drawn, 2)
    return outside + [(a, b) for a, b in pairs if drawn[a].overlaps(drawn[b])]


def awkward():
    """Scalars that plots tend to fail on."""
    z = chains(6).transpose(2, 0, 1)
    nearly_constant, infinite = np.zeros_like(z[0]), z[0].copy()
    nearly_constant[2, 77] = 1
    infinite[1, 200], infinite[2, 30:40], infinite[3, 9] = np.inf, -np.inf, np.nan
    return {
        "constant": np.full_like(z[0], 3.5),
        "_nearly": nearly_constant,
        r"$\frac{a_b$ count": np.round(np.exp(z[1])).clip(0, 9),
        "infinite": infinite,
        "cauchy": z[2] / z[3],
        "offset": 1e9 + 1e-4 * z[4],
        "a very long name that goes on and on and on[Exeter, 1234]": 1e300 * z[5].clip(0),
    }
