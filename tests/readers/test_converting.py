import numpy as np
import pytest
import xarray as xr

import mcdiag
from mcdiag import InputError
from tests.readers.writers import assert_holds, draws, lengths, save, scalars, stan

X = draws()


def test_arviz_and_mcdiag_read_what_is_saved(tmp_path):
    import arviz

    paths = save(tmp_path, stan([X[0], X[1, :9]]))
    output = mcdiag.convert(paths, tmp_path / "run.nc")
    np.testing.assert_array_equal(arviz.from_netcdf(output)["posterior"]["b"][0], X[0, :, 1:])
    original, saved = mcdiag.load(paths), mcdiag.load(output)
    assert lengths(saved) == [12, 9]
    for group in original.children:
        xr.testing.assert_identical(saved[group].to_dataset(), original[group].to_dataset())


def test_awkward_names_and_attributes(tmp_path):
    tree = mcdiag.load({"dN/dS": X[..., 0], "draw": X[..., 1], "z": X[..., 2] * 1j})
    tree["posterior"].attrs = attrs = {"flag": True, "none": None, "nested": {"a": [1]}}
    saved = mcdiag.load(mcdiag.convert(tree, tmp_path / "run.nc"))
    np.testing.assert_equal(scalars(saved), scalars(tree))
    assert tree["posterior"].attrs == attrs


def test_an_input_is_never_overwritten(tmp_path):
    path = mcdiag.convert(X, tmp_path / "run.nc")
    (link := tmp_path / "link.nc").symlink_to(path)
    for source, output in [(path, path), (tmp_path / "run.*", link), (mcdiag.load(path), path)]:
        with pytest.raises(InputError, match="one of the inputs"):
            mcdiag.convert(source, output, burn_in=2)
    with pytest.raises(InputError, match="must end in"):
        mcdiag.convert(path, tmp_path / "out_1.csv")
    assert lengths(mcdiag.load(path)) == [12, 12]


def test_a_failure_leaves_the_folder_as_it_was(tmp_path, monkeypatch):
    path = mcdiag.convert(X, tmp_path / "run.nc")

    def fill_the_disk(_, draft, **__):
        draft.write_bytes(b"half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(xr.DataTree, "to_netcdf", fill_the_disk)
    with pytest.raises(InputError, match="No space left"):
        mcdiag.convert(X[:1], path)
    assert list(tmp_path.iterdir()) == [path]
    assert_holds(mcdiag.load(path), X, ["x[0]", "x[1]", "x[2]"])
