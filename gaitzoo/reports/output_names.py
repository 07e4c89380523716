"""Whether a table or a page may take a name. Only an earlier one of its own kind is replaced."""

from collections.abc import Callable, Sequence
from pathlib import Path

from gaitzoo.core.files import check_replaceable

LONGEST_HEADER = 2**20  # characters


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
        with path.open(encoding="utf-8", errors="replace") as file:
            header = file.readline(LONGEST_HEADER).rstrip().split(",")
        first, later = header[: len(first_columns)], header[len(first_columns) :]
        return first == list(first_columns) and all(map(is_later_column, later))

    check_replaceable(path, is_ours, what)
