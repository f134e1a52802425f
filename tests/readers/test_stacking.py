import numpy as np
import pytest
import xarray as xr

import mcdiag
from mcdiag.readers.formats import netcdf

KEYS = [np.s_[1], np.s_[:, 45], np.s_[::2, 3::7, 1], np.s_[::-1, ::-3], np.s_[2:2], np.s_[[3, 0]]]


def run(chains, length, seed):
    rng = np.random.default_rng(seed)
    b = rng.normal(size=(chains, length, 3))
    dims = ("chain", "draw")
    variables = {"b": ((*dims, "school"), b), "k": (dims, rng.integers(9, size=b.shape[:2]))}
    posterior = xr.Dataset(variables, {"school": list("ABC")})
    stats = xr.Dataset({"diverging": (dims, b[..., 0] > 1)})
    return xr.DataTree.from_dict({"posterior": posterior, "sample_stats": stats})


@pytest.mark.filterwarnings("ignore::UserWarning:zarr", "ignore::FutureWarning:zarr")
@pytest.mark.parametrize("suffix", ["nc", "zarr"])
@pytest.mark.parametrize("lengths", [(50, 50, 50), (40, 50, 44)])
def test_several_stores_stay_on_disk(tmp_path, monkeypatch, suffix, lengths):
    monkeypatch.setattr(netcdf, "EAGER_BYTES", 0)
    runs = [run(*shape, seed) for seed, shape in enumerate(zip((1, 3, 1), lengths, strict=True))]
    paths = [tmp_path / f"{number}.{suffix}" for number in range(3)]
    for tree, path in zip(runs, paths, strict=True):
        if suffix == "zarr":
            pytest.importorskip("zarr")
            tree.to_zarr(path, consolidated=False)
        else:
            tree.to_netcdf(path)
    lazy, eager = mcdiag.load(paths), mcdiag.load(runs)
    b = lazy["posterior"]["b"]
    for key in KEYS:
        np.testing.assert_array_equal(b[key], eager["posterior"]["b"][key])
    assert not b.variable._in_memory
    np.testing.assert_array_equal(b[1:4], runs[1]["posterior"]["b"])
    for tree in (lazy, eager):
        assert tree["sample_stats"]["diverging"].dtype == bool
    for group in ("posterior", "sample_stats"):
        xr.testing.assert_equal(lazy[group].to_dataset(), eager[group].to_dataset())
