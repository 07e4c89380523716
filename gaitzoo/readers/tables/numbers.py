"""Numbers and clock readings from the cells of a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import UTC, datetime

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.tables.table import Line, Table
from gaitzoo.recordings import Array

# Gives a cell's value, or None if the cell should not be there. All but `Names` leave a plain
# number as it is.
Parser = Callable[[str], float | None]

_MISSING = {"", "-", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "#num!", "#value!"}
_TIME_OF_DAY = re.compile(
    r"(.*[ T_])?"  # a date, whose spelling differs from place to place and is not needed
    r"((?P<hours>\d+):)?(?P<minutes>\d+):(?P<seconds>\d\d)"
    r"(:(?P<millis>\d{1,3})|[.,](?P<fraction>\d+))?( ?[AP]M| UTC)?",
    re.IGNORECASE,
)
_WITH_UNIT = re.compile(r"(?P<amount>[\d.,]+) ?(?P<milli>m?)s(?:ec)?")
_LONGEST_CLOCK = 64  # characters


class Names:
    """A parser that gives each distinct text a number: ids may be text, or too long for a float."""

    def __init__(self) -> None:
        self._numbers: dict[str, int] = {}

    def __call__(self, cell: str) -> float:
        return self._numbers.setdefault(cell, len(self._numbers))

    @property
    def texts(self) -> list[str]:
        """Each number's text. A spreadsheet's 2.0 is 2."""
        return [re.sub(r"(?<=\d)[.,]0+$", "", text) for text in self._numbers]


def number(cell: str) -> float | None:
    """A cell's value: NaN if it says that it is empty, and None if it is other text."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan if cell.lower() in _MISSING else None


def clock_reading(cell: str) -> float | None:
    """A number as it is, or the seconds of a time such as `33 ms`, `17:52:28:402` or ISO's."""
    if (value := number(cell)) is not None:
        return value
    with_unit = _WITH_UNIT.fullmatch(cell)
    value = number(with_unit["amount"]) if with_unit else None
    if with_unit and value is not None:
        return value / 1000 if with_unit["milli"] else value
    try:
        moment = datetime.fromisoformat(cell)
    except ValueError:
        return _time_of_day(cell[-_LONGEST_CLOCK:])
    return moment.replace(tzinfo=moment.tzinfo or UTC).timestamp()


def _time_of_day(cell: str) -> float | None:
    if not (found := _TIME_OF_DAY.fullmatch(cell)):
        return None
    parts = found.groupdict("0")
    whole = 3600 * int(parts["hours"]) + 60 * int(parts["minutes"]) + int(parts["seconds"])
    return whole + int(parts["millis"]) / 1000 + float(f"0.{parts['fraction']}")


def without_suffix(name: str) -> str:
    """A picture's name less its `.png` or `.jp2`. A number after a dot stays."""
    return re.sub(r"\.[A-Za-z]\w*$", "", name)


def frame_number(cell: str) -> float | None:
    """A number as it is, or the last one in a name such as `walk2_0017.png`."""
    if (value := number(cell)) is not None:
        return value
    digits = re.findall(r"\d+", without_suffix(cell))
    return float(digits[-1]) if digits else None


def numeric_table(
    table: Table, start: int, columns: Sequence[int], parsers: Mapping[int, Parser] | None = None
) -> Array:
    """Read some columns of a table as numbers.

    Args:
        table: The table.
        start: The first line of data.
        columns: The places, from 0, of the columns to read.
        parsers: How to read those columns that do not hold plain numbers.

    Returns:
        An array (rows, len(columns)). Remarks and repeated headers are left out.

    Raises:
        RecordingError: If a row of numbers holds text, or there is no such row.
    """
    parsers = parsers or {}
    # Most clocks are plain numbers, which NumPy reads far faster than any parser.
    of_names = {column: parser for column, parser in parsers.items() if isinstance(parser, Names)}
    values = table.plain_numbers(start, columns, of_names) if table.is_text else None
    if values is None and (of_names != parsers or not table.is_text):
        values = table.plain_numbers(start, columns, parsers)
    if values is None:
        rows = (_careful_row(line, columns, parsers) for line in table.lines(start))
        values = np.fromiter(filter(None, rows), np.dtype((float, (len(columns),))))
    if not len(values):
        raise RecordingError("the table has no rows of numbers")
    return values


def _careful_row(
    line: Line, columns: Sequence[int], parsers: Mapping[int, Parser]
) -> list[float | None]:
    """A row's values, or nothing for a remark, a line of units or the header again."""
    where, cells = line
    cells = cells + [""] * (max(columns) + 1 - len(cells))
    plain = {column: number(cells[column]) for column in columns if column not in parsers}
    if not any(value is not None and not np.isnan(value) for value in plain.values()):
        # A frame in which nobody was tracked still takes its time.
        is_lost_frame = None not in plain.values() and all(
            clock_reading(cell) is not None for cell in cells
        )
        if not is_lost_frame:
            return []
    values = [plain[c] if c in plain else parsers[c](cells[c]) for c in columns]
    if None in values:
        text = cells[columns[values.index(None)]]
        raise RecordingError(f"line {where}: '{text}' is not a number")
    return values
