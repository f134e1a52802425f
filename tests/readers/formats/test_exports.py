"""Tables as particular libraries export them."""

import numpy as np
import pandas as pd
import pytest
import xarray as xr

import mcdiag
from mcdiag import InputError, InputWarning
from tests.readers.writers import LABELS, assert_holds, draws, joined, load_text

X = draws()
DRAWS = list(np.ndindex(X.shape[:2]))


@pytest.mark.parametrize("length", [12, 150])
@pytest.mark.parametrize("elements_first", [False, True])
def test_spread_draws(tmp_path, length, elements_first):
    x = draws(length=length)
    rows = [
        [c + 1, n + 1, c * length + n + 1, level, x[c, n, at], x[c, n, 0]]
        for c, n in np.ndindex(2, length)
        for at, level in enumerate(["none", "high"], 1)
    ]
    rows.sort(key=lambda row: elements_first and row[3])
    text = joined([[".chain", ".iteration", ".draw", "dose", "b", "mu"], *rows])
    with pytest.warns(InputWarning, match="indices of elements: dose"):
        assert_holds(load_text(tmp_path, text), x, ["mu", "b[none]", "b[high]"])
    with pytest.raises(InputError, match="repeats an iteration"):
        load_text(tmp_path, text.replace("none", "high"))


def test_xarrays_data_frame_gives_each_variable_its_own_indices(tmp_path):
    rng = np.random.default_rng(0)
    sizes = {"chain": 2, "draw": 5, "i": 2, "j": 3}
    own = {"mu": (), "a": ("i",), "b": ("j",), "z": ("i", "j")}
    dims = {name: ("chain", "draw", *axes) for name, axes in own.items()}
    data = xr.Dataset({n: (d, rng.normal(size=[sizes[k] for k in d])) for n, d in dims.items()})
    frame = data.to_dataframe(list(sizes))
    frame.to_csv(tmp_path / "x.csv")
    for source in (frame, tmp_path / "x.csv"):
        with pytest.warns(InputWarning, match="indices of elements: i and j"):
            posterior = mcdiag.load(source)["posterior"]
        for name in own:
            np.testing.assert_array_equal(posterior[name], data[name])


def test_arvizs_data_frame_keeps_its_divergences(tmp_path):
    names = [("posterior", "mu"), ("posterior", "b[1]", "A"), ("posterior", "b[2]", "B")]
    names += [("sample_stats", "diverging"), ("log_likelihood", "y[0]", 0)]
    rows = [[c, n, *X[c, n], n == 3, -1.5] for c, n in DRAWS]
    frame = pd.DataFrame(rows, columns=["chain", "draw", *names])
    for tree in (mcdiag.load(frame), load_text(tmp_path, frame.to_csv())):
        assert_holds(tree, X)
        assert tree["sample_stats"]["diverging"].sum() == 2


@pytest.mark.parametrize("prefix", ["", "X"])
def test_a_flattened_draws_array(tmp_path, prefix):
    names = [f"{prefix}{chain}.{label}" for label in LABELS for chain in (1, 2)]
    assert_holds(load_text(tmp_path, joined([names, *X.transpose(1, 2, 0).reshape(-1, 6)])), X)


@pytest.mark.parametrize("names", [["Chain.ID", "Iter."], ["Chain #", "Iteration #"]])
def test_punctuated_headings(tmp_path, names):
    rows = [[c, n, *X[c, n]] for c, n in DRAWS]
    assert_holds(load_text(tmp_path, joined([[*names, *LABELS], *rows])), X)


@pytest.mark.parametrize("names", [["", "Unnamed: 0"], ["Unnamed: 0.1", "Unnamed: 0"], ["", "X"]])
def test_row_numbers_of_a_table_saved_twice(tmp_path, names):
    rows = [[n, n, *row] for n, row in enumerate(X[0], 1)]
    assert_holds(load_text(tmp_path, joined([[*names, *LABELS], *rows])), X[:1])


def test_generations_counted_from_one_and_then_in_steps(tmp_path):
    rows = [[max(1, 10 * n), *row] for n, row in enumerate(X[0])]
    assert_holds(load_text(tmp_path, joined([["Gen", *LABELS], *rows], "\t")), X[:1])


def test_runs_stacked_under_one_chain_number_are_not_elements(tmp_path):
    rows = [[0, n, c, *X[c, n]] for c, n in DRAWS]
    with pytest.raises(InputError, match="repeats an iteration"):
        load_text(tmp_path, joined([["chain", "draw", "seed", *LABELS], *rows]))


def test_write_table_of_thinned_rows(tmp_path):
    rows = [[f'"{1001 + 10 * n}"', *row] for n, row in enumerate(X[0])]
    assert_holds(load_text(tmp_path, joined([[f'"{n}"' for n in LABELS], *rows], " ")), X[:1])


def test_savetxt_with_commas_only_in_its_header(tmp_path):
    np.savetxt(tmp_path / "x.txt", X[0], header=", ".join(LABELS))
    assert_holds(mcdiag.load(tmp_path / "x.txt"), X[:1])


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([[c, *X[c, n]] for n, c in np.ndindex(12, 2)], "could be weights, chains"),
        ([[c, n, 0.5 + n] for c, n in np.ndindex(2, 200)], "could be weights, chains"),
        ([["#a", "b", "post"], ["#walkers=2"], *X[0]], "take turns among the walkers"),
    ],
)
def test_unnamed_chains_are_not_read_as_one(tmp_path, rows, cause):
    with pytest.raises(InputError, match=cause):
        load_text(tmp_path, joined(rows, "\t"))
