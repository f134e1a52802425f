import json
import tracemalloc

import numpy as np
import pytest
import xarray as xr

from samplers import HMC, Gibbs, Metropolis, progress, sample
from samplers.targets import BloodPressure, CorrelatedGaussian, EightSchools, Funnel
from tests.samplers.harness import flat

KERNEL = Metropolis(CorrelatedGaussian(), step=1.0)


def test_published_blood_pressure_run_comes_out_digit_for_digit():
    kernel = Metropolis(BloodPressure(), step=2.0)
    tree = sample(kernel, start=[[120.0]], draws=4000, warmup=1000, seed=20240517)
    mu = tree["posterior"]["mu"].values
    assert (round(mu.mean(), 4), round(mu.std(ddof=1), 4)) == (126.0893, 1.5127)
    states = np.append(tree["warmup_posterior"]["mu"], mu)
    assert (states[0], len(states), np.count_nonzero(np.diff(states))) == (120, 5000, 3161)
    rates = [tree[group]["acceptance_rate"] for group in ("warmup_sample_stats", "sample_stats")]
    assert np.append(*rates).sum() == 3161


def test_kept_states_are_the_warm_up_and_every_thin_after():
    whole = sample(KERNEL, draws=30, warmup=0, seed=1)
    thinned = sample(KERNEL, draws=5, warmup=7, thin=3, seed=1)
    assert "warmup_posterior" not in whole
    np.testing.assert_array_equal(flat(thinned), flat(whole)[:, 7:20:3])
    np.testing.assert_array_equal(flat(thinned, "warmup_posterior"), flat(whole)[:, 0:7:3])


def test_thinning_pools_acceptances_and_hides_no_divergence():
    kernel = HMC(Funnel(), step=1.0)
    whole = sample(kernel, draws=41, warmup=0, seed=1)["sample_stats"]
    thinned = sample(kernel, draws=11, warmup=0, thin=4, seed=1)["sample_stats"]
    assert whole["diverging"].any()
    for name, pool in [("diverging", np.any), ("acceptance_rate", np.mean)]:
        expected = pool(whole[name].values[:, 1:].reshape(4, 10, 4), axis=2)
        np.testing.assert_allclose(thinned[name][:, 1:], expected)


@pytest.mark.parametrize("seed", [None, 2**100, np.random.default_rng(1)])
def test_attributes_reproduce_the_run(seed):
    kernel = Metropolis(CorrelatedGaussian())
    tree = sample(kernel, chains=3, draws=10, warmup=30, thin=2, seed=seed)
    settings = {name: int(tree.attrs[name]) for name in ("draws", "warmup", "thin", "seed")}
    assert tree.identical(sample(kernel, start=json.loads(tree.attrs["start"]), **settings))
    assert tree.attrs["kernel"] == (
        "Metropolis(target=CorrelatedGaussian(rho=0.9, size=2), step=None)"
    )


@pytest.fixture(scope="module")
def schools():
    return sample(HMC(EightSchools(centred=False), max_steps=8), draws=40, warmup=20, seed=0)


def test_layout_survives_netcdf(schools, tmp_path):
    schools.to_netcdf(tmp_path / "run.nc", engine="h5netcdf")
    with xr.open_datatree(tmp_path / "run.nc", engine="h5netcdf") as read:
        assert read.identical(schools)
    assert schools["posterior"]["z"].dims == ("chain", "draw", "z_dim_0")
    stats = {"lp", "acceptance_rate", "energy", "diverging", "n_steps"}
    assert set(schools["sample_stats"].data_vars) == stats
    assert set(schools["warmup_sample_stats"].data_vars) == stats


def test_arviz_takes_the_result(schools):
    import arviz

    data = arviz.from_datatree(schools) if arviz.__version__.startswith("0.") else schools
    table = arviz.summary(data, kind="stats", round_to="none")
    np.testing.assert_allclose(table["mean"], flat(schools).mean(axis=(0, 1)))


def test_memory_is_that_of_the_kept_draws():
    tracemalloc.start()
    kernel = Metropolis(CorrelatedGaussian(size=20))
    tree = sample(kernel, chains=32, draws=400, warmup=400, thin=2, save_warmup=False, seed=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.2 * tree.nbytes


@pytest.mark.parametrize("terminal", [True, False])
def test_a_long_run_shows_progress_on_a_terminal_only(monkeypatch, capsys, terminal):
    expected = sample(KERNEL, draws=5, warmup=5, seed=0)
    monkeypatch.setattr(progress, "PATIENCE_SECONDS", -1)
    monkeypatch.setattr("rich.console.Console.is_terminal", terminal)
    monkeypatch.setenv("TERM", "xterm")
    assert sample(KERNEL, draws=5, warmup=5, seed=0).identical(expected)
    out, err = capsys.readouterr()
    assert (out, "Sampling" in err) == ("", terminal)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"start": [0, 0]}, r"row per chain.*shape \(2,\)"),
        ({"start": [[0, 0, 0]]}, r"\(chains, 2\)"),
        ({"start": [[0, 0], [0]]}, "rows of equal length"),
        ({"start": [[0, np.nan]]}, "start must be finite"),
        ({"draws": 0}, "draws must be a whole number"),
        ({"chains": 2.5}, "chains must be a whole number"),
        ({"thin": 0}, "thin must be"),
        ({"warmup": -1}, "warmup must be"),
        ({"seed": "a"}, "seed must be"),
    ],
)
def test_bad_arguments_are_named(arguments, message):
    with pytest.raises(ValueError, match=message):
        sample(Gibbs(CorrelatedGaussian()), **arguments)
