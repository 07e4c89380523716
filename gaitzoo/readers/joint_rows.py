"""Skeletons from tables in which each line is one joint of one frame."""

from functools import cache

import numpy as np

from gaitzoo.errors import RecordingError
from gaitzoo.readers.numbers import finished, frame_times, numeric_table
from gaitzoo.readers.options import Reading
from gaitzoo.readers.table_format import TableFormat, column_index
from gaitzoo.readers.tables import Table
from gaitzoo.recordings import Array, Notes, Skeleton, count


def read_joint_rows(table: Table, format: TableFormat, reading: Reading) -> Skeleton:
    name, dimensions = column_index(format.first_column or 2, []) - 1, format.dimensions or 3
    time = column_index(format.time, []) if format.time else None
    joints: dict[str, int] = {}

    @cache
    def joint_number(cell: str) -> float:
        joint = format.joint(cell.strip())
        return joints.setdefault(joint, len(joints)) if joint else -1

    def is_data(cells: list[str]) -> bool:
        return len(cells) > name + dimensions and joint_number(cells[name]) >= 0

    start = next((where for where, cells in table.lines() if is_data(cells)), None)
    if start is None:
        raise RecordingError("no line holds a joint's name and its coordinates")
    columns = [*range(name, name + 1 + dimensions), *([] if time is None else [time])]
    rows = numeric_table(
        table, start, columns, time=time, names={name: joint_number}, is_data=is_data
    )
    rows = rows[rows[:, 0] >= 0]
    numbers = rows[:, 0].astype(int)
    frames = _frames(numbers)
    positions = np.full((frames[-1] + 1, len(joints), dimensions), np.nan)
    positions[frames, numbers] = rows[:, 1 : 1 + dimensions]
    notes = Notes()
    # A file that starts in the middle of a frame would look just the same.
    cut_short = np.count_nonzero(frames == frames[-1]) < len(np.unique(numbers))
    count(notes, "last frame cut short, so the first line is assumed to start a frame", cut_short)
    clock = None if time is None else rows[np.diff(frames, prepend=-1) > 0, -1]
    times = frame_times(clock, len(positions), format.time_unit, reading, notes)
    return finished(Skeleton(positions, list(joints), times, notes), reading)


def _frames(joints: Array) -> Array:
    """Each line's frame. One ends where the joints' order starts again, whichever are left out."""
    by_repeats = _frames_by_repeats(joints.tolist())
    order = joints[by_repeats == np.bincount(by_repeats).argmax()]  # of the first full frame
    if not np.isin(joints, order).all():
        return by_repeats
    places = np.zeros(order.max() + 1, int)
    places[order] = np.arange(len(order))
    by_order = np.r_[0, np.cumsum(np.diff(places[joints]) <= 0)]
    # If the order changes from frame to frame, it seems to start again far too often.
    return by_order if by_order[-1] < 1.25 * by_repeats[-1] else by_repeats


def _frames_by_repeats(joints: list[int]) -> Array:
    """Each line's frame, if one ends where a joint comes round again."""
    frames, frame, last_in = [], 0, dict.fromkeys(joints, -1)
    for joint in joints:
        frame += last_in[joint] == frame
        last_in[joint] = frame
        frames.append(frame)
    return np.array(frames)
