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


@pytest.fixture
def shown(monkeypatch):
    """How far each progress bar got."""
    shares = {}

    def bar(_, description, total):
        return lambda done: shares.update({description: done / total})

    monkeypatch.setattr("mcdiag.progress.PATIENCE_SECONDS", -1)
    monkeypatch.setattr("mcdiag.progress._open_bar", bar)
    return shares
