import numpy as np
import pytest

import mcdiag
from mcdiag import InputError, InputWarning
from tests.readers.writers import assert_holds, coda, draws, joined, save, scalars

X = draws()


def test_the_index_and_the_chains_find_each_other(tmp_path):
    *chains, index = save(tmp_path, coda(X))
    save(tmp_path, {"CODAindex0.txt": "pD 1 2\n", "CODAchain0.txt": "1 0.5\n2 0.7\n"})
    for source in (index, chains, tmp_path):
        assert_holds(mcdiag.load(source), X)


def test_an_index_for_each_chain(tmp_path):
    first, second, index = coda(X).values()
    files = {"a1.ind": index, "a1.out": first, "a2.ind": index, "a2.out": second}
    assert_holds(mcdiag.load(save(tmp_path, files)), X)


def test_variables_are_aligned_on_their_iterations(tmp_path):
    rows = [[n, n + 0.5] for n in range(1, 9)] + [[n, -n] for n in range(4, 12, 2)]
    files = {"x.ind": "mu.theta 1 8\nlp 9 12\n", "x.out": joined(rows, " ")}
    with pytest.warns(InputWarning, match="3 iterations"):
        found = scalars(mcdiag.load(save(tmp_path, files)))
    np.testing.assert_array_equal(
        [found["mu.theta"], found["lp"]], [[[4.5, 6.5, 8.5]], [[-4, -6, -8]]]
    )


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        (lambda lines: lines[:3] + lines[4:], "line 12: .* do not fit the index"),
        (lambda lines: lines[:20], r"ends before the draws of 'b\[2\]'"),
    ],
)
def test_rows_that_do_not_fit_the_index(tmp_path, change, cause):
    files = coda(X)
    files["CODAchain2.txt"] = "".join(change(files["CODAchain2.txt"].splitlines(True)))
    with pytest.raises(InputError, match=cause):
        mcdiag.load(save(tmp_path, files))


def test_an_index_may_list_only_some_variables(tmp_path):
    files = coda(X) | {"CODAindex.txt": "b[1] 13 24\nmu 1 12\n"}
    with pytest.warns(InputWarning, match="last 12 rows"):
        assert_holds(mcdiag.load(save(tmp_path, files)), X[..., :2], ["mu", "b[1]"])


@pytest.mark.parametrize("name", ["CODAchain1.txt", "run.out"])
def test_a_chain_alone_asks_for_its_index(tmp_path, name):
    with pytest.raises(InputError, match="index"):
        mcdiag.load(save(tmp_path, {name: coda(X)["CODAchain1.txt"]}))


def test_a_space_between_indices(tmp_path):
    files = coda(X)
    files["CODAindex.txt"] = files["CODAindex.txt"].replace("b[", "b[1, ")
    assert_holds(mcdiag.load(save(tmp_path, files)), X, ["mu", "b[1,1]", "b[1,2]"])
