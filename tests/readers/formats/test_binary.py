"""netCDF, Zarr, emcee's HDF5 and NumPy's files."""

import gc
import json
import pickle
import tracemalloc

import emcee
import h5py
import numpy as np
import pandas as pd
import pytest
import xarray as xr

import mcdiag
from mcdiag import InputError, InputWarning
from mcdiag.readers.formats import netcdf
from mcdiag.trace import Trace
from tests.readers.writers import assert_holds, draws, lengths, scalars

X = draws()
NUMBERED = ["x[0]", "x[1]", "x[2]"]


def run(x=X):
    coords = {"chain": range(len(x)), "draw": range(x.shape[1])}
    posterior = xr.Dataset(
        {
            "theta": (("chain", "draw", "school"), x, {"units": "days"}),
            "count": (("draw", "chain"), x[..., 0].T.astype(np.int32)),
            "bare": (("chain", "draw", "unnamed"), x.astype(np.float32)),
            "daily": (("chain", "draw", "day"), x),
        },
        {**coords, "school": ["St. Paul's", "a, b", "é"], "day": pd.date_range("2020", periods=3)},
        {"inference_library": "pymc", "tuning_steps": 5},
    )
    stats = xr.Dataset({"diverging": (("chain", "draw"), x[..., 0] > 0)}, coords)
    return xr.DataTree.from_dict({"posterior": posterior, "sample_stats": stats})


def assert_same_groups(found, expected):
    for name in expected.children:
        xr.testing.assert_identical(found[name].to_dataset(), expected[name].to_dataset())


@pytest.mark.parametrize("eager_bytes", [0, 10**6])
def test_netcdf_reads_as_written_and_leaves_no_lock(tmp_path, monkeypatch, eager_bytes):
    monkeypatch.setattr(netcdf, "EAGER_BYTES", eager_bytes)
    run().to_netcdf(path := tmp_path / "run.nc", engine="h5netcdf")
    tree = mcdiag.load(path)
    assert_same_groups(pickle.loads(pickle.dumps(tree)), run())
    assert_same_groups(tree, run())
    assert tree["sample_stats"]["diverging"].dtype == bool
    del tree
    gc.collect()
    kept = mcdiag.audit(path)
    run(X[:1]).to_netcdf(path, engine="h5netcdf")
    assert lengths(mcdiag.load(path)) == [12]
    assert kept.evidence.trace.chains == 2


def test_a_large_netcdf_stays_on_disk_and_is_guarded(tmp_path):
    encoding = {"/posterior": {"x": {"chunksizes": (1, 1000, 100)}}}
    stored = mcdiag.load(np.ones((2, 1000, 1500)))
    stored.to_netcdf(path := tmp_path / "run.nc", engine="h5netcdf", encoding=encoding)
    tracemalloc.start()
    tree = mcdiag.load(path, "x", burn_in=10)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < stored.nbytes / 10
    x = tree["posterior"]["x"]
    assert x.encoding["preferred_chunks"] == {"chain": 1, "draw": 1000, "x_dim_0": 100}
    assert x[:, :, [3, 7]].values.sum() == 2 * 990 * 2
    with pytest.raises(OSError, match="already open"):
        tree.to_netcdf(path, engine="h5netcdf")
    mcdiag.convert(X, path)
    with pytest.raises(InputError, match="has changed"):
        x.load()


def test_several_netcdf_files_are_chains_of_one_run(tmp_path):
    parts = [X[:1], X[1:, :9], X[..., :2]]
    paths = [mcdiag.convert(part, tmp_path / f"{n}.nc") for n, part in enumerate(parts)]
    tree = mcdiag.load(paths[:2])
    assert lengths(tree) == [12, 9]
    np.testing.assert_array_equal(tree["posterior"]["x"][1, :9], X[1, :9])
    with pytest.raises(InputError, match="different models"):
        mcdiag.load(paths)


@pytest.mark.parametrize("engine", ["h5netcdf", "scipy"])
def test_a_netcdf_without_groups_and_with_labels_in_characters(tmp_path, engine):
    flat = xr.Dataset({"t": (("chain", "draw", "k"), X)}, {"k": np.array([b"a", b"bb", b"c"])})
    flat.to_netcdf(path := tmp_path / "run.nc", engine=engine)
    assert_holds(mcdiag.load(path), X, ["t[a]", "t[bb]", "t[c]"])


def test_other_or_broken_hdf5(tmp_path):
    with h5py.File(path := tmp_path / "other.h5", "w") as file:
        file["data"] = X
    with pytest.raises(InputError, match="neither"):
        mcdiag.load(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="cannot be read"):
        mcdiag.load(path)


@pytest.mark.filterwarnings("ignore:.*Zarr")
@pytest.mark.parametrize("version", [2, 3])
def test_zarr_is_lazy(tmp_path, version):
    run().to_zarr(path := tmp_path / "run.zarr", zarr_format=version, consolidated=False)
    tree = mcdiag.load(path)
    assert tree["posterior"]["theta"].encoding["chunks"] == X.shape
    assert not tree["posterior"]["theta"].variable._in_memory
    assert_same_groups(tree, run())


def test_zarr_cannot_name_pickle_as_a_codec(tmp_path):
    mcdiag.load(X).to_zarr(path := tmp_path / "run.zarr", zarr_format=2, consolidated=False)
    metadata = path / "posterior" / "chain" / ".zarray"
    pickled = json.loads(metadata.read_text()) | {"filters": [{"id": "pickle"}]}
    metadata.write_text(json.dumps(pickled))
    with pytest.raises(InputError, match="is a pickle"):
        mcdiag.load(path)


def test_emcee_as_a_file_a_backend_and_a_sampler(tmp_path):
    backend = emcee.backends.HDFBackend(path := tmp_path / "run.h5")
    sampler = emcee.EnsembleSampler(6, 2, lambda x: -x @ x / 2, backend=backend)
    with pytest.raises(InputError, match="not been run"):
        mcdiag.load(sampler)
    steps = sampler.sample(np.random.default_rng(0).normal(size=(6, 2)), iterations=50)
    for _ in range(4):  # an interrupted run leaves the rest of the file as zeros
        next(steps)
    expected = sampler.get_chain().swapaxes(0, 1)
    assert expected.shape == (6, 4, 2)
    for source in (path, backend, sampler):
        assert_holds(tree := mcdiag.load(source), expected, ["var_0", "var_1"])
        np.testing.assert_allclose(tree["sample_stats"]["lp"], -(expected**2).sum(2) / 2)
        assert Trace.of(tree).is_ensemble
    assert_holds(mcdiag.load(path, "var_1"), expected[..., 1:], ["var_1"])
    with h5py.File(path, "a") as file:
        file.copy("mcmc", "pilot")
    with pytest.warns(InputWarning, match="pilot"):
        mcdiag.load(path)


def test_numpy_files(tmp_path):
    for name, array in {"all": X, "0": X[0], "1": X[1]}.items():
        np.save(tmp_path / f"{name}.npy", array)
    assert_holds(mcdiag.load(tmp_path / "all.npy"), X, NUMBERED)
    assert_holds(mcdiag.load(tmp_path / "?.npy"), X, NUMBERED)
    np.savez_compressed(path := tmp_path / "run.npz", x=X, a=X[..., 0], seed=3)
    with pytest.warns(InputWarning, match="seed"):
        assert list(scalars(mcdiag.load(path))) == [*NUMBERED, "a"]


def test_no_pickle_is_loaded(tmp_path):
    objects = np.array([{"a": 1}])
    np.save(tmp_path / "a.npy", objects)
    np.savez(tmp_path / "b.npz", x=objects)
    (tmp_path / "c.pkl").write_bytes(pickle.dumps(X))
    for path in tmp_path.iterdir():
        with pytest.raises(InputError, match="pickle"):
            mcdiag.load(path)


def test_a_header_that_promises_too_much(tmp_path):
    with open(path := tmp_path / "a.npy", "wb") as file:
        header = {"descr": "<f8", "fortran_order": False, "shape": (10**6, 10**6)}
        np.lib.format.write_array_header_1_0(file, header)
    with pytest.raises(InputError, match="cannot be read"):
        mcdiag.load(path)
