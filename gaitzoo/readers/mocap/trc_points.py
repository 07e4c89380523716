"""The points of a TRC file: a table with three columns for each marker, below a short header."""

from itertools import islice, pairwise
from pathlib import Path

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.mocap.points import Points, first_rate, is_rate
from gaitzoo.readers.tables.numbers import number, numeric_table
from gaitzoo.readers.tables.table import HEADER_WITHIN, Line, Table
from gaitzoo.recordings import Array, Notes, count

LEADING_COLUMNS = 2  # the frame's number and its time
MOST_CELLS = 2**26  # an hour of 60 markers at 100 Hz
ROUNDING = 0.011  # seconds: times may be written with two decimals


def read_trc(path: Path, fps: float | None = None) -> Points:
    """Read the points of a TRC file. Its counts of markers and frames are often wrong, so unused.

    Args:
        path: The file.
        fps: The frame rate, if the file has neither a rate nor times.

    Raises:
        RecordingError: If it is damaged, has no rate or is over a size limit.
    """
    # The first line holds a path, in whatever encoding the lab's computer had.
    table = Table(path, any_bytes=True)
    top = list(islice(table.lines(), HEADER_WITHIN))
    place = _place_of_labels(top)
    labels = _labels(top[place][1])
    starts = [line for line, cells in top[place + 1 :] if _is_data(cells)]
    if not starts:
        raise RecordingError("it holds no frames")

    notes = Notes()
    width = LEADING_COLUMNS + 3 * len(labels)
    if table.line_count * width > MOST_CELLS:
        raise RecordingError(f"it is over the limit of {MOST_CELLS:,} numbers: cut it into parts")
    count(notes, "frames lost, as the file is cut short", table.drop_cut_line())
    table.fill_empty_cells(starts[0], width)
    values = numeric_table(table, starts[0], range(width))
    values = values[~np.isnan(values).all(1)]
    if not len(values):
        raise RecordingError("it holds no frames")

    stated = _stated(top[:place])
    times = _times(values[:, 0], values[:, 1], number(stated.get("datarate", "")), fps, notes)
    stored = values[:, LEADING_COLUMNS:].reshape(len(values), len(labels), 3)
    return Points(labels, stored, times, stated.get("units", ""), notes=notes)


def _place_of_labels(top: list[Line]) -> int:
    for place, (_, cells) in enumerate(top):
        if cells[0].lower().startswith("frame"):
            return place
    raise RecordingError(
        "it is not a TRC file in UTF-8: no line starts with Frame# and then names the markers"
    )


def _labels(cells: list[str]) -> list[str]:
    """The markers' names. Each should stand over its X column, but some writers close them up."""
    names = _tab_separated(cells)[LEADING_COLUMNS:]
    while names and not names[-1]:
        names.pop()
    if not names:
        raise RecordingError("its markers have no labels: label them in the lab's software")
    if any(names[1::3]) or any(names[2::3]):
        return [name for name in names if name]
    return names[::3]


def _tab_separated(cells: list[str]) -> list[str]:
    """A header may have tabs, though spaces separate the numbers below it."""
    return "\t".join(cells).split("\t")


def _is_data(cells: list[str]) -> bool:
    leading = (number(cell) for cell in _tab_separated(cells)[:LEADING_COLUMNS])
    return any(value is not None and np.isfinite(value) for value in leading)


def _stated(lines: list[Line]) -> dict[str, str]:
    """The header's values, by the lower-case keys on the line above them."""
    for (_, above), (_, below) in pairwise(lines):
        keys = [key.lower() for key in _tab_separated(above)]
        if "datarate" in keys:
            return dict(zip(keys, _tab_separated(below), strict=False))
    return {}


def _times(
    frames: Array, clock: Array, rate: float | None, fps: float | None, notes: Notes
) -> Array:
    """Seconds from the first frame: by the rate, as the clock is rounded, if the two agree."""
    elapsed = frames - frames[0] if (np.diff(frames) > 0).all() else np.arange(len(frames))
    clock = clock - clock[0]
    clock_runs = clock[-1] > 0 and (np.diff(clock) >= 0).all()
    if not (clock_runs and is_rate((len(clock) - 1) / clock[-1])):
        return elapsed / first_rate(rate, fps)
    # The rows of a resampled file may keep the numbers of the camera's frames.
    for steps in (elapsed, np.arange(len(frames))):
        if rate and abs(steps / rate - clock).max() <= ROUNDING:
            return steps / rate
    if is_rate(rate):
        count(notes, "its times disagree with its stated rate, and are used in its place", 1)
    evenly = elapsed * clock[-1] / elapsed[-1]
    return evenly if abs(evenly - clock).max() <= ROUNDING else clock
