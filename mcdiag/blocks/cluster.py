"""Join a running `dask.distributed` cluster."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from mcdiag import __version__
from mcdiag.errors import InputError

CONNECT_SECONDS = 5

_clients: list[Any] = []


@contextmanager
def joined(address: str) -> Iterator[None]:
    """Within this, the workers of the scheduler at `address` read and compute netCDF and Zarr."""
    try:
        import dask
        from distributed import Client
    except ImportError as error:
        raise InputError("joining a cluster needs mcdiag's `dask` extra") from error
    if not address.strip():  # Dask would start a cluster of its own
        raise InputError("the Dask scheduler's address is empty")
    try:
        # As the default, a client that fails to connect would leave Dask's settings changed.
        client = Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address}: {error}") from error
    with client, dask.config.set(scheduler=client.get):
        _check_workers(client)
        _clients.append(client)
        try:
            yield
        finally:
            _clients.remove(client)


def current_client() -> Any:
    """None outside `joined`."""
    return _clients[-1] if _clients else None


def _check_workers(client: Any) -> None:
    # A lambda travels whole, so a worker without mcdiag can still run it and say so.
    versions = client.run(lambda: __import__("mcdiag").__version__, on_error="return")
    for worker, found in versions.items():
        if found != __version__:
            raise InputError(f"the Dask worker {worker} needs mcdiag {__version__}, not: {found}")
