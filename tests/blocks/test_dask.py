import contextlib
import os
import pickle
import signal
import socket
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import mcdiag
from mcdiag.blocks import batch, cluster, fetch, map_blocks
from mcdiag.evidence import Evidence
from mcdiag.numerics.block import Block
from mcdiag.trace import Trace
from tests.blocks import runs
from tests.blocks.runs import Counted, by_scalar, everything, noise, trace_of, tree_of

dask = pytest.importorskip("dask")
da = pytest.importorskip("dask.array")
distributed = pytest.importorskip("distributed")

X = noise(4, 50, 100)
CHUNKS = [(4, 50, 5), (4, 5, 100), (1, 50, 100), X.shape, ((1, 3), (20, 30), (1, 60, 39))]


@pytest.fixture(autouse=True)
def few_tasks(little_memory, monkeypatch):
    monkeypatch.setattr(batch, "BLOCK_VALUES", 2000)


@pytest.fixture(scope="module")
def workers():
    options = {
        "host": "127.0.0.1",
        "dashboard_address": "127.0.0.1:0",
        "scheduler_kwargs": {"dashboard": False},
        "silence_logs": 50,
    }
    with (
        dask.config.set({"distributed.comm.timeouts.connect": "5s"}),  # to a killed worker
        distributed.LocalCluster(n_workers=2, threads_per_worker=1, **options) as running,
    ):
        yield running


@pytest.fixture
def client(workers):
    with distributed.Client(workers) as connected:
        yield connected


def processes(trace):
    return set(map_blocks(trace, lambda *_: os.getpid()))


def assert_same_evidence(trace, reference):
    ours, theirs = Evidence(trace), Evidence(reference)
    for name, column in theirs.scalars.items():
        assert_array_equal(ours.scalars[name], column, name)
    assert_array_equal(ours.sums["fingerprints"], theirs.sums["fingerprints"])
    for name, total in theirs.sums.items():
        assert_allclose(ours.sums[name], total, rtol=1e-10, atol=1e-10)
    assert_array_equal(ours.panel.block.draws, theirs.panel.block.draws)


@pytest.mark.parametrize("chunks", CHUNKS)
@pytest.mark.parametrize("scheduler", ["threads", "synchronous"])
def test_local_schedulers(chunks, scheduler):
    grid = X.reshape(4, 50, 100, 1) + np.arange(2)
    trace = trace_of(
        a=da.from_array(X[..., 0], 10),
        x=da.from_array(X, chunks),
        held=X[..., 1],
        grid=runs.stored_in((2, 0, 3, 1), grid).chunk({"row": 7, "column": 1}),
    ).after(3)
    expected = by_scalar(X[..., 0], X, X[..., 1], grid)[..., 3:]
    with dask.config.set(scheduler=scheduler):
        assert_array_equal(everything(trace), expected)
        assert_array_equal(fetch(trace, [301, 0, 101, 50, 102]), expected[[301, 0, 101, 50, 102]])


def test_progress_runs_to_the_end(shown):
    list(map_blocks(trace_of(x=da.from_array(X, CHUNKS[0])), lambda *_: 1, sum))
    assert shown == {"Computing": 1}


def test_the_function_runs_on_the_users_scheduler():
    trace = trace_of(x=da.from_array(X, (4, 50, 5)))
    with dask.config.set(scheduler="synchronous"):
        assert set(map_blocks(trace, lambda *_: threading.get_ident())) == {threading.get_ident()}


@pytest.mark.parametrize("chunk", [(4, 5, 100), (4, 50, 100), (4, 50, 5)])
def test_only_results_come_back_and_fetches_cost_no_pass(chunk):
    store, returned = Counted(X, chunk), []

    def scheduler(graph, keys, **options):
        results = dask.get(graph, keys, **options)
        returned.append(len(pickle.dumps(results)))
        return results

    trace = trace_of(x=store.variable().chunk(chunk))
    with dask.config.set(scheduler=scheduler):
        everything(trace)
        returned.clear()
        means = np.concatenate(list(map_blocks(trace, lambda draws, _: draws.mean(axis=(1, 2)))))
        for scalar in range(0, 100, 20):
            assert_array_equal(fetch(trace, [scalar])[0], X[..., scalar])
    assert_allclose(means, X.mean(axis=(0, 1)))
    assert len(returned) == 6
    assert max(returned) < X.nbytes / 20
    assert store.reads.mean() <= 2.5


def test_a_local_scheduler_never_holds_a_large_run_chunked_by_draws():
    store = Counted(X, (4, 5, 100))
    trace = trace_of(x=store.variable().chunk(store.chunk))
    for _ in range(2):
        assert_array_equal(everything(trace), by_scalar(X))
    assert (store.reads == 1).all()


@pytest.mark.parametrize("chunks", CHUNKS[:2])
def test_a_cluster_gives_the_results_of_memory(client, chunks):
    trace = trace_of(x=da.from_array(X, chunks), y=da.from_array(X[..., 0] > 0))
    assert os.getpid() not in processes(trace)
    assert_same_evidence(trace.after(4), trace_of(x=X, y=X[..., 0] > 0).after(4))


def test_sums_are_merged_on_the_workers(client, shown):
    trace, weight = trace_of(x=da.from_array(X, (4, 50, 5))), 3
    (total,) = map_blocks(trace, lambda draws, _: weight * draws.sum(axis=0), sum)
    assert_allclose(total, 3 * X.sum(axis=2))
    assert shown == {"Computing": 1}


@pytest.mark.parametrize("scheduler", ["threads", "distributed"])
def test_an_error_of_the_function_stays_what_it_is(client, scheduler):
    trace = trace_of(x=da.from_array(X, (4, 50, 5)))
    with dask.config.set(scheduler=scheduler), pytest.raises(ZeroDivisionError):
        list(map_blocks(trace, lambda _, first: 1 / (first - 50)))


@pytest.mark.parametrize(("name", "chunk"), [("run.zarr", (4, 50, 10)), ("run.nc", None)])
def test_joined_workers_read_the_files(workers, tmp_path, monkeypatch, name, chunk):
    runs.write(tmp_path / name, tree_of(x=X), chunk)
    monkeypatch.chdir(tmp_path)
    trace = Trace.of(mcdiag.load(name))
    with cluster.joined(workers.scheduler_address), monkeypatch.context() as here:
        here.setattr("mcdiag.blocks.store.reading", None)  # so that reading here would fail
        assert os.getpid() not in processes(trace)
        assert_same_evidence(trace, trace_of(x=X))
    assert processes(trace) == {os.getpid()}


def test_a_damaged_chunk_names_its_variable(workers, tmp_path):
    path = runs.damage(runs.write(tmp_path / "run.zarr", tree_of(x=X), (4, 50, 10)))
    with pytest.raises(mcdiag.InputError, match="variable x"):
        mcdiag.summary(runs.opened(path, chunks={}))
    with (
        cluster.joined(workers.scheduler_address),
        pytest.raises(mcdiag.InputError, match=r"^cannot read the variable x of \S+run.zarr"),
    ):
        mcdiag.summary(path)


def test_a_store_that_the_workers_cannot_see(workers, tmp_path):
    trace = Trace.of(mcdiag.load(runs.write(tmp_path / "run.zarr", tree_of(x=X), (4, 50, 10))))
    with cluster.joined(workers.scheduler_address):
        fetch(trace, [0])
        (tmp_path / "run.zarr").rename(tmp_path / "elsewhere")
        with pytest.raises(mcdiag.InputError, match=r"variable x.*No such file"):
            everything(trace)


def test_draws_can_be_fetched_after_the_client_has_closed(workers):
    trace = trace_of(x=da.from_array(X[..., :5], (4, 25, 5)))
    with distributed.Client(workers):
        everything(trace)
    assert_array_equal(fetch(trace, [3])[0], X[..., 3])


def test_an_unreachable_scheduler(monkeypatch):
    monkeypatch.setattr(cluster, "CONNECT_SECONDS", 0.2)
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        port = unheard.getsockname()[1]
        for address in f"tcp://127.0.0.1:{port}", f"nonsense://127.0.0.1:{port}", " ":
            with pytest.raises(mcdiag.InputError, match="Dask scheduler"), cluster.joined(address):
                pass
            assert dask.config.get("scheduler", None) is None


def test_workers_with_another_version(workers, monkeypatch):
    monkeypatch.setattr(cluster, "__version__", "0.0.0")
    with (
        pytest.raises(mcdiag.InputError, match=r"needs mcdiag 0\.0\.0"),
        cluster.joined(workers.scheduler_address),
    ):
        pass


def test_a_missing_dask(workers, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with (
        pytest.raises(mcdiag.InputError, match="`dask` extra"),
        cluster.joined(workers.scheduler_address),
    ):
        pass


def test_a_worker_killed_midway(client, tmp_path):
    killed = tmp_path / "killed"

    def dying(draws, first):
        if first >= 50:
            with contextlib.suppress(FileExistsError):
                killed.touch(exist_ok=False)
                os.kill(os.getpid(), signal.SIGKILL)
        return Block(draws).rhat()

    trace = trace_of(x=da.from_array(X, CHUNKS[0]), y=da.from_array(-X, CHUNKS[1]))
    both = np.concatenate([X, -X], axis=2)
    assert_array_equal(np.concatenate(list(map_blocks(trace, dying))), mcdiag.rhat(both))
    assert killed.exists()
    assert_array_equal(fetch(trace, range(200)), by_scalar(both))
