import io

import numpy as np
import pandas as pd
import pytest

import mcdiag
from mcdiag import InputError, InputWarning
from mcdiag.trace import Trace
from tests.readers import writers
from tests.readers.writers import LABELS, assert_holds, draws, joined, load_text, save, scalars

X = draws()


def frame(writer):
    (text,) = writer(X).values()
    return pd.read_csv(io.StringIO(text))


WIDE, LONG = frame(writers.wide), frame(writers.long)
TIDY = LONG.set_axis([".iteration", ".chain", ".variable", ".value"], axis=1)
LAYOUTS = {
    "wide": WIDE,
    "long": LONG,
    "shuffled wide": WIDE.sample(frac=1, random_state=0),
    "shuffled long": LONG.sample(frac=1, random_state=0),
    "draws_df": WIDE.set_axis([".chain", ".iteration", *LABELS], axis=1).assign(
        **{".draw": range(24)}
    ),
    "reversed columns": WIDE.iloc[:, ::-1],
    "chains in words": WIDE.assign(chain=WIDE["chain"].map({1: "chain 9", 2: "chain 10"})),
    "row names last": WIDE.assign(**{"": range(1, 25)}),
    "no iteration": WIDE.drop(columns="iteration"),
    "long with no iteration": LONG.drop(columns="Iteration"),
    "names under any heading": LONG.rename(columns={"Parameter": "quantity"}),
    "chains side by side": pd.DataFrame(
        {f"chain:{c + 1}.{name}": X[c, :, at] for at, name in enumerate(LABELS) for c in (0, 1)}
    ),
    "step": WIDE.rename(columns={"iteration": "step"}),
    "R's names": WIDE.rename(columns={"b[1]": "b.1.", "b[2]": "b.2."}),
    "PyMC3's names": WIDE.rename(columns={"b[1]": "b__1", "b[2]": "b__2"}),
    "Stan's names": WIDE.rename(columns={"b[1]": "b.1", "b[2]": "b.2"}).assign(lp__=0.5),
    "an index column": TIDY.assign(
        i=TIDY[".variable"].str.extract(r"(\d)")[0].astype(float),
        **{".variable": TIDY[".variable"].str.replace(r"\[.*", "", regex=True)},
    ),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_frame_and_its_file_give_the_draws(tmp_path, layout):
    table = LAYOUTS[layout]
    assert_holds(mcdiag.load(table), X)
    assert_holds(load_text(tmp_path, table.to_csv(index=False)), X)
    assert_holds(load_text(tmp_path, table.to_csv()), X)


def test_an_index_of_chain_and_draw():
    assert_holds(mcdiag.load(indexed := WIDE.set_index(["chain", "iteration"])), X)
    assert_holds(mcdiag.load(indexed["mu"]), X[..., :1], ["mu"])


def test_a_number_in_a_name_is_not_always_an_index():
    names = ["sigma", "sigma.2", "lag__7"]
    assert_holds(
        mcdiag.load(WIDE.set_axis(["chain", "iter", *names], axis=1).assign(lp__=0)), X, names
    )


def test_a_table_for_each_chain(tmp_path):
    parts = [part.assign(chain=1) for _, part in WIDE.groupby("chain")]
    parts[1] = parts[1].iloc[:, ::-1]
    assert_holds(mcdiag.load(parts), X)
    files = {f"{n}.csv": part.to_csv(index=False) for n, part in enumerate(parts)}
    assert_holds(mcdiag.load(save(tmp_path, files)), X)


def test_write_table_leaves_the_row_names_unnamed(tmp_path):
    rows = [[f'"{n}"', *row] for n, row in enumerate(X[0], 1)]
    assert_holds(load_text(tmp_path, joined([[f'"{n}"' for n in LABELS], *rows], " ")), X[:1])


def test_plain_columns_of_numbers(tmp_path):
    numbered = ["x[0]", "x[1]", "x[2]"]
    assert_holds(load_text(tmp_path, joined(X[0], " ")), X[:1], numbered)
    assert_holds(load_text(tmp_path, "# mu b[1] b[2]\n" + joined(X[0], " ")), X[:1])
    assert_holds(load_text(tmp_path, pd.DataFrame(X[0]).to_csv(index=False)), X[:1], list("012"))
    with pytest.warns(InputWarning, match="counts up"):
        tree = load_text(tmp_path, joined([n, *row] for n, row in enumerate(X[0])))
    assert_holds(tree, X[:1], numbered)


def test_stacked_chains_are_split_where_the_iteration_restarts():
    with pytest.warns(InputWarning, match="2 chains"):
        assert_holds(mcdiag.load(WIDE.drop(columns="chain")), X)


def test_turings_internals_are_statistics():
    internals = {"lp": -1.5, "hamiltonian_energy": 2.5, "numerical_error": 1.0, "n_steps": 3.0}
    tree = mcdiag.load(WIDE.assign(**internals))
    assert_holds(tree, X)
    found = {name: values.mean() for name, values in tree["sample_stats"].data_vars.items()}
    assert found == {"lp": -1.5, "energy": 2.5, "diverging": 1, "n_steps": 3}


def test_parameters_may_have_the_names_of_bookkeeping():
    extra = dict.fromkeys(["energy", "state", "draw", "mean", "sd", "s_log__"], (1, 0, 0, 1) * 6)
    assert list(scalars(mcdiag.load(WIDE.assign(**extra)))) == [*LABELS, *extra]


def test_walkers_and_marked_warmup():
    table = WIDE.rename(columns={"chain": "walker"}).assign(warmup=WIDE["iteration"] < 3)
    assert_holds(tree := mcdiag.load(table), X[:, 2:])
    assert Trace.of(tree).is_ensemble


def test_text_columns_are_left_out():
    with pytest.warns(InputWarning, match="model"):
        assert_holds(mcdiag.load(WIDE.assign(model="full")), X)


@pytest.mark.parametrize(
    ("table", "cause"),
    [
        (pd.concat([WIDE, WIDE[3:4]]), "line 26: repeats an iteration"),
        (pd.concat([LONG, LONG[3:4]]), "line 74: repeats a chain, an iteration and a variable"),
        (LONG.drop(index=4), r"chain 1 has no row for 'b\[1\]' at iteration 2"),
        (WIDE.assign(chain=WIDE["chain"].where(WIDE.index != 5)), "line 7: the chain is missing"),
        (pd.DataFrame({"name": LABELS, "mean": X[0, 0], "sd": X[0, 1]}), "summary table"),
        (pd.DataFrame({"mean": X[0, 0], "sd": X[0, 1], "r_hat": 1.01}), "summary table"),
        (pd.DataFrame({"term": LABELS, "estimate": X[0, 0], "error": X[0, 1]}), "summary table"),
        (WIDE.T.reset_index(), "a row for each parameter"),
        (WIDE.assign(lp_approx__=0.5), "pathfinder"),
        (WIDE.assign(weight=0.01, logl=-3.5), "nested"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_refusals(tmp_path, table, cause):
    with pytest.raises(InputError, match=cause):
        load_text(tmp_path, table.to_csv(index=False))


def test_padding_has_a_limit():
    chain = np.concatenate([np.zeros(30_000), np.arange(30_000)])
    with pytest.raises(InputError, match=r"padding .* limit"):
        mcdiag.load(pd.DataFrame({"chain": chain, "a": 0.5}))
