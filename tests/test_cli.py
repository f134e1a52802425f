import json
import subprocess
import sys
import warnings

import numpy as np
import pytest

import mcdiag
from benchmarks.timing import ar1, as_tree
from mcdiag import cli

X = ar1(4, 500, 2, 0.2)


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    """Run a command in a folder of small runs; give its exit status, output and errors."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(cli.gc, "set_threshold", lambda _: None)
    monkeypatch.setattr(sys, "path", list(sys.path))
    as_tree(X).to_netcdf("good.nc", engine="h5netcdf")
    np.save("short.npy", X[:, :80])
    np.save("early.npy", X + 50 * 0.8 ** np.arange(500)[:, None])

    def command(line):
        monkeypatch.setattr(sys, "argv", ["mcdiag", *line.split()])
        with pytest.raises(SystemExit) as stopped, warnings.catch_warnings():
            cli.main()
        return stopped.value.code, *capsys.readouterr()

    return command


@pytest.mark.parametrize(
    ("line", "status", "start"),
    [
        ("audit good.nc", 0, "PASS"),
        ("audit short.npy", 1, "WARN"),
        ("audit short.npy --fail-on fail", 0, "WARN"),
        ("audit short.npy --ignore stuck,too-short", 0, "PASS"),
        ("audit good.nc --ess-min 3000", 1, "WARN"),
        ("audit good.nc --rhat-max 1.000001", 1, "WARN"),
        ("audit early.npy --fail-on fail", 1, "FAIL"),
        ("audit early.npy --burn-in auto", 0, "PASS"),
        ("audit early.npy --burn-in 0.1", 0, "PASS"),
        ("--version", 0, f"mcdiag {mcdiag.__version__}"),
    ],
)
def test_exit_status(run, line, status, start):
    code, out, errors = run(line)
    assert (code, errors) == (status, "")
    assert out.startswith(start)


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("audit missing.csv", "missing.csv"),
        ("audit good.nc --var y", "y"),
        ("audit good.nc --burn-in soon", "--burn-in"),
        ("audit good.nc --report short.npy", "must end in .html"),
        ("audit good.nc --report nowhere/run.html", "no folder"),
        ("audit good.nc --log-density model.py:f", "existing file"),
        ("summary good.nc --csv --json", "choose one"),
        ("plot pie good.nc -o pie.png", "no plot 'pie'"),
        ("convert good.nc -o good.nc", "good.nc"),
    ],
)
def test_bad_input_gets_one_line(run, line, cause):
    code, out, errors = run(line)
    assert (code, out, errors.count("\n")) == (2, "", 1)
    assert cause in errors


def test_json_is_what_python_gives(run):
    assert json.loads(run("audit good.nc --json")[1]) == mcdiag.audit("good.nc").to_dict()
    table = json.loads(run("summary good.nc --json --quantile 0.1")[1])
    assert table["x[1]"]["q10"] == pytest.approx(np.quantile(X[..., 1], 0.1), rel=1e-14)


def test_summary_finds_the_burn_in_and_says_so(run):
    _, out, errors = run("summary early.npy --burn-in auto --csv")
    assert abs(float(out.splitlines()[1].split(",")[1])) < 0.1
    assert "dropped a burn-in of" in errors


def test_a_log_density_that_prints_leaves_the_json_valid(run, tmp_path):
    (tmp_path / "model.py").write_text("print('hi')\ndef f(x): return -2 * (x**2).sum(axis=-1)")
    code, out, _ = run("audit good.nc --json --log-density model.py:f --vectorized")
    assert (code, json.loads(out)["findings"][0]["code"]) == (1, "wrong-target")


def test_commands_that_write(run, tmp_path):
    assert run("plot rank good.nc --var x[1] -o rank.png")[0] == 0
    assert (tmp_path / "rank.png").read_bytes().startswith(b"\x89PNG")
    assert run("convert short.npy -o short.nc")[0] == 0
    assert mcdiag.summary("short.nc").equals(mcdiag.summary(X[:, :80]))
    code, out, _ = run("demo")
    assert (code, "rare-switching" in out) == (0, True)
    assert "rare-switching" in (tmp_path / cli.DEMO_REPORT).read_text(encoding="utf-8")


def test_help_lists_every_plot_and_imports_nothing_heavy(run):
    assert all(kind in run("plot --help")[1] for kind in mcdiag.plots.KINDS)
    code = "import sys, mcdiag.cli; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0
