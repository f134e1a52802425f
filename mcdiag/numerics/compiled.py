"""How kernels are compiled: once, for fixed types, free of the GIL, and cached on disk."""

import sys
from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
from numba.core import event

Function = TypeVar("Function", bound=Callable[..., Any])

# Lets sums be reordered into vector instructions, and leaves NaN and infinity their meaning.
VECTOR_SUMS = {"reassoc", "contract"}


class _ExplainTheWait(event.Listener):  # type: ignore[misc]
    explained = False

    def on_start(self, _: object) -> None:
        if not self.explained:
            self.explained = True
            print("mcdiag: compiling the engine for this machine (first run only)", file=sys.stderr)

    def on_end(self, _: object) -> None:
        pass


_listener = _ExplainTheWait()


def kernel(*signatures: Any, vector_sums: bool = False) -> Callable[[Function], Function]:
    """Compile a function now for each signature."""
    options = {"nogil": True, "error_model": "numpy", "fastmath": vector_sums and VECTOR_SUMS}

    def compile_now(function: Function) -> Function:
        with event.install_listener("numba:compile", _listener):
            try:
                compiled = numba.njit(list(signatures), cache=True, **options)(function)
            except (RuntimeError, OSError):  # neither the install nor the home can be written
                compiled = numba.njit(list(signatures), **options)(function)
        return cast(Function, compiled)

    return compile_now
