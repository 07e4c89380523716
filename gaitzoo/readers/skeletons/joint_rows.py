"""Poses from tables in which each line is one joint of one frame."""

import re
from collections import Counter
from dataclasses import dataclass
from itertools import islice

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.format_file import TableFormat, column_index
from gaitzoo.readers.skeletons.clocks import Clock, runs_without_repeats
from gaitzoo.readers.skeletons.headers import (
    AXES,
    LEAST_JOINTS,
    Head,
    part_named,
    stated_rate,
    trimmed,
    words,
)
from gaitzoo.readers.skeletons.poses import VALUES_A_JOINT, Poses, unlabelled_poses
from gaitzoo.readers.skeletons.side_columns import SideColumns, tracking_state
from gaitzoo.readers.tables.numbers import Names, Parser, number, numeric_table
from gaitzoo.readers.tables.table import HEADER_WITHIN, Table
from gaitzoo.recordings import Array, count

MOST_JOINTS = 600  # MediaPipe's body, face and hands have 543
MOST_EMPTY = 50  # places in the poses for each line of the table, lest a small file fill memory
# If the joints' order changes from frame to frame, it seems to start again far too often.
MOST_RESTARTS = 1.25
_JOINT_COLUMN = re.compile("(joint|landmark|keypoint|kpt?|bodypart|point)(id|idx|index|type|name)?")


@dataclass
class _Columns:
    """Where a line's joint is, and each part of it, such as x or a confidence."""

    head: Head
    names: list[str]
    joint: int
    parts: dict[str, int]
    is_numbered: bool = False  # whether the joints have numbers for names


def has_joint_rows(table: Table, format: TableFormat) -> bool:
    """Whether each line of a table is one joint."""
    return _find_columns(table, format) is not None


def read_joint_rows(table: Table, format: TableFormat) -> Poses | None:
    """The poses in a table of a joint a line, or None if it is not such a table.

    Raises:
        RecordingError: If it is, but its lines cannot be gathered into poses.
    """
    columns = _find_columns(table, format)
    if columns is None:
        return None
    head, taken = columns.head, [columns.joint, *columns.parts.values()]
    side, texts = SideColumns(head, columns.names, taken, format), Names()
    parsers: dict[int, Parser] = {columns.joint: texts, **side.parsers}
    if "state" in columns.parts:
        parsers[columns.parts["state"]] = tracking_state
    rows = numeric_table(table, head.start, [*taken, *side.parsers], parsers)

    joints, places = _joint_places(texts.texts, columns.is_numbered, format)
    places = places[rows[:, 0].astype(int)]
    rows, places = rows[places >= 0], places[places >= 0]
    lines = Poses(rows[:, None, 1 : len(taken)], fps=stated_rate(head.above))
    side.describe(lines, rows[:, len(taken) :])
    pose_of_line = _pose_of_each_line(lines, places)
    shape = (pose_of_line.max() + 1, places.max() + 1)
    if shape[0] * shape[1] > MOST_EMPTY * len(rows):
        raise RecordingError("its lines each hold a joint, but do not make up whole poses")
    values = np.full((*shape, len(columns.parts)), np.nan)
    values[pose_of_line, places] = lines.positions[:, 0]

    poses = _labelled(values, list(columns.parts), format, bool(columns.names))
    first_lines = np.unique(pose_of_line, return_index=True)[1]
    poses.joints, poses.fps, poses.notes = joints, lines.fps, lines.notes
    poses.clock = _at(lines.clock, first_lines)
    # A number for each line, as pandas writes, is no frame number.
    poses.frames = _at(lines.frames, first_lines) if _is_shared(lines.frames) else None
    poses.people = None if lines.people is None else lines.people[first_lines]
    return poses


def _pose_of_each_line(lines: Poses, joints: Array) -> Array:
    """By the lines' frames and people or, if they have none, by the order of their joints."""
    poses = _poses_by_key(lines, joints)
    if poses is not None:
        return poses
    poses = _poses_by_order(joints)
    # A file that starts in the middle of a frame would look just the same.
    if np.count_nonzero(poses == poses[-1]) < len(np.unique(joints)):
        note = "last frame cut short, so the first line is assumed to start a frame"
        count(lines.notes, note, 1)
    return poses


def _find_columns(table: Table, format: TableFormat) -> _Columns | None:
    """By a header that has x and y, or else by where the joints' names are."""
    lines = list(islice(table.lines(), 2 * HEADER_WITHIN))
    rows = [cells for _, cells in lines]
    names, parts = _header(rows)
    joint, distinct_names = _column_of_names(rows, format)
    is_numbered = distinct_names < LEAST_JOINTS
    if format.rows == "joints" and format.first_column:
        joint, is_numbered = column_index(format.first_column, names) - 1, not distinct_names
        if parts.get("x") != joint + 1:
            parts = {}
    elif is_numbered:
        titled = [
            k for k, name in enumerate(names) if _JOINT_COLUMN.fullmatch("".join(words(name)))
        ]
        if not titled:
            return None
        joint = titled[0]

    x = parts.get("x", joint + 1)
    is_joint = str.isdigit if is_numbered else format.joint
    for place, (line, cells) in enumerate(lines):
        has_coordinates = len(cells) > max(joint, x + 1) and number(cells[x]) is not None
        if not (has_coordinates and cells[joint] and is_joint(cells[joint])):
            continue
        if not parts:
            values = trimmed(cells)[x:]
            if format.rows != "joints" and len(values) > max(VALUES_A_JOINT):
                return None  # too many numbers to tell which is which
            has_depth = len(values) > 2 and number(values[2]) is not None
            axes = AXES[: format.dimensions or (3 if has_depth else 2)]
            names, parts = [], {axis: x + offset for offset, axis in enumerate(axes)}
        axes_first = dict(sorted(parts.items(), key=lambda part: part[0] not in AXES))
        return _Columns(Head(rows[:place], line, cells), names, joint, axes_first, is_numbered)
    return None


def _header(rows: list[list[str]]) -> tuple[list[str], dict[str, int]]:
    """The first row that names an x and a y, with the place of each part. Empty if none does."""
    for cells in rows:
        parts = {part: place for place, part in enumerate(map(part_named, cells)) if part}
        if {"x", "y"} <= set(parts):
            return cells, parts
    return [], {}


def _column_of_names(rows: list[list[str]], format: TableFormat) -> tuple[int, int]:
    """The place of the column that names the most joints, and how many it names."""
    sightings = {(place, format.joint(cell)) for cells in rows for place, cell in enumerate(cells)}
    joints_named = Counter(place for place, joint in sightings if joint)
    return joints_named.most_common(1)[0] if joints_named else (0, 0)


def _joint_places(
    texts: list[str], is_numbered: bool, format: TableFormat
) -> tuple[list[str] | None, Array]:
    """The joints' names, if they have any, and the place among them of each text; -1 for none."""
    if is_numbered:
        numbers = np.array([_joint_number(text) for text in texts])
        return None, numbers - numbers[numbers >= 0].min(initial=1)
    ours = [format.joint(text) for text in texts]
    joints = [joint for joint in dict.fromkeys(ours) if joint]
    return joints, np.array([joints.index(joint) if joint else -1 for joint in ours])


def _joint_number(text: str) -> int:
    """A joint's number, or -1 for any other text."""
    return int(float(text)) if text.isdecimal() and float(text) < MOST_JOINTS else -1


def _labelled(values: Array, parts: list[str], format: TableFormat, has_header: bool) -> Poses:
    if not has_header:
        return unlabelled_poses(values, format)
    axes = [parts.index(axis) for axis in AXES[: format.dimensions or 3] if axis in parts]
    poses = Poses(values[..., axes], is_visibility="visibility" in parts)
    confidences = [place for place, part in enumerate(parts) if part not in AXES]
    if confidences:
        poses.confidence = np.fmin.reduce(values[..., confidences], axis=-1)
    return poses


def _at(clock: Clock | None, rows: Array) -> Clock | None:
    return clock and Clock(clock.readings[rows], clock.unit, clock.name)


def _is_shared(clock: Clock | None) -> bool:
    """Whether a pose's lines have one reading between them."""
    return (
        clock is not None and len(np.unique(clock.readings)) <= len(clock.readings) / LEAST_JOINTS
    )


def _poses_by_key(lines: Poses, joints: Array) -> Array | None:
    """Each line's pose, by its frame and person, in the order that the poses first appear."""
    key = next((clock for clock in (lines.frames, lines.clock) if _is_shared(clock)), None)
    if key is None:
        return None
    people = lines.people if lines.people is not None else np.zeros(len(joints))
    groups = _numbered(_numbered(key.readings) * len(joints) + _numbered(people))
    # A joint that comes again within a group belongs to another pose.
    slots = groups * MOST_JOINTS + joints
    order = np.argsort(slots, kind="stable")
    repeats = np.empty(len(joints), int)
    repeats[order] = np.arange(len(joints)) - np.searchsorted(slots[order], slots[order])
    _, first_lines, poses = np.unique(
        groups * len(joints) + repeats, return_index=True, return_inverse=True
    )
    return _numbered(first_lines[poses])


def _numbered(values: Array) -> Array:
    """Each value's rank among the distinct ones."""
    return np.unique(values, return_inverse=True)[1]


def _poses_by_order(joints: Array) -> Array:
    """Each line's pose. One ends where the joints' order starts again, whichever are left out."""
    by_repeats = runs_without_repeats(joints.tolist())
    order = joints[by_repeats == np.bincount(by_repeats).argmax()]  # of the first full frame
    if not np.isin(joints, order).all():
        return by_repeats
    places = np.zeros(order.max() + 1, int)
    places[order] = np.arange(len(order))
    by_order = np.r_[0, np.cumsum(np.diff(places[joints]) <= 0)]
    return by_order if by_order[-1] < MOST_RESTARTS * by_repeats[-1] else by_repeats
