import numpy as np
import pytest

import mcdiag
from mcdiag import InputError, InputWarning
from tests.readers.writers import load_text, save, scalars

ROWS = " 0.2000000E+01 0.55E+01 1.5 7.5\n 0.1000000E+01 0.65E+01 2.5 8.5\n"
NAMES = "omega\t\\Omega_b h^2\nH0*\tH_0\n"


@pytest.mark.parametrize(
    ("chain", "names"),
    [("run_1.txt", "run"), ("run.txt", "run"), ("2020-01-01_50__3.txt", "2020-01-01_50_")],
)
def test_weights_are_expanded_and_lp_negated(tmp_path, chain, names):
    save(tmp_path, {f"{names}.paramnames": NAMES})
    tree = load_text(tmp_path, ROWS, chain)
    np.testing.assert_equal(scalars(tree), {"omega": [[1.5, 1.5, 2.5]], "H0": [[7.5, 7.5, 8.5]]})
    assert tree["sample_stats"]["lp"].values.tolist() == [[-5.5, -5.5, -6.5]]


def test_cobaya_by_its_root_without_bookkeeping(tmp_path):
    save(tmp_path, {"run.1.txt": "# weight minuslogpost a chi2__x\n" + ROWS, "run.input.yaml": ""})
    tree = mcdiag.load(tmp_path / "run")
    assert list(scalars(tree)) == ["a"]
    assert "chi2__x" in tree["sample_stats"]


def test_without_names(tmp_path):
    with pytest.warns(InputWarning, match="paramnames"):
        assert list(scalars(load_text(tmp_path, ROWS, "a_1.txt"))) == ["param1", "param2"]
    with pytest.raises(InputError, match="could be weights"):
        load_text(tmp_path, "3 5.5 1.5\n1 6.5 2.5\n2 7.5 3.5\n", "b_1.txt")


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("0.25 5.5 1.5 2.5", "line 3: the weight 0.25 .* nested"),
        ("-1 5.5 1.5 2.5", "the weight -1"),
        ("nan 5.5 1.5 2.5", "the weight nan"),
        ("inf 5.5 1.5 2.5", "the weight inf"),
        ("1e9 5.5 1.5 2.5", "expanding the weights .* limit"),
        ("1e308 5.5 1.5 2.5", "expanding the weights .* limit"),
    ],
)
def test_weights_that_are_no_counts_or_too_large(tmp_path, row, cause):
    save(tmp_path, {"run.paramnames": NAMES})
    with pytest.raises(InputError, match=cause):
        load_text(tmp_path, f"{ROWS}{row}\n", "run_1.txt")


def test_names_of_another_model(tmp_path):
    save(tmp_path, {"run.paramnames": "a\n"})
    with pytest.raises(InputError, match=r"has 2 parameters, but .* names 1"):
        load_text(tmp_path, ROWS, "run_1.txt")


@pytest.mark.parametrize("header", ["mult -logL", "weight minus_log_post", "weights neglogpost"])
def test_other_headings_of_the_weights(tmp_path, header):
    tree = load_text(tmp_path, f"# {header} a b\n{ROWS}", "run_1.txt")
    assert scalars(tree)["a"].tolist() == [[1.5, 1.5, 2.5]]


@pytest.mark.parametrize("header", ["weight chi2", "weight logpost", "_frequency _logposterior"])
def test_weights_are_never_taken_for_a_parameter(tmp_path, header):
    with pytest.raises(InputError, match="weighted"):
        load_text(tmp_path, f"{header} a b\n{ROWS}", "run_1.txt")


@pytest.mark.parametrize(
    ("name", "rows", "notice"),
    [("run.post.bao.1.txt", ROWS, "post-processed"), ("run.2.txt", "", "not started")],
)
def test_what_lies_beside_a_cobaya_chain(tmp_path, name, rows, notice):
    header = "# weight minuslogpost a b\n"
    files = save(tmp_path, {"run.1.txt": header + ROWS, name: header + rows})
    with pytest.warns(InputWarning, match=notice):
        assert scalars(mcdiag.load(files))["a"].tolist() == [[1.5, 1.5, 2.5]]
    with pytest.raises(InputError, match="minimizer"):
        load_text(tmp_path, header + ROWS, "run.minimum.txt")
