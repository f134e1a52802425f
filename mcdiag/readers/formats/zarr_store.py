"""ArviZ's Zarr stores, opened lazily."""

import json
from importlib.util import find_spec

import xarray as xr

from mcdiag.readers import labelled, paths
from mcdiag.readers.files import File
from mcdiag.readers.layout import GROUPS
from mcdiag.readers.request import Groups, Request

NAME = "a Zarr store"


def recognises(file: File) -> bool:
    return paths.is_store(file.path)


def read(files: list[File], request: Request) -> Groups:
    runs = [_read_one(file, request) for file in files]
    return labelled.side_by_side(runs, [str(file) for file in files], request)


def _read_one(file: File, request: Request) -> Groups:
    if find_spec("zarr") is None:
        raise file.error("is a Zarr store, which needs the zarr package: pip install zarr")
    import zarr

    path = file.path.absolute()
    places = {name: name for name in GROUPS if paths.is_store(path / name)} or {"posterior": ""}
    with file.blamed(ValueError, KeyError, TypeError):
        for place in places.values():
            _refuse_pickles(file, place)
        request.attrs = dict(zarr.open_group(path, mode="r", use_consolidated=False).attrs)
        return {
            name: xr.open_dataset(
                path / place, engine="zarr", consolidated=False, cache=False, decode_timedelta=False
            )
            for name, place in places.items()
        }


def _refuse_pickles(file: File, group: str) -> None:
    """A store names its own codecs, and one of them is pickle."""
    folder = file.path / group
    for metadata in [*folder.glob("*/.zarray"), *folder.glob("*/zarr.json")]:
        array = json.loads(metadata.read_bytes())
        codecs = [array.get(key) for key in ("filters", "compressor", "codecs")]
        if "pickle" in json.dumps(codecs).lower():
            raise file.error(f"{metadata.parent.name} is a pickle, which is never loaded")
