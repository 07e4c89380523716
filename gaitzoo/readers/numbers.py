"""Numbers and clock readings from the cells of a table."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from itertools import islice

import numpy as np

from gaitzoo.errors import RecordingError
from gaitzoo.readers.options import Reading
from gaitzoo.readers.tables import Line
from gaitzoo.recordings import DEFAULT_FPS, Array, Notes, count

SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
PLAUSIBLE_STEP = (1 / 1000, 1 / 4)  # seconds between frames
_MISSING = {"", "-", "na", "n/a", "#n/a", "null", "none", "-nan(ind)", "#num!", "#value!"}
_CLOCK = re.compile(r"(\d+):(\d\d):(\d\d)(?::(\d{1,3})|[.,](\d+))?")


def number(cell: str) -> float | None:
    """NaN for a cell that says it is empty; None for other text."""
    try:
        return float(cell.replace(",", ".").replace("\N{MINUS SIGN}", "-"))
    except ValueError:
        return np.nan if cell.lower() in _MISSING else None


def seconds(cell: str) -> float | None:
    """A number, a time of day such as 17:52:28:402, or an ISO date and time."""
    if (value := number(cell)) is not None:
        return value
    if clock := _CLOCK.fullmatch(cell):
        hours, minutes, whole, millis = (int(part or 0) for part in clock.groups()[:4])
        return 3600 * hours + 60 * minutes + whole + millis / 1000 + float(f"0.{clock[5] or 0}")
    try:
        return datetime.fromisoformat(cell).timestamp()
    except ValueError:
        return None


def numeric_table(lines: Iterable[Line], columns: Sequence[int], time: int | None = None) -> Array:
    """The chosen columns of the rows that hold data. Column `time` may hold clock readings."""
    chunks, lines = [np.empty((0, len(columns)))], iter(lines)
    while chunk := list(islice(lines, 1024)):
        try:
            chunks.append(np.array([[cells[c] for c in columns] for _, cells in chunk], float))
        except (ValueError, IndexError):
            rows = [row for line in chunk if (row := _careful_row(line, columns, time))]
            chunks.append(np.array(rows).reshape(-1, len(columns)))
    if not len(table := np.concatenate(chunks)):
        raise RecordingError("the table has no rows of numbers")
    return table


def _careful_row(line: Line, columns: Sequence[int], time: int | None) -> list[float | None]:
    where, cells = line
    cells = cells + [""] * (max(columns) + 1 - len(cells))
    values = [seconds(cells[c]) if c == time else number(cells[c]) for c in columns]
    if not any(value is not None and value == value for value in values):
        return []  # a remark, a line of units or the header again
    if None in values:
        raise RecordingError(
            f"line {where}: '{cells[columns[values.index(None)]]}' is not a number"
        )
    return values


def frame_times(
    clock: Array | None, frames: int, unit: str | None, reading: Reading, notes: Notes
) -> Array:
    """Seconds, from a clock in `unit` (by default, the one unit that is plausible) or the rate."""
    if clock is not None and unit is None and np.array_equal(clock - clock[0], np.arange(frames)):
        clock = None  # it only counts the frames
    if clock is None:
        count(notes, f"no clock, so {reading.fps or DEFAULT_FPS:g} Hz is assumed (see --fps)", 1)
        return np.arange(frames) / (reading.fps or DEFAULT_FPS)
    steps = np.diff(clock)
    steps = steps[steps > 0]
    if frames < 3:
        return clock * SECONDS_IN[unit or "s"]
    step = np.median(steps) if steps.size else 0
    for name in [unit] if unit else SECONDS_IN:
        if PLAUSIBLE_STEP[0] * (1 if unit else 4) <= step * SECONDS_IN[name] <= PLAUSIBLE_STEP[1]:
            times = clock * SECONDS_IN[name]
            return times + 86400 * np.r_[0, np.cumsum(np.diff(times) < -80000)]  # past midnight
    raise RecordingError(
        f"its time column steps by {step:g}, which is no frame rate in {unit or 'any unit'}. "
        "Set time_unit in a --format file, or remove the column and give --fps"
    )
