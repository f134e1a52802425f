import tracemalloc

import numpy as np
import pytest
import xarray as xr

import mcdiag
from mcdiag import InputError
from mcdiag.readers.text import rows
from tests.readers import writers
from tests.readers.writers import assert_holds, draws, joined, lengths, save, scalars

X = draws()


@pytest.mark.parametrize("writer", [*writers.DELIMITED, writers.posteriordb])
def test_variables_and_elements_of_any_format(tmp_path, writer):
    paths = save(tmp_path, writer(X))
    assert_holds(mcdiag.load(paths, "b"), X[..., 1:], ["b[1]", "b[2]"])
    tree = mcdiag.load(paths, ["b[2]", "mu"], burn_in=0.25)
    assert list(scalars(tree)) == ["b[2]", "mu"]
    assert_holds(tree, X[:, 3:, ::2], ["mu", "b[2]"])
    with pytest.raises(InputError, match=r"no variable is named 'Mu'; did you mean mu\?"):
        mcdiag.load(paths, "Mu")
    with pytest.raises(InputError, match=r"'b' has no element 'b\[0\]'"):
        mcdiag.load(paths, "b[0]")


def test_a_name_may_be_spelled_as_in_the_file(tmp_path):
    assert_holds(mcdiag.load(save(tmp_path, writers.stan(X)), "b.2"), X[..., 2:], ["b[2]"])


def test_elements_of_labelled_axes():
    theta = xr.DataArray(X, {"school": ["A", "B, C", "D/E"]}, ("chain", "draw", "school"), "theta")
    names = ["theta[D/E]", "theta[B, C]"]
    assert_holds(tree := mcdiag.load(theta, names), X[..., :0:-1], names)
    assert_holds(mcdiag.load(tree, names), X[..., :0:-1], names)
    assert len(scalars(mcdiag.load(theta, ["theta", "theta[A]", "theta"]))) == 3


def test_a_stem_covers_numbered_scalars():
    source = dict.fromkeys(["freq.1", "freq.2", "h[1]", "h[5]", "frequency"], X[..., 0])
    assert list(scalars(mcdiag.load(source, ["freq", "h"]))) == list(source)[:4]


def test_burn_in_counts_on_the_shortest_chain():
    source = {"a": [np.arange(10.0), np.arange(4.0)]}
    assert lengths(mcdiag.load(source, burn_in=0.5)) == [8, 2]
    with pytest.raises(InputError, match="leaves none"):
        mcdiag.load(source, burn_in=4)


@pytest.mark.parametrize("shape", ["wide", "long"])
def test_memory_follows_what_is_kept(tmp_path, monkeypatch, shape):
    monkeypatch.setattr(rows, "PIECE_CHARACTERS", 2**14)
    monkeypatch.setattr(rows, "THREADS", 2)
    length, names = 8000, [f"v{number}" for number in range(40)]
    if shape == "wide":
        text = joined([names]) + joined([[0.5] * len(names)]) * length
    else:
        text = "name,value\n" + joined([name, 0.5] for name in names) * length
    path = save(tmp_path, {"draws.csv": text})

    def peak(var_names):
        tracemalloc.start()
        mcdiag.load(path, var_names)
        used = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return used / (8 * length * len(names))

    # The lesser of two, since imports and the interpreter's own tables grow only once.
    assert min(peak("v1"), peak("v1")) < 0.5
    assert min(peak(None), peak(None)) < 3
