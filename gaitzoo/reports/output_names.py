"""Whether a table or a page may take a name. Only an earlier one of its own kind is replaced."""

from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Literal

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import check_replaceable

LONGEST_HEADER = 2**20  # characters
HEAD_LENGTH = 512  # characters at the top of a page, within which it says what made it
# How version 0.1, which wrote no generator tag, began a page of predictions.
_UNTAGGED_PREDICTIONS = (
    """content="default-src 'none'; img-src data:; style-src 'unsafe-inline'">\n"""
    "<title>Predictions of "
)


def check_page_name(path: Path, kind: Literal["prediction", "measure"]) -> None:
    """Refuse a name for a page if any file but an earlier page of that kind has it.

    Raises:
        GaitzooError: If writing there would destroy something.
    """
    marks = [f'<meta name="generator" content="gaitzoo {kind}">']
    if kind == "prediction":
        marks.append(_UNTAGGED_PREDICTIONS)

    def is_ours(path: Path) -> bool:
        with path.open(encoding="utf-8", errors="replace") as file:
            head = file.read(HEAD_LENGTH)
        return head.startswith("<!doctype html>") and any(mark in head for mark in marks)

    check_replaceable(path, is_ours, "report" if kind == "prediction" else "gait report")


def check_apart(table: Path | None, page: Path | None) -> None:
    """Refuse one name for both a table and a page, before the work rather than after it."""
    if table and page and table.resolve() == page.resolve():
        raise GaitzooError("--out and --report name the same file: give each a name of its own.")


def header_of(path: Path) -> list[str]:
    """The names in the first line of a file that may be one of our tables."""
    with path.open(encoding="utf-8", errors="replace") as file:
        return file.readline(LONGEST_HEADER).rstrip().split(",")


def check_table_name(
    path: Path, first_columns: Sequence[str], is_later_column: Callable[[str], bool], what: str
) -> None:
    """Refuse a name that any other file has. A column that the user has added makes it theirs.

    Args:
        path: Where the user asked for the table.
        first_columns: Those that every table of this kind starts with.
        is_later_column: Whether a column of some name may follow them.
        what: The kind of table, for the message.

    Raises:
        GaitzooError: If writing there would destroy something.
    """

    def is_ours(path: Path) -> bool:
        header = header_of(path)
        first, later = header[: len(first_columns)], header[len(first_columns) :]
        return first == list(first_columns) and all(map(is_later_column, later))

    check_replaceable(path, is_ours, what)
