"""Fit objects of the real libraries. Each test skips without its library (the `peers` extra)."""

import numpy as np
import pytest

import mcdiag
from mcdiag import InputError
from mcdiag.trace import MAX_TREE_DEPTH, Trace
from tests.readers.writers import scalars

HAMILTONIAN = {"lp", "energy", "diverging", "tree_depth", "n_steps", "acceptance_rate"}


def assert_standard_normal_run(tree, x):
    """The model is x ~ normal(0, 1) in two dimensions, so lp is known up to a constant."""
    np.testing.assert_array_equal(tree["posterior"]["x"], x)
    stats = tree["sample_stats"]
    assert set(stats.data_vars) >= HAMILTONIAN
    assert np.ptp(stats["lp"].values + (np.asarray(x) ** 2).sum(-1) / 2) < 1e-3
    assert (stats["energy"] + stats["lp"] > -1e-3).all()  # the kinetic energy
    assert (stats["tree_depth"] <= 3).all()
    assert (stats["n_steps"] < 2 ** (stats["tree_depth"] + 1)).all()


def test_numpyro():
    numpyro = pytest.importorskip("numpyro")
    import jax

    def model():
        numpyro.sample("x", numpyro.distributions.Normal().expand([2]))

    options = {"num_warmup": 20, "num_samples": 30, "num_chains": 2, "progress_bar": False}
    kernel = numpyro.infer.NUTS(model, max_tree_depth=3)
    fit = numpyro.infer.MCMC(kernel, chain_method="vectorized", **options)
    with pytest.raises(InputError, match="not been run"):
        mcdiag.load(fit)
    fields = ("potential_energy", "energy", "num_steps", "accept_prob", "adapt_state.step_size")
    fit.run(jax.random.key(0), extra_fields=fields)
    samples = fit.get_samples(group_by_chain=True)
    assert_standard_normal_run(tree := mcdiag.load(fit), samples["x"])
    stats = tree["sample_stats"]
    assert stats.attrs[MAX_TREE_DEPTH] == 3
    np.testing.assert_array_equal(stats["tree_depth"], np.floor(np.log2(stats["n_steps"])) + 1)
    np.testing.assert_equal(scalars(mcdiag.load(samples)), scalars(tree))
    np.testing.assert_equal(scalars(mcdiag.load(samples["x"])), scalars(tree))


def test_pymc():
    pymc = pytest.importorskip("pymc")
    with pymc.Model():
        pymc.Normal("x", shape=2)
        step = pymc.NUTS(max_treedepth=3, early_max_treedepth=3)
        options = {"tune": 20, "chains": 2, "cores": 1, "step": step, "random_seed": 0}
        fit = pymc.sample(30, **options)
        bare = pymc.sample(30, **options, return_inferencedata=False)
    assert_standard_normal_run(mcdiag.load(bare), bare.get_values("x", combine=False))
    assert_standard_normal_run(mcdiag.load(fit), fit["posterior"]["x"])


def test_cmdstanpy(tmp_path):
    cmdstanpy = pytest.importorskip("cmdstanpy")
    try:
        cmdstanpy.cmdstan_path()
    except ValueError:
        pytest.skip("CmdStan is not installed")
    (code := tmp_path / "m.stan").write_text("parameters {vector[2] x;} model {x ~ normal(0, 1);}")
    model = cmdstanpy.CmdStanModel(stan_file=code)
    fit = model.sample(chains=2, iter_sampling=30, max_treedepth=3, save_warmup=True, seed=1)
    assert_standard_normal_run(tree := mcdiag.load(fit), fit.stan_variable("x").reshape(2, 30, 2))
    assert tree["sample_stats"].attrs[MAX_TREE_DEPTH] == 3
    assert Trace.of(tree).labels == ["x[1]", "x[2]"]
    with pytest.raises(InputError, match="optimize"):
        mcdiag.load(model.optimize(seed=1))
