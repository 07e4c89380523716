"""Numbers and clock readings from the cells of a table."""

import re
from collections.abc import Callable, Mapping, Sequence
from datetime import datetime

import numpy as np

from gaitzoo.errors import RecordingError
from gaitzoo.readers.coordinates import square_up
from gaitzoo.readers.options import Reading
from gaitzoo.readers.tables import Line, Table
from gaitzoo.recordings import Array, Notes, Skeleton, count

SECONDS_IN = {"s": 1.0, "ms": 1e-3, "us": 1e-6, "ticks": 1e-7, "ns": 1e-9}
PLAUSIBLE_STEP = (1 / 1000, 1 / 4)  # seconds between frames
_GUESSED = "no clock, so {:g} Hz is assumed (see --fps)"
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


def numeric_table(
    table: Table,
    start: int,
    columns: Sequence[int],
    *,
    time: int | None = None,
    names: Mapping[int, Callable[[str], float]] = {},
    is_data: Callable[[list[str]], bool] = any,
) -> Array:
    """The chosen columns of the rows, from line `start` on, that hold data.

    Column `time` may hold clock readings. Those of `names` hold text, which they give a number.
    """

    def clock(cell: str) -> float:
        return float(seconds(cell.strip()))  # type: ignore[arg-type]

    if not names and (grid := table.grid(start)) is not None and max(columns) < grid.shape[1]:
        return grid[:, list(columns)]
    parsers = {**names, **({} if time is None else {time: clock})}
    if (values := table.plain_numbers(start, columns, parsers)) is None:
        lines = (line for line in table.lines(start) if is_data(line[1]))
        rows = (row for line in lines if (row := _careful_row(line, columns, time, names)))
        values = np.fromiter(rows, np.dtype((float, (len(columns),))))
    if not len(values):
        raise RecordingError("the table has no rows of numbers")
    return values


def _careful_row(
    line: Line,
    columns: Sequence[int],
    time: int | None,
    names: Mapping[int, Callable[[str], float]],
) -> list[float | None]:
    where, cells = line
    cells = cells + [""] * (max(columns) + 1 - len(cells))
    values = {c: (seconds if c == time else number)(cells[c]) for c in columns if c not in names}
    lost = all(cells[column].lower() == "nan" for column in values)  # it still takes its time
    if not (lost or any(value is not None and value == value for value in values.values())):
        return []  # a remark, a line of units or the header again
    for column in (column for column, value in values.items() if value is None):
        raise RecordingError(f"line {where}: '{cells[column]}' is not a number")
    return [names[c](cells[c]) if c in names else values[c] for c in columns]


def finished(skeleton: Skeleton, reading: Reading) -> Skeleton:
    """The skeleton in square units, and marked with whatever was guessed."""
    if _GUESSED.format(reading.likely_fps) in skeleton.notes:
        skeleton.guessed_fps = reading.likely_fps
    square_up(skeleton, reading.aspect)
    return skeleton


def frame_times(
    clock: Array | None, frames: int, unit: str | None, reading: Reading, notes: Notes
) -> Array:
    """Seconds, from a clock in `unit` (by default, the one unit that is plausible) or the rate."""
    if clock is not None and unit is None and np.array_equal(clock - clock[0], np.arange(frames)):
        clock = None  # it only counts the frames
    if clock is None:
        if not reading.fps:
            count(notes, _GUESSED.format(reading.likely_fps), 1)
        return np.arange(frames) / (reading.fps or reading.likely_fps)
    steps = np.diff(clock)
    steps = steps[steps > 0]
    if frames < 3:
        return clock * SECONDS_IN[unit or "s"]
    step = np.median(steps) if steps.size else 0
    for name in [unit] if unit else SECONDS_IN:
        if PLAUSIBLE_STEP[0] * (1 if unit else 4) <= step * SECONDS_IN[name] <= PLAUSIBLE_STEP[1]:
            times = clock * SECONDS_IN[name]
            midnights = abs(np.diff(times) + 86400) < 6400
            return times + 86400 * np.r_[0, np.cumsum(midnights)]
    raise RecordingError(
        f"its time column steps by {step:g}, which is no frame rate in {unit or 'any unit'}. "
        "Set time_unit in a --format file, or remove the column and give --fps"
    )
