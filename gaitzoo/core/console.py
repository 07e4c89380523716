"""Messages and progress bars, on standard error: standard output is for results."""

import threading
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from operator import length_hint

from rich.console import Console
from rich.live import Live
from rich.progress import BarColumn, Progress, TaskProgressColumn, TextColumn, TimeRemainingColumn

# No markup: labels and file names are the user's text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)

# The bars of every thread. A terminal can show only one live display at a time.
_bars = Progress(
    TextColumn("{task.description}", markup=False),
    BarColumn(),
    TaskProgressColumn(),
    TimeRemainingColumn(),
    console=console,
)
_showing = threading.Lock()


def progress[T](items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar that says `what` is being done if there is a terminal to show it."""
    with bar(what, total or length_hint(items) or None) as move_to:
        for done, item in enumerate(items, 1):
            yield item
            move_to(done)


@contextmanager
def bar(what: str, total: float | None) -> Iterator[Callable[[float], None]]:
    """A bar that says `what` is being done. It gives the function that sets how much is done.

    The bar of another thread is seen while the main thread is `showing_bars`.
    """
    task = _bars.add_task(what, total=total)
    try:
        with showing_bars():
            yield lambda done: _bars.update(task, completed=done)
    finally:
        _bars.remove_task(task)


@contextmanager
def showing_bars() -> Iterator[None]:
    """Show every thread's bars for now. Only the main thread knows when no result is printed."""
    is_main = threading.current_thread() is threading.main_thread()
    if not (console.is_terminal and is_main and _showing.acquire(blocking=False)):
        yield
        return
    try:
        with Live(_bars, console=console, transient=True, redirect_stdout=False):
            yield
    finally:
        _showing.release()
