"""pandas DataFrames as the files that they stand for. pandas itself is never imported here."""

import re
import sys
from pathlib import Path
from typing import Any

import numpy as np

from gaitzoo.readers.options import Reading

_BLANK_NAME = re.compile(r"Unnamed: \d+(_level_\d+)?")  # what pandas makes of an empty header cell


def is_dataframe(value: object) -> bool:
    """Whether a value is a pandas DataFrame. A program that has one has imported pandas."""
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(value, pandas.DataFrame)


def write_dataframe(dataframe: Any, path: Path, reading: Reading) -> None:
    """Write a DataFrame of poses as CSV, with its index first if that says anything."""
    table = dataframe.rename(columns=_as_in_the_file)
    if table.index.names == [None] and table.index.dtype.kind in "mM":
        table = table.rename_axis(index="time")
    has_levels = table.columns.nlevels > 1
    if any(name is not None for name in table.index.names):
        # An index that is a column too, as `set_index(..., drop=False)` leaves it, is there once.
        is_repeated = all(name in table.columns for name in table.index.names)
        table = table.reset_index(drop=is_repeated, col_level=-1, allow_duplicates=True)
    # DeepLabCut's levels are named above the index.
    has_named_levels = has_levels and any(table.columns.names)
    table.to_csv(path, index=has_named_levels or _index_may_time_rows(table, reading))


def _as_in_the_file(name: object) -> object:
    return "" if isinstance(name, str) and _BLANK_NAME.fullmatch(name) else name


def _index_may_time_rows(table: Any, reading: Reading) -> bool:
    """Whether an index with no name may be a clock, or frame numbers with gaps or out of order."""
    # Where joints are found by their columns' places, one more column would shift them all.
    goes_by_place = reading.format or reading.layout or table.columns.dtype.kind in "iu"
    return not goes_by_place and not np.array_equal(table.index, np.arange(len(table)))
