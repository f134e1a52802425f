"""A progress bar on standard error, for a loop that turns out to be long."""

from collections.abc import Iterator
from time import monotonic

PATIENCE_SECONDS = 1.0


def with_progress(steps: range) -> Iterator[int]:
    deadline = monotonic() + PATIENCE_SECONDS
    for done, step in enumerate(steps):
        if monotonic() > deadline:
            yield from _under_bar(steps, done)
            return
        yield step


def _under_bar(steps: range, done: int) -> Iterator[int]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    watched = console.is_terminal or console.is_jupyter
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not watched
    ) as bar:
        yield from bar.track(steps[done:], len(steps), completed=done, description="Sampling")
