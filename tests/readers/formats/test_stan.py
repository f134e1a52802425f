import numpy as np
import pytest

import mcdiag
from mcdiag import InputError, InputWarning
from mcdiag.trace import MAX_TREE_DEPTH, SOURCES
from tests.readers.writers import (
    assert_holds,
    draws,
    joined,
    lengths,
    load_text,
    save,
    scalars,
    stan,
    stan_head,
    stan_rows,
)

X = draws()


def test_sampler_columns_take_arviz_names(tmp_path):
    tree = mcdiag.load(paths := save(tmp_path, stan(X)))
    stats = tree["sample_stats"]
    first = {name: stats[name].values[0, 0] for name in stats.data_vars}
    expected = {"lp": -7.5, "acceptance_rate": 0.9, "step_size": 0.5, "tree_depth": 3}
    assert first == expected | {"n_steps": 7, "diverging": False, "energy": 9.25}
    assert stats["diverging"].dtype == bool
    assert stats["diverging"].sum() == 2
    assert stats.attrs[MAX_TREE_DEPTH] == 8
    assert tree["posterior"].attrs["inference_library_version"] == "2.36.0"
    assert tree.attrs[SOURCES].splitlines() == [str(path) for path in paths]


def test_matrices_complex_values_and_tuples(tmp_path):
    names = "Z.1.1,Z.2.1,Z.1.2,Z.2.2,z.real,z.imag,v.1.real,v.1.imag,a.2.1:2.1,t:1,h.1,h.999999999"
    tree = load_text(tmp_path, stan_head(names, "lp__") + joined([[0.5, *range(12)]]))
    assert {label: value.item() for label, value in scalars(tree).items()} == {
        **{"Z[1,1]": 0, "Z[2,1]": 1, "Z[1,2]": 2, "Z[2,2]": 3, "z[real]": 4, "z[imag]": 5},
        **{"v[1,real]": 6, "v[1,imag]": 7, "a[2,1].2[1]": 8, "t.1": 9},
        **{"h[1]": 10, "h[999999999]": 11},
    }
    assert tree["posterior"]["Z"].values.tolist() == [[[[0, 2], [1, 3]]]]


@pytest.mark.parametrize(
    ("settings", "marker", "warmup"),
    [
        ({"save_warmup": "true"}, "# Adaptation terminated\n", 4),
        ({"save_warmup": 1, "thin": 3}, "", 2),
        ({"save_warmup": "0 (Default)"}, "", 0),
    ],
)
def test_saved_warmup_is_set_apart(tmp_path, settings, marker, warmup):
    rows = stan_rows(X[0, :warmup]) + marker + stan_rows(X[0, warmup:])
    tree = load_text(tmp_path, stan_head(**settings) + rows)
    assert_holds(tree, X[:1, warmup:])
    if warmup:
        np.testing.assert_array_equal(tree["warmup_posterior"]["mu"], X[:1, :warmup, 0])


def test_a_fixed_parameter_run_has_no_warmup(tmp_path):
    head = stan_head(stats="lp__,accept_stat__", save_warmup=1)
    assert_holds(load_text(tmp_path, head + joined([0, 0, *row] for row in X[0])), X[:1])
    head = stan_head(algorithm="fixed_param", save_warmup=1)
    assert_holds(load_text(tmp_path, head + stan_rows(X[0])), X[:1])


def test_rstan(tmp_path):
    head = "# stan_version_major=2\n# warmup=2\n# save_warmup=1\n# max_treedepth=12\n"
    tree = load_text(tmp_path, head + stan_head().splitlines(True)[-1] + stan_rows(X[0]))
    assert_holds(tree, X[:1, 2:])
    assert tree["sample_stats"].attrs[MAX_TREE_DEPTH] == 12


def test_a_run_in_warmup_says_so(tmp_path):
    waiting = stan_head(save_warmup=1) + stan_rows(X[0, :3])
    for text in (waiting, stan_head()):
        with pytest.raises(InputError, match="still in warm-up"):
            load_text(tmp_path, text)
    with pytest.warns(InputWarning, match="Still in warm-up.*late.csv"):
        assert_holds(mcdiag.load(save(tmp_path, stan(X) | {"late.csv": waiting})), X)


def test_unequal_chains_are_padded_in_both_groups(tmp_path):
    tree = mcdiag.load(save(tmp_path, stan([X[0], X[1, :9]])), burn_in=2)
    assert lengths(tree) == [10, 7]
    assert np.isnan(tree["posterior"]["b"][1, 7:]).all()
    assert tree["sample_stats"]["padding"].equals(tree["posterior"]["padding"])
    assert tree["sample_stats"]["diverging"].sum() == 0


def test_each_chain_is_held_to_its_own_depth_limit(tmp_path):
    files = {f"{depth}.csv": stan_head(max_depth=depth) + stan_rows(X[0]) for depth in (3, 9)}
    reached = mcdiag.load(save(tmp_path, files))["sample_stats"]["reached_max_treedepth"]
    assert reached.mean("draw").values.tolist() == [1, 0]


@pytest.mark.parametrize(
    "method", ["optimize", "variational", "pathfinder", "laplace", "generate_quantities"]
)
def test_other_methods_are_refused_by_name(tmp_path, method):
    with pytest.raises(InputError, match=method):
        load_text(tmp_path, stan_head(method=method) + stan_rows(X[0]))


@pytest.mark.parametrize("other", [{"model": "other_model"}, {"names": "mu,c.1,c.2"}])
def test_different_models_are_refused(tmp_path, other):
    with pytest.raises(InputError, match="different models"):
        mcdiag.load(save(tmp_path, stan(X) | {"x.csv": stan_head(**other) + stan_rows(X[0])}))


def test_warmup_is_marked_without_the_settings_too(tmp_path):
    header = stan_head().splitlines(True)[-1]
    rows = stan_rows(X[0, :4]) + "# Adaptation terminated\n" + stan_rows(X[0, 4:])
    assert_holds(load_text(tmp_path, header + rows), X[:1, 4:])
    with pytest.raises(InputError, match="warm-up ends a second time"):
        load_text(tmp_path, stan_head() + rows + rows)


def test_momenta_and_gradients_are_not_draws(tmp_path):
    with pytest.raises(InputError, match="diagnostic_file"):
        load_text(tmp_path, stan_head("mu,p_mu,g_mu") + stan_rows(X[0]))


def test_a_chain_killed_anywhere_before_its_first_draw_is_left_out(tmp_path):
    late = stan_head() + stan_rows(X[0, :1])
    for cut in range(0, len(late), 11):
        with pytest.warns(InputWarning) as told:
            assert_holds(mcdiag.load(save(tmp_path, stan(X) | {"late.csv": late[:cut]})), X)
        assert "Still in warm-up" in str(told[-1].message)
    with pytest.raises(InputError, match="still in warm-up"):
        load_text(tmp_path, late[:60])
