import subprocess
import sys
import threading

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from mcdiag.blocks import fetch, in_threads, map_blocks
from mcdiag.trace import Trace
from tests.blocks.runs import by_scalar, everything, noise, orders, stored_in, trace_of, tree_of

pytestmark = pytest.mark.usefixtures("little_memory")


@pytest.mark.parametrize("order", orders(4))
@pytest.mark.parametrize("layout", ["C", "F"])
def test_any_order_of_axes(order, layout):
    x = noise(3, 20, 4, 5)
    variable = stored_in(order, x)
    trace = trace_of(x=variable.copy(data=variable.values.copy(layout)))
    assert_array_equal(everything(trace), by_scalar(x))
    assert_array_equal(fetch(trace, [19, 0, 7, 7]), by_scalar(x)[[19, 0, 7, 7]])


@pytest.mark.parametrize("dtype", ["f4", "f2", ">f8", "i8", "u1", "?"])
def test_any_type(dtype):
    x = np.abs(3 * noise(2, 30, 20)).round(1).astype(dtype)
    assert_array_equal(everything(trace_of(x=x, y=x[..., 0])), by_scalar(x, x[..., 0]))


def test_scalar_and_empty_variables_share_blocks_with_arrays():
    scalars = {f"s{n}": noise(2, 30, seed=n) for n in range(20)}
    empty = stored_in((0, 1, 2), noise(2, 30, 0))
    empty.dims = ("chain", "draw", "nothing")
    trace = trace_of(a=noise(2, 30, 11), none=empty, **scalars, z=noise(2, 30, 11) > 0)
    expected = by_scalar(noise(2, 30, 11), *scalars.values(), noise(2, 30, 11) > 0)
    assert_array_equal(everything(trace), expected)
    assert list(map_blocks(trace, lambda draws, _: len(draws))) == [8, 8, 8, 8, 8, 2]
    assert_array_equal(fetch(trace, np.arange(42)[::-1]), expected[::-1])
    assert fetch(trace, []).shape == (0, 2, 30)


def test_only_the_draws_in_use_are_read():
    x = noise(3, 30, 20)
    tree = tree_of(x=x, y=x[..., 0])
    tree["posterior"].coords["padding"] = ("chain", "draw"), np.arange(30) >= [[30], [9], [25]]
    trace = Trace.of(tree).keeping(np.array([True, False, True])).after(5)
    used = np.stack([x[0, 10:], x[2, 5:25]])
    assert_array_equal(everything(trace), by_scalar(used, used[..., 0]))
    assert_array_equal(fetch(trace, [20, 3]), by_scalar(used)[[0, 3]])


def test_an_interrupt_leaves_the_other_tasks_undone_and_no_thread():
    started, threads = [], threading.active_count()

    def work(task):
        started.append(task)
        if task == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        list(in_threads(work, range(100_000)))
    assert len(started) < 1000
    assert threading.active_count() == threads


def test_dask_is_not_imported():
    script = """if True:
        import sys, numpy, xarray
        from mcdiag import blocks, trace
        data = xarray.Dataset({"x": (("chain", "draw"), numpy.ones((2, 9)))})
        run = trace.Trace.of(xarray.DataTree.from_dict({"posterior": data}))
        before = set(sys.modules)  # some releases of xarray import Dask themselves
        list(blocks.map_blocks(run, lambda *_: 0)), blocks.fetch(run, [0])
        assert not [name for name in set(sys.modules) - before if "dask" in name]
        assert not {"mcdiag.blocks.remote", "distributed"} & set(sys.modules)
    """
    subprocess.run([sys.executable, "-c", script], check=True)
