import numpy as np
import pytest

import mcdiag
from mcdiag import InputError, InputWarning
from tests.readers.writers import LABELS, assert_holds, draws, joined, load_text, save, scalars

X = draws()


def log(names, rows):
    return joined([names, *([n, *row] for n, row in enumerate(rows))], "\t")


def test_runs_are_matched_by_name(tmp_path):
    files = {
        "a.log": log(["Sample", *LABELS, ""], ([*row, ""] for row in X[0])),
        "b.log": log(["Sample", *LABELS[::-1]], X[1, :, ::-1]),
    }
    assert_holds(mcdiag.load(save(tmp_path, files)), X)


def test_text_columns_are_left_out_and_repeated_names_kept(tmp_path):
    names = ["state", "posterior", "Current Tree", "rate.1", "rate.1", "changes"]
    with pytest.warns(InputWarning, match="changes"):
        tree = load_text(tmp_path, log(names, ([-1.5, *row, "0 1 0"] for row in X[0])))
    assert_holds(tree, X[:1], ["Current Tree", "rate.1", "rate.1 (2)"])
    assert (tree["sample_stats"]["lp"] == -1.5).all()


def test_mrbayes_posterior_is_the_sum_of_its_parts(tmp_path):
    tree = load_text(tmp_path, "[ID: 0123]\n" + log(["Gen", "LnL", "LnPr", "r(A<->C)"], X[0]))
    assert_holds(tree, X[:1], ["LnL", "LnPr", "r(A<->C)"])
    assert list(tree["sample_stats"].data_vars) == ["lp"]
    np.testing.assert_array_equal(tree["sample_stats"]["lp"], X[:1, :, 0] + X[:1, :, 1])


def test_revbayes_replicates_are_split_and_counted_once(tmp_path):
    rows = [[c, -1.5, -1, *X[c, n]] for n in range(X.shape[1]) for c in (0, 1)]
    names = ["Posterior", "Prior", *LABELS]
    files = {"x.log": log(["Iteration", "Replicate_ID", *names], rows)}
    combined = scalars(mcdiag.load(save(tmp_path, files)))
    np.testing.assert_array_equal(combined["b[2]"], X[..., 2])
    for c in (0, 1):
        files[f"x_run_{c + 1}.log"] = log(["Iteration", *names], (r[1:] for r in rows[c::2]))
    with pytest.warns(InputWarning, match="repeats the draws"):
        np.testing.assert_equal(scalars(mcdiag.load(save(tmp_path, files))), combined)


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (log(["state", *LABELS], X[0]) + "0\t1.5\t1.5\t1.5\n", "line 14: the step goes back"),
        ("[ID: 1]\n" + log(["Gen", "Mul(V)$acc_run1", "a", "b"], X[0]), "acceptance rates"),
        (log(["state", "power", "likelihood", "a"], X[0]), "power posteriors"),
    ],
    ids=["appended", "mcmc file", "stepping stones"],
)
def test_refusals(tmp_path, text, cause):
    with pytest.raises(InputError, match=cause):
        load_text(tmp_path, text)


def test_beasts_running_ess_is_no_parameter(tmp_path):
    rows = [["N" if n < 2 else n + 0.5, *row] for n, row in enumerate(X[0])]
    assert_holds(load_text(tmp_path, log(["Sample", "ESS(posterior)", *LABELS], rows)), X[:1])
