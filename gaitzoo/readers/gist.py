"""The GIST set's files: no header; the time, then `index x y z` for 25 Kinect v2 joints."""

import re

import numpy as np

from gaitzoo.joints import LAYOUTS
from gaitzoo.recordings import Array, Notes, Skeleton, count

COLUMNS = 101
_FIRST_LINE = re.compile(rb"[^\t\n]+\t0(\.0)?(\t[^\t\n]+){3}\t1(\.0)?\t")


def parse_published(data: bytes) -> Array | None:
    """The numbers of a file as it was published, or None if it is anything else.

    They are parsed as one long column: setting up 101 takes longer than reading them.
    """
    if not _FIRST_LINE.match(data):
        return None
    import polars

    cells = data.replace(b"\t", b"\n")
    try:
        column = polars.read_csv(cells, has_header=False, schema={"cell": polars.Float64})["cell"]
    except polars.exceptions.PolarsError:
        return None
    numbers = column.drop_nulls().to_numpy()
    table = numbers.reshape(-1, COLUMNS) if len(numbers) % COLUMNS == 0 else None
    return table if table is not None and is_gist(table) else None


def is_gist(table: Array) -> bool:
    """Whether the joints' indices are where they should be, in the first frame and the last."""
    if table.shape[1] != COLUMNS:
        return False
    indices = table[[0, -1], 1::4]
    return bool(((indices == np.arange(25)) | (indices == 0)).all() and indices.any())


def gist_skeleton(table: Array) -> Skeleton:
    notes = Notes()
    # The clock is the seconds within the minute.
    wraps = np.r_[0, np.cumsum(np.diff(table[:, 0]) < -30)]
    count(notes, "wraps of the clock at 60 s", wraps[-1])
    positions = table[:, 1:].reshape(-1, 25, 4)[..., 1:]
    return Skeleton(positions, LAYOUTS["kinect-v2"], table[:, 0] + 60 * wraps, notes)
