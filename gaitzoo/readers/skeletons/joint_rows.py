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
    LEAST_JOINTS,
    Head,
    part_named,
    stated_rate,
    trimmed,
    words,
)
from gaitzoo.readers.skeletons.poses import Poses, unlabelled_poses
from gaitzoo.readers.skeletons.side_columns import Names, SideColumns, tracking_state
from gaitzoo.readers.tables.numbers import Parser, number, numeric_table
from gaitzoo.readers.tables.table import HEADER_WITHIN, Table
from gaitzoo.recordings import Array, count

MOST_JOINTS = 600  # MediaPipe's body, face and hands have 543
MOST_EMPTY = 50  # places in the poses for each line of the table, lest a small file fill memory
# If the joints' order changes from frame to frame, it seems to start again far too often.
MOST_RESTARTS = 1.25
_JOINT_COLUMN = re.compile("(joint|landmark|keypoint|kpt?|bodypart|point)(id|idx|index|type|name)?")


@dataclass
class _Columns:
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
    pose_of_line = _poses_by_key(lines, places)
    if pose_of_line is None:
        pose_of_line = _poses_by_order(places)
        # A file that starts in the middle of a frame would look just the same.
        if np.count_nonzero(pose_of_line == pose_of_line[-1]) < len(np.unique(places)):
            count(
                lines.notes,
                "last frame cut short, so the first line is assumed to start a frame",
                1,
            )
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


def _find_columns(table: Table, format: TableFormat) -> _Columns | None:
    """By a header that has x and y, or else by where the joints' names are."""
    lines = list(islice(table.lines(), 2 * HEADER_WITHIN))
    rows = [cells for _, cells in lines]
    parts: dict[str, int] = {}
    names: list[str] = []
    for cells in rows:
        found = {part: place for place, cell in enumerate(cells) if (part := part_named(cell))}
        if {"x", "y"} <= set(found):
            names, parts = cells, found
            break

    sightings = {(k, format.joint(cell)) for cells in rows for k, cell in enumerate(cells)}
    named = Counter(place for place, name in sightings if name)
    joint, distinct = named.most_common(1)[0] if named else (0, 0)
    is_numbered = distinct < LEAST_JOINTS
    if format.rows == "joints" and format.first_column:
        joint, is_numbered = column_index(format.first_column, names) - 1, not distinct
        parts = {} if parts.get("x") != joint + 1 else parts
    elif is_numbered:
        titles = ["".join(words(name)) for name in names]
        joint = next((k for k, title in enumerate(titles) if _JOINT_COLUMN.fullmatch(title)), -1)
        if joint < 0:
            return None

    x = parts.get("x", joint + 1)
    for place, (line, cells) in enumerate(lines):
        if len(cells) <= max(joint, x + 1) or number(cells[x]) is None or not cells[joint]:
            continue
        if cells[joint].isdigit() if is_numbered else format.joint(cells[joint]):
            if not parts:
                deep = len(trimmed(cells)) > x + 2 and number(cells[x + 2]) is not None
                axes = "xyz"[: format.dimensions or (3 if deep else 2)]
                parts, names = {axis: x + k for k, axis in enumerate(axes)}, []
                if format.rows != "joints" and len(trimmed(cells)) > x + 4:
                    return None  # too many numbers to tell which is which
            ordered = {part: parts[part] for part in sorted(parts, key=lambda p: p not in "xyz")}
            head = Head(rows[:place], line, cells)
            return _Columns(head, names, joint, ordered, is_numbered)
    return None


def _joint_places(
    texts: list[str], is_numbered: bool, format: TableFormat
) -> tuple[list[str] | None, Array]:
    """The joints' names, if they have any, and the place among them of each text; -1 for none."""
    if is_numbered:
        numbers = np.array(
            [int(t) if t.isdecimal() and int(t[:9]) < MOST_JOINTS else -1 for t in texts]
        )
        return None, numbers - numbers[numbers >= 0].min(initial=1)
    ours = [format.joint(text) for text in texts]
    joints = [joint for joint in dict.fromkeys(ours) if joint]
    return joints, np.array([joints.index(joint) if joint else -1 for joint in ours])


def _labelled(values: Array, parts: list[str], format: TableFormat, has_header: bool) -> Poses:
    if not has_header:
        return unlabelled_poses(values, format)
    axes = [parts.index(axis) for axis in "xyz"[: format.dimensions or 3] if axis in parts]
    poses = Poses(values[..., axes], is_visibility="visibility" in parts)
    if trust := [place for place, part in enumerate(parts) if part not in "xyz"]:
        poses.confidence = np.fmin.reduce(values[..., trust], axis=-1)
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
