"""A progress bar on standard error, shown only once the work turns out to be long."""

import sys
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager

PATIENCE_SECONDS = 1.0


@contextmanager
def progress(description: str, total: float) -> Iterator[Callable[[float], None]]:
    """Yield a function that takes the amount of work just finished."""
    started, done = time.monotonic(), 0.0
    show: Callable[[float], None] | None = None

    def advance(amount: float) -> None:
        nonlocal done, show
        done += amount
        if show is None and time.monotonic() - started > PATIENCE_SECONDS:
            show = _open_bar(stack, description, total)
        if show is not None:
            show(done)

    with ExitStack() as stack:
        yield advance


def _open_bar(stack: ExitStack, description: str, total: float) -> Callable[[float], None]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(file=sys.stderr)
    watched = console.is_terminal or console.is_jupyter
    bar = Progress(console=console, transient=True, redirect_stdout=False, disable=not watched)
    task = stack.enter_context(bar).add_task(description, total=total)
    return lambda done: bar.update(task, completed=done)
