import gzip

import pytest

import mcdiag
from mcdiag import InputError, InputWarning
from mcdiag.readers import files
from tests.readers.writers import assert_holds, beast, draws, load_text, save, stan, wide

X = draws(chains=11, length=3)


def test_folders_and_globs_keep_the_chains_in_order(tmp_path):
    (folder := tmp_path / "run [1]").mkdir()
    save(folder, stan(X) | {"out_1-stdout.txt": "Iteration: 1 / 20\n", "data.json": '{"N": 3}'})
    for source in (folder, str(tmp_path), tmp_path / "*" / "out_*"):
        assert_holds(mcdiag.load(source), X)


def test_a_folder_mentions_what_it_passes_over(tmp_path):
    save(tmp_path, stan(X[:2]) | {"data.csv": "y\n1.5\n", "out_3.csv": ""})
    with pytest.warns(InputWarning, match=r"data\.csv and .*out_3\.csv"):
        assert_holds(mcdiag.load(tmp_path), X[:2])


def test_refusals(tmp_path):
    with pytest.raises(InputError, match="holds no MCMC draws"):
        mcdiag.load(tmp_path)
    for name in ("absent.csv", "*.csv", "a\0b", "a" * 300):
        with pytest.raises(InputError, match="no such file"):
            mcdiag.load(tmp_path / name)
    (path,) = save(tmp_path, wide(X))
    (link := tmp_path / "link.csv").symlink_to(path)
    with pytest.raises(InputError, match="given twice"):
        mcdiag.load([path, str(path)])
    with pytest.raises(InputError, match="same file"):
        mcdiag.load([path, link])
    with pytest.raises(InputError, match="not of one run"):
        mcdiag.load([path, *save(tmp_path, beast(X[:1]))])


def test_decompression_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "FREE_DECOMPRESSED_BYTES", 10**6)
    with pytest.raises(InputError, match=r"decompressing it .* limit"):
        load_text(tmp_path, gzip.compress(b"a\n" + b"0\n" * 10**7, 9))


def test_a_line_has_a_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(files, "LONGEST_LINE", 1000)
    with pytest.raises(InputError, match="line is longer"):
        load_text(tmp_path, "1," * 1000)
