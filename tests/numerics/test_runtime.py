"""The kernels under threads, after a fork, from the cache, and with nowhere to cache."""

import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import numba
import numpy as np
import pytest

import mcdiag
from benchmarks.timing import ar1
from mcdiag.numerics.compiled import kernel

X = ar1(4, 200, 700)


def test_callers_on_several_threads():
    with ThreadPoolExecutor(4) as pool:
        assert all(table.equals(mcdiag.summary(X)) for table in pool.map(mcdiag.summary, [X] * 4))


@pytest.mark.skipif(sys.platform != "linux", reason="forking is only safe on Linux")
@pytest.mark.filterwarnings("ignore:.*fork")
def test_after_a_fork():
    expected = mcdiag.rhat(X)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert np.array_equal(pool.apply_async(mcdiag.rhat, [X]).get(60), expected)


def test_once_any_statistic_has_run_nothing_compiles():
    mcdiag.rhat(X)
    code = "import mcdiag, numpy; mcdiag.audit(numpy.random.default_rng(0).random((4, 99), 'f'))"
    later = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True)
    assert later.stderr == ""


def test_a_kernel_compiles_where_no_cache_can_be_written(monkeypatch):
    monkeypatch.setattr(numba.core.caching.CacheImpl, "_locator_classes", [])
    assert kernel("f8(f8)")(lambda x: 2 * x)(2.0) == 4


def test_working_memory_is_a_few_blocks():
    import tracemalloc

    x = np.broadcast_to(X[..., :1], (4, 200, 40_000))
    tracemalloc.start()
    mcdiag.ess_bulk(x)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6 * numba.config.NUMBA_NUM_THREADS + 10e6
