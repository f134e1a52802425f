import warnings
from collections import namedtuple

import dask.array
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import mcdiag
from mcdiag import InputError, InputWarning
from mcdiag.trace import NOTICES
from tests.readers.writers import assert_holds, draws, lengths, scalars

X = draws()
NUMBERED = ["x[0]", "x[1]", "x[2]"]
LABELLED = xr.DataArray(X, dims=("chain", "draw", "k"), name="x")


@pytest.mark.parametrize(
    "source",
    [
        X,
        {"x": X},
        {"posterior": {"x": X}},
        LABELLED,
        LABELLED.transpose(),
        LABELLED.to_dataset(),
        LABELLED.rename(chain="Chain", draw="iteration"),
        xr.DataArray(X),
        xr.DataTree.from_dict({"posterior": LABELLED.to_dataset()}),
        xr.DataTree(LABELLED.to_dataset()),
    ],
)
def test_draws_in_memory_are_not_copied(source):
    assert_holds(tree := mcdiag.load(source), X, NUMBERED)
    assert np.shares_memory(tree["posterior"]["x"].values, X)
    assert mcdiag.load(tree) is tree


@pytest.mark.parametrize(
    "source",
    [
        X.tolist(),
        namedtuple("Position", "x")(X),
        list(X),
        X.astype(object),
        [{"x": chain} for chain in X],
        [LABELLED[:1].to_dataset(), LABELLED[1:].to_dataset()],
        LABELLED.stack(sample=("chain", "draw")),
    ],
)
def test_other_containers(source):
    assert_holds(mcdiag.load(source), X, NUMBERED)


def test_what_arviz_builds():
    import arviz

    groups = {"posterior": {"x": X}, "sample_stats": {"diverging": X[..., 0] > 0}}
    data = arviz.from_dict(**groups) if arviz.__version__ < "1" else arviz.from_dict(groups)
    assert_holds(tree := mcdiag.load(data, burn_in=2), X[:, 2:], NUMBERED)
    np.testing.assert_array_equal(tree["sample_stats"]["diverging"], X[:, 2:, 0] > 0)
    assert_holds(mcdiag.load(arviz.extract(data, keep_dataset=True)), X, NUMBERED)


def test_dask_stays_dask():
    lazy = dask.array.from_array(X)
    for source in (lazy, {"x": lazy}, LABELLED.chunk()):
        assert mcdiag.load(source, "x", burn_in=1)["posterior"]["x"].chunks is not None


def test_one_chain_and_unequal_chains():
    assert lengths(mcdiag.load([0.5, 1.5, 2.5])) == [3]
    tree = mcdiag.load({"a": [[1, 2, 3], [4, 5]]})
    assert lengths(tree) == [3, 2]
    np.testing.assert_array_equal(scalars(tree)["a"], [[1, 2, 3], [4, 5, np.nan]])


@pytest.mark.filterwarnings("ignore:Duplicate dimension")
def test_a_matrix_with_one_dimension_twice():
    square = X[..., :2, None] * [1, 2]
    data = xr.Dataset({"R": (("chain", "draw", "k", "k"), square)}, {"k": ["a", "b"]})
    assert_holds(
        mcdiag.load(data), square.reshape(2, 12, 4), ["R[a,a]", "R[a,b]", "R[b,a]", "R[b,b]"]
    )


def test_masked_values_are_missing():
    masked = np.ma.masked_array([1, 2], [False, True])
    np.testing.assert_array_equal(scalars(mcdiag.load(masked))["x"], [[1, np.nan]])


def test_complex_values_split_and_awkward_names_survive():
    a, b = X[..., 0], X[..., 1]
    names = {"dN/dS": a, "dN_dS": b, "chain": a, "": b, 3: a, "v_dim_0": b}
    found = scalars(mcdiag.load({"z": a + 1j * b, "v": X[..., :1], **names}))
    expected = {"z[real]": a, "z[imag]": b, "v[0]": a} | {str(n): v for n, v in names.items()}
    np.testing.assert_equal(found, expected)


def test_what_is_left_out_is_told_once_and_the_source_is_untouched():
    data = LABELLED.to_dataset().assign(note=(("chain", "draw"), np.full((2, 12), "a")), n=3)
    source = xr.DataTree.from_dict({"posterior": data})
    with pytest.warns(InputWarning, match="note and n") as told:
        tree = mcdiag.load(source)
    assert [str(warning.message) for warning in told] == [tree.attrs[NOTICES]]
    with warnings.catch_warnings(action="error"):
        assert mcdiag.load(tree, "x").attrs[NOTICES] == tree.attrs[NOTICES]
    assert "note" in source["posterior"]
    assert not source.attrs


def test_old_names_of_statistics():
    old = dict.fromkeys(["depth", "tree_size", "mean_tree_accept"], X[..., 0])
    stats = mcdiag.load({"posterior": {"x": X}, "sample_stats": old})["sample_stats"]
    assert list(stats.data_vars) == ["tree_depth", "n_steps", "acceptance_rate"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "cannot read a NoneType"),
        (3.5, "cannot read a float"),
        ([], "empty"),
        ({}, "no numeric draws"),
        (np.empty((4, 0)), "no numeric draws"),
        (np.array([["a"]]), "no numeric draws"),
        ({"a": X, "b": X[:, :5]}, "a has 2 chains of 12 draws and b has 2 chains of 5"),
        ([X[0], X[1, :, :2]], "differ in shape"),
        ([[1.5], []], "chain 1 has no draws"),
        ([[1.5], 2.5], "differ in shape"),
        (LABELLED.rename(draw="t").to_dataset(), "needs dimensions named chain and draw"),
        (LABELLED.stack(sample=("chain", "draw"))[:, 1:], "subset of the draws"),
        (xr.DataTree.from_dict({"prior": LABELLED.to_dataset()}), "no posterior group"),
    ],
)
def test_refusals(source, cause):
    with pytest.raises(InputError, match=cause):
        mcdiag.load(source)


def test_row_numbers_that_start_again_mark_chains(tmp_path):
    draws = np.random.default_rng(0).random((3, 20, 2))
    pd.concat(pd.DataFrame(chain, columns=["a", "b"]) for chain in draws).to_csv(tmp_path / "t.csv")
    with pytest.warns(mcdiag.InputWarning, match="read as 3 chains"):
        posterior = mcdiag.load(tmp_path / "t.csv")["posterior"]
    np.testing.assert_array_equal(posterior["b"], draws[..., 1])
