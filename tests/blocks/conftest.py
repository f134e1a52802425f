import pytest

from mcdiag.blocks import batch, sources, tiling


@pytest.fixture
def little_memory(monkeypatch):
    """Limits under which a few thousand values are a large run."""
    monkeypatch.setattr(batch, "BLOCK_VALUES", 500)
    monkeypatch.setattr(tiling, "TILE_VALUES", 2000)
    monkeypatch.setattr(tiling, "LARGEST_SLAB_VALUES", 4000)
    monkeypatch.setattr(tiling, "RUN_VALUES", 16)
    monkeypatch.setattr(sources, "KEPT_BYTES", 20_000)
    monkeypatch.setattr("mcdiag.readers.formats.netcdf.EAGER_BYTES", 0)
