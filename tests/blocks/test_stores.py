import errno
import gc
import io
import os
import shutil
import tempfile

import numpy as np
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from numpy.testing import assert_array_equal

import mcdiag
from mcdiag.blocks import fetch, map_blocks, sources, tiling
from mcdiag.trace import Trace
from tests.blocks import runs
from tests.blocks.runs import Counted, by_scalar, everything, noise, trace_of, tree_of

pytestmark = pytest.mark.usefixtures("little_memory")

X = noise(4, 50, 200)
BY_SCALARS, BY_DRAWS = (4, 50, 5), (4, 2, 200)


@pytest.fixture
def scratch_files(monkeypatch):
    files, create = [], tempfile.TemporaryFile
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: files.append(create()) or files[-1])
    return files


def like_an_audit(trace, expected):
    """Four passes, a panel, and dozens of small fetches, mostly from the panel."""
    rng = np.random.default_rng(1)
    panel = np.arange(0, trace.scalars, 3)
    assert_array_equal(everything(trace), expected)
    assert_array_equal(fetch(trace, panel), expected[panel])
    for number in range(40):
        few = rng.choice(panel if number % 4 else trace.scalars, 10)
        assert_array_equal(fetch(trace.after(7), few), expected[few, :, 7:])
    for _ in range(3):
        assert_array_equal(everything(trace.after(7)), expected[..., 7:])


@pytest.mark.parametrize(
    ("shape", "chunk", "order", "in_place"),
    [
        ((200,), BY_SCALARS, (0, 1, 2), True),
        ((200,), (1, 50, 1), (0, 1, 2), True),
        ((200,), (3, 7, 11), (0, 1, 2), True),
        ((200,), BY_SCALARS, (2, 0, 1), True),
        ((200,), BY_DRAWS, (0, 1, 2), False),
        ((200,), BY_DRAWS, (2, 1, 0), False),
        ((200,), (1, 50, 200), (0, 1, 2), False),
        ((200,), (4, 50, 200), (0, 1, 2), False),
        ((20, 10), (4, 50, 2, 3), (0, 1, 2, 3), True),
        ((2, 100), (4, 50, 1, 7), (0, 1, 2, 3), True),
        ((20, 10), (4, 50, 20, 1), (0, 1, 2, 3), False),
        ((5, 8, 5), (2, 9, 3, 3, 2), (2, 0, 3, 1, 4), False),
    ],
)
def test_chunks_are_read_a_few_times(shape, chunk, order, in_place, scratch_files):
    store = Counted(X.reshape(4, 50, *shape).transpose(order), tuple(chunk[a] for a in order))
    trace = trace_of(x=store.variable([runs.DIMS[axis] for axis in order]))
    everything(trace)
    assert (store.reads == 1).all()
    assert len(scratch_files) == (not in_place)
    like_an_audit(trace, by_scalar(X))
    assert store.reads.mean() <= (1 + 4 + 2 if in_place else 1)
    assert store.largest <= max(tiling.LARGEST_SLAB_VALUES, np.prod(chunk))


@settings(max_examples=60, derandomize=True, suppress_health_check=list(HealthCheck), deadline=None)
@given(st.data())
def test_any_store_gives_the_same_draws(data):
    further = data.draw(st.lists(st.integers(1, 9), max_size=3))
    shape = (data.draw(st.integers(1, 4)), data.draw(st.sampled_from([1, 30, 45])), *further)
    x = (9 * noise(*shape)).astype(data.draw(st.sampled_from(["f8", "f4", ">f8", "i2", "?"])))
    order = data.draw(st.sampled_from(runs.orders(x.ndim)))
    store = Counted(x.transpose(order), tuple(data.draw(st.integers(1, shape[a])) for a in order))
    variable = store.variable([runs.DIMS[axis] for axis in order])
    trace = trace_of(x=variable, y=noise(*shape[:2]))
    expected = by_scalar(x, noise(*shape[:2]))
    few = data.draw(st.lists(st.integers(0, trace.scalars - 1), max_size=5))
    assert_array_equal(fetch(trace, few), expected[few])
    store.reads[:] = 0
    assert_array_equal(everything(trace), expected)
    assert store.reads.max() <= 1
    assert_array_equal(fetch(trace, range(trace.scalars)), expected)


def test_small_variables_are_read_once_and_the_rest_in_place(scratch_files):
    stores = {f"s{n}": Counted(X[..., n], (1, 50)) for n in range(30)}
    trace = trace_of(**{name: store.variable() for name, store in stores.items()})
    like_an_audit(trace, by_scalar(X[..., :30]))
    reads = sorted(store.reads.max() for store in stores.values())
    kept = sources.KEPT_BYTES // X[..., 0].nbytes
    assert reads[:kept] == [1] * kept
    assert 4 <= reads[kept] <= reads[-1] <= 5
    assert not scratch_files


def test_a_fetch_reads_only_its_own_chunks_and_only_once():
    store = Counted(X, BY_SCALARS)
    trace = trace_of(x=store.variable())
    for _ in range(3):
        fetch(trace, [104, 3, 100, 0])
    assert store.reads.ravel().tolist() == [n in (0, 20) for n in range(40)]


def test_fetches_alone_do_not_each_cost_a_pass():
    store = Counted(X, BY_DRAWS)
    trace = trace_of(x=store.variable())
    for scalar in range(30):
        assert_array_equal(fetch(trace, [scalar])[0], X[..., scalar])
    assert store.reads.max() == 3


def test_a_selection_that_cuts_across_chunks():
    store = Counted(X, BY_DRAWS)
    trace = trace_of(x=store.variable()[:, 5:, 3:])
    assert_array_equal(everything(trace), by_scalar(X[:, 5:, 3:]))
    assert store.reads.max() <= 2


@pytest.mark.parametrize(
    ("name", "chunk", "order"),
    [
        ("run.nc", None, (0, 1, 2)),
        ("run.nc", None, (2, 0, 1)),
        ("run.nc", BY_DRAWS, (0, 1, 2)),
        ("run.nc", (10, 4, 50), (2, 0, 1)),
        ("run.zarr", (4, 50, 10), (0, 1, 2)),
        ("run.zarr", (5, 4, 200), (1, 0, 2)),
    ],
)
def test_real_files(tmp_path, name, chunk, order):
    path = runs.write(tmp_path / name, tree_of(x=runs.stored_in(order, X)), chunk)
    with runs.opened(path) as tree:
        like_an_audit(Trace.of(tree), by_scalar(X))
        assert not tree["posterior"]["x"].variable._in_memory


@pytest.mark.parametrize(
    ("chunk", "options"),
    [((4, 50, 20), {}), ((4, 5, 200), {}), ((1, 50, 200), {}), ((4, 50, 20), {"shards": X.shape})],
)
def test_a_summary_reads_a_zarr_store_once(tmp_path, monkeypatch, chunk, options):
    from zarr.storage import LocalStore

    path = runs.write(tmp_path / "run.zarr", tree_of(x=X), chunk, **options)
    sizes, get = [], LocalStore.get

    async def counting(self, key, *args, **kwargs):
        found = await get(self, key, *args, **kwargs)
        sizes.append(len(found) if "x/c/" in key else 0)
        return found

    monkeypatch.setattr(LocalStore, "get", counting)
    assert_array_equal(mcdiag.summary(path), mcdiag.summary(X))
    assert 0.9 < sum(sizes) / X.nbytes < 1.1


@pytest.mark.parametrize("order", ["C", "F"])
@pytest.mark.parametrize("mode", ["r", "r+", "c"])
def test_memory_maps(tmp_path, order, mode):
    np.save(tmp_path / "x.npy", X.copy(order))
    mapped, expected = np.load(tmp_path / "x.npy", mode), X.copy()
    if mode != "r":
        mapped[1, 2, 3] = expected[1, 2, 3] = 99
    like_an_audit(trace_of(x=mapped), by_scalar(expected))
    assert_array_equal(mapped, expected)


@pytest.mark.parametrize("name", ["run.nc", "run.zarr"])
@pytest.mark.parametrize("chunk", [(4, 50, 20), (4, 10, 200)])
def test_a_damaged_chunk_names_its_variable(tmp_path, name, chunk, scratch_files):
    path = runs.damage(runs.write(tmp_path / name, tree_of(a=X[..., 0], x=X), chunk))
    for read in everything, lambda trace: fetch(trace, [0, 30]):
        with pytest.raises(mcdiag.InputError, match=f"variable x.*{name}"):
            read(Trace.of(mcdiag.load(path)))
    assert all(file.closed for file in scratch_files)


def test_the_temporary_file_has_no_name_and_goes_with_the_trace(
    tmp_path, monkeypatch, scratch_files
):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    trace = trace_of(x=Counted(X, BY_DRAWS).variable())
    everything(trace)
    assert os.fstat(scratch_files[0].fileno()).st_size == X.nbytes
    assert not list(tmp_path.iterdir())
    del trace
    gc.collect()
    assert scratch_files[0].closed


def test_an_interrupted_copy_is_dropped_and_can_be_made_again(monkeypatch, scratch_files):
    store = Counted(X, BY_DRAWS)
    trace, read = trace_of(x=store.variable()), store._read

    def interrupted(key):
        if store.reads.sum() > 5:
            raise KeyboardInterrupt
        return read(key)

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):  # noqa: PT012
        patch.setattr(store, "_read", interrupted)
        everything(trace)
    assert scratch_files[0].closed
    assert_array_equal(everything(trace), by_scalar(X))


def test_too_little_disk_is_refused_before_reading(monkeypatch):
    usage = shutil.disk_usage(".")._replace(free=X.nbytes - 1)
    monkeypatch.setattr(shutil, "disk_usage", lambda _: usage)
    store = Counted(X, BY_DRAWS)
    with pytest.raises(mcdiag.InputError, match=r"x must be rearranged.*No space.*TMPDIR"):
        everything(trace_of(x=store.variable()))
    assert not store.reads.any()


def test_a_disk_that_fills_up(monkeypatch):
    class Filling(io.BytesIO):
        def write(self, data):
            if self.tell() > X.nbytes / 2:
                raise OSError(errno.ENOSPC, "No space left on device")
            return super().write(data)

    file = Filling()
    monkeypatch.setattr(tempfile, "TemporaryFile", lambda: file)
    with pytest.raises(mcdiag.InputError, match=r"No space.*TMPDIR"):
        everything(trace_of(x=Counted(X, BY_DRAWS).variable()))
    assert file.closed


def test_stopping_early_reads_little(monkeypatch):
    monkeypatch.setattr("numba.config.NUMBA_NUM_THREADS", 2)
    store = Counted(X, BY_SCALARS)
    blocks = map_blocks(trace_of(x=store.variable()), lambda *_: None)
    next(blocks)
    blocks.close()
    assert store.reads.mean() < 0.25


def test_progress_runs_to_the_end_of_each_stage(shown):
    everything(trace_of(x=Counted(X, BY_DRAWS).variable()))
    assert shown == {"Reading": 1, "Computing": 1}
