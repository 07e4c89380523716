"""A conformance check for the authors of data sets."""

from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gaitzoo.core.errors import NothingToScore
from gaitzoo.data.dataset import Row
from gaitzoo.data.sources import dataset
from gaitzoo.readers import Reading, read
from gaitzoo.readers.media.archives import in_archive
from gaitzoo.readers.options import reading_options
from gaitzoo.testing.expecting import checking, expect


def check_dataset(name: str, root: str | Path, **settings: Any) -> None:
    """Check that a data set lists each recording once, in a stable order, and only in its layout.

    Args:
        name: The data set's registered name.
        root: A folder in its layout. A few recordings will do.
        **settings: Its settings, as in a recipe.

    Raises:
        AssertionError: If it does not conform. The message says how.
    """
    with checking(f"data set '{name}'"), TemporaryDirectory() as other:
        layout = dataset(name, settings)
        expect(getattr(layout, "layout", ""), "it has no `layout`, the example path for messages")
        rows = list(layout.scan(Path(root)))
        expect(rows, f"it finds nothing in {root}")
        for row in rows:
            _check_row(row)
        expect(len({row.path for row in rows}) == len(rows), "it lists a path twice")
        expect(rows == list(layout.scan(Path(root))), "a second scan gives other rows or order")
        # Every data set is shown a folder whose layout is not known.
        Path(other, "notes.md").touch()
        expect(not list(layout.scan(Path(other))), "it finds rows in a folder of other things")
        with suppress(NothingToScore):
            read(rows[0].path, rows[0].options(Reading()))


def _check_row(row: Row) -> None:
    expect(isinstance(row, Row), f"it yields a {type(row).__name__}, not a gaitzoo.Row")
    expect(isinstance(row.path, Path), f"the path {row.path!r} is not a pathlib.Path")
    expect(row.path.exists() or in_archive(row.path), f"{row.path} does not exist")
    for column in ("label", "subject", "recording"):
        value = getattr(row, column)
        expect(value and isinstance(value, str), f"the {column} of {row.path.name} is not text")
    reading_options(row.reading)
