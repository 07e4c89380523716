"""Messages and progress bars, on standard error: standard output is for results."""

from collections.abc import Iterable, Iterator
from typing import TypeVar

from rich.console import Console
from rich.progress import track

T = TypeVar("T")

# No markup: labels and file names are the user's text.
console = Console(stderr=True, markup=False, highlight=False, emoji=False, soft_wrap=True)


def progress(items: Iterable[T], what: str, total: int | None = None) -> Iterator[T]:
    """The items, with a bar that says `what` is being done if there is a terminal to show it."""
    hidden = not console.is_terminal
    yield from track(items, what, total, console=console, transient=True, disable=hidden)
