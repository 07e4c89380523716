"""The GIST set's files: no header; the time, then `index x y z` for 25 Kinect v2 joints."""

import numpy as np

from gaitzoo.joints import LAYOUTS
from gaitzoo.readers.grids import parse_grid
from gaitzoo.recordings import Array, Notes, Skeleton, count

COLUMNS = 101
VALUES = [0, *(column for column in range(1, COLUMNS) if column % 4 != 1)]  # all but the indices


def parse_published(data: bytes) -> Array | None:
    """The VALUES of a file as it was published, or None if it is anything else."""
    if data.count(b"\t", 0, data.find(b"\n")) != COLUMNS - 1:
        return None
    table = parse_grid(data, "\t")
    return table[:, VALUES] if table is not None and is_gist(table) else None


def is_gist(table: Array) -> bool:
    """Whether a table of COLUMNS has the joints' indices where they should be."""
    return bool((table[:, 1::4] == np.arange(25)).all(1).any())


def gist_skeleton(values: Array) -> Skeleton:
    notes = Notes()
    clock = values[:, 0].copy()  # the seconds within the minute
    for wrap in np.flatnonzero(np.diff(clock) < -30):
        clock[wrap + 1 :] += 60
        count(notes, "wraps of the clock at 60 s", 1)
    return Skeleton(values[:, 1:].reshape(-1, 25, 3), LAYOUTS["kinect-v2"], clock, notes)
