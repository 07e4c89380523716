"""The GIST set's files: no header; the time, then `index x y z` for 25 Kinect v2 joints."""

import numpy as np

from gaitzoo.readers.numbers import number, numeric_table
from gaitzoo.readers.tables import Table
from gaitzoo.recordings import Array, Notes, Skeleton, count
from gaitzoo.recordings.joints import LAYOUTS

JOINTS = LAYOUTS["kinect-v2"]
COLUMNS = 1 + 4 * len(JOINTS)
VALUES = [0, *(column for column in range(1, COLUMNS) if column % 4 != 1)]  # all but the indices
MINUTE = 60  # the clock gives the seconds within it


def read_gist(table: Table, start: int, first_row: list[str]) -> Skeleton | None:
    """The walk in a table whose data begin at line `start`, or None if it is not GIST's."""
    if len(first_row) < COLUMNS or any(number(cell) is None for cell in first_row[:COLUMNS]):
        return None
    numbers = numeric_table(table, start, range(COLUMNS))
    has_indices = (numbers[:, 1::4] == np.arange(len(JOINTS))).all(1)
    return gist_skeleton(numbers[:, VALUES]) if has_indices.any() else None


def gist_skeleton(values: Array) -> Skeleton:
    """From the VALUES of a file's rows."""
    steps = np.diff(values[:, 0])
    if np.count_nonzero(steps < 0) > len(steps) / 2:  # saved newest first
        values = values[::-1]
    notes = Notes()
    clock = values[:, 0].copy()
    for wrap in np.flatnonzero(np.diff(clock) < -MINUTE / 2):
        clock[wrap + 1 :] += MINUTE
        count(notes, "wraps of the clock at 60 s", 1)
    return Skeleton(values[:, 1:].reshape(-1, len(JOINTS), 3), JOINTS, clock, notes)
