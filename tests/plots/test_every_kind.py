import subprocess
import sys

import matplotlib
import numpy as np
import pytest
from matplotlib import pyplot
from matplotlib.colors import to_hex

import mcdiag
from mcdiag import plots
from mcdiag.plots.cast import PALETTE
from mcdiag.plots.figure import GREY
from tests.plots.helpers import awkward, chains, layout_faults, titles, with_stats, words

OF_SCALARS = ["autocorrelation", "ess", "evolution", "rank", "rank_ecdf", "running_mean", "trace"]


@pytest.fixture(scope="module")
def awkward_run():
    z = chains(2, seed=1)
    return with_stats(awkward(), energy=z[..., 0], diverging=z[..., 1] > 2.5)


@pytest.mark.parametrize("kind", plots.KINDS)
def test_awkward_draws_are_drawn_cleanly_and_nothing_global_changes(kind, awkward_run):
    with matplotlib.rc_context({"text.usetex": True, "font.size": 20}):
        before, open_figures = dict(matplotlib.rcParams), pyplot.get_fignums()
        figure = getattr(plots, kind)(awkward_run)
        assert layout_faults(figure) == []
        assert dict(matplotlib.rcParams) == before
    assert pyplot.get_fignums() == open_figures
    assert any(axes.get_xlabel() for axes in figure.axes)
    assert any(axes.get_ylabel() for axes in figure.axes)
    if kind in OF_SCALARS:
        assert r"$\frac{a_b$ count" in titles(figure)


@pytest.mark.parametrize("kind", sorted(set(plots.KINDS) - {"energy"}))
@pytest.mark.parametrize("shape", [(1, 200), (3, 1)])
def test_one_chain_and_one_draw(kind, shape):
    assert layout_faults(getattr(plots, kind)(chains(1, *shape)[..., 0])) == []


@pytest.mark.parametrize("kind", ["rank", "trace"])
def test_of_many_scalars_the_worst_are_shown(kind):
    draws = chains(148)
    draws[1, :, 99] += 2
    figure = getattr(plots, kind)(draws, most=2)
    assert titles(figure)[0] == "x[99]"
    assert "The worst 2 of 148 scalars" in words(figure)


def test_of_many_chains_the_culprit_is_coloured_and_the_rest_grey():
    draws = chains(1, 60, 100)
    draws[37] += 2
    figure = plots.rank_ecdf(draws)
    colors = {key.get_label(): key for key in figure.legends[0].legend_handles}
    assert to_hex(colors["chain 37"].get_color()) == PALETTE[37 % len(PALETTE)]
    assert to_hex(colors["57 others"].get_color()) == GREY


def test_a_chain_keeps_its_colour_and_number_when_another_is_set_aside():
    table = mcdiag.load(chains()[..., 0])["posterior"].to_dataset().to_dataframe().reset_index()
    figure = plots.autocorrelation(mcdiag.audit(table.query("chain != 1 or draw < 50")))
    keys = [(k.get_label(), to_hex(k.get_color())) for k in figure.legends[0].legend_handles]
    assert keys == [(f"chain {chain}", PALETTE[chain]) for chain in (0, 2, 3)]


def test_an_audit_is_not_surveyed_again_and_takes_the_usual_options(monkeypatch):
    audit = mcdiag.audit({"a": chains()[..., 0], "b": chains(12)})
    assert plots.trace(audit, var_names="a", burn_in=100).axes[0].lines[0].get_xdata()[0] == 100
    monkeypatch.setattr("mcdiag.blocks.map_blocks", None)
    assert titles(plots.trace(audit, var_names="a")) == ["a"]
    assert len(titles(plots.rank(audit))) == 6


def test_constants_leave_no_empty_panel():
    figure = plots.ess({"fixed": np.ones((4, 400)), "free": chains()[..., 0]})
    assert titles(figure) == ["free"]
    assert "Constant, and left out: fixed." in words(figure)


@pytest.mark.parametrize(
    ("kind", "options", "cause"),
    [
        ("energy", {}, "no `energy`"),
        ("rank", {"most": 0}, "most must be"),
        ("autocorrelation", {"max_lag": -1}, "max_lag must be"),
    ],
)
def test_what_cannot_be_drawn_is_refused(kind, options, cause):
    with pytest.raises(mcdiag.InputError, match=cause):
        getattr(plots, kind)(chains(), **options)


def test_a_figure_saves_and_shows(tmp_path, monkeypatch):
    figure = plots.ess(chains())
    for suffix, start in [("svg", b"<?xml"), ("pdf", b"%PDF")]:
        figure.savefig(path := tmp_path / f"out.{suffix}")
        assert path.read_bytes().startswith(start)
    assert figure._repr_png_().startswith(b"\x89PNG")
    shown = []
    monkeypatch.setattr(pyplot, "show", lambda: shown.append(pyplot.gcf()))
    figure.show()
    pyplot.close(figure)
    assert shown == [figure]


def test_listing_the_kinds_imports_no_matplotlib():
    code = "import sys, mcdiag.plots; mcdiag.plots.KINDS; sys.exit('matplotlib' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
