"""Skeletons from text tables and workbooks in which each row is a pose."""

from pathlib import Path

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.gist import read_gist
from gaitzoo.readers.headers import (
    Head,
    Header,
    Joints,
    listed_joints,
    named_header,
    read_head,
    stated_rate,
    trimmed,
)
from gaitzoo.readers.joint_rows import read_joint_rows
from gaitzoo.readers.numbered_columns import advice
from gaitzoo.readers.numbers import Parser, numeric_table
from gaitzoo.readers.options import Reading
from gaitzoo.readers.poses import Poses, to_skeleton
from gaitzoo.readers.side_columns import SideColumns, tracking_state
from gaitzoo.readers.table_format import TableFormat, column_index, load_format
from gaitzoo.readers.tables import Table
from gaitzoo.recordings import Array, Skeleton

_TRUST = ("confidence", "visibility", "state")
_MOST_BEFORE_MARKERS = 2  # Qualisys may write the frame and the time first


def read_skeleton_table(path: Path, reading: Reading) -> Skeleton:
    """Read one walker from a table.

    Args:
        path: A text table or a workbook.
        reading: The options, which may name a format file.

    Raises:
        RecordingError: If neither the table nor the format says where the joints are.
        NothingToScore: If several people walk and none was chosen.
    """
    format, table = load_format(reading), Table(path)
    head = None if format.rows == "joints" else read_head(table)
    header = head and _header(head, format, layout_comes_first=not reading.layout)
    if head and header:
        return to_skeleton(_poses(table, head, header, format), format, reading)
    # Before the search for joints' names in every cell, which takes a hundred times as long.
    if head and (skeleton := read_gist(table, head.start, head.first)):
        return skeleton
    if poses := read_joint_rows(table, format):
        return to_skeleton(poses, format, reading)
    if format.rows == "joints":
        raise RecordingError("no line holds a joint's name and its coordinates")
    if head is None:
        raise RecordingError("the table has no rows of numbers that could be poses")
    if format.layout:
        return to_skeleton(_poses(table, head, _by_position(head, format), format), format, reading)
    raise RecordingError(advice(table, head))


def _header(head: Head, format: TableFormat, layout_comes_first: bool) -> Header | None:
    """A format file's layout overrules a header. The layout option serves only tables with none."""
    if format.layout and layout_comes_first:
        return _by_position(head, format)
    if header := named_header(head, format):
        if any(head.first[len(header.names) :]):
            raise RecordingError(
                f"line {head.start} has more cells than the header. If its commas are "
                "decimal ones, save it with semicolons between the cells"
            )
        return header
    if joints := listed_joints(head, format):
        widths = (len(trimmed(head.first)), len(head.first))
        for before in (width - 3 * len(joints) for width in widths):
            if 0 <= before <= _MOST_BEFORE_MARKERS:
                return Header({"": _in_a_row(joints, before, 3, {"x": 0, "y": 1, "z": 2})})
        raise RecordingError(
            f"it names {len(joints)} markers but has {widths[0]} columns: export x, y and z alone"
        )
    return None


def _by_position(head: Head, format: TableFormat) -> Header:
    dimensions = format.dimensions or (2 if format.confidence == 3 else 3)
    step = format.columns_per_joint or dimensions
    first = column_index(format.first_column or 1, head.names)
    joints, width = format.joints, len(head.first)
    if (needed := first + step * (len(joints) - 1) + dimensions) > width:
        raise RecordingError(f"the format needs {needed} columns, and the table has {width}")
    if format.first_column is None and step * len(joints) not in (width, head.width):
        raise RecordingError(f"the table has {width} columns: give first_column in a --format file")
    offsets = {axis: offset for offset, axis in enumerate("xyz"[:dimensions])}
    if format.confidence:
        # Only MediaPipe writes a fourth number beside a depth, and it is a visibility.
        offsets["visibility" if format.confidence > 3 else "confidence"] = format.confidence - 1
    return Header({"": _in_a_row(joints, first, step, offsets)}, head.names)


def _in_a_row(joints: list[str], first: int, step: int, offsets: dict[str, int]) -> Joints:
    return {
        joint: {part: first + step * place + offset for part, offset in offsets.items()}
        for place, joint in enumerate(joints)
        if joint
    }


def _poses(table: Table, head: Head, header: Header, format: TableFormat) -> Poses:
    all_parts = [parts for joints in header.people.values() for parts in joints.values()]
    taken = sorted({place for parts in all_parts for place in parts.values()})
    side = SideColumns(head, header.names, taken, format)
    states: dict[int, Parser] = {p["state"]: tracking_state for p in all_parts if "state" in p}
    values = numeric_table(table, head.start, [*taken, *side.parsers], states | side.parsers)

    # One more column, of NaN, stands for whatever the table lacks.
    numbers = np.c_[values[:, : len(taken)], np.full(len(values), np.nan)]
    index = {place: index for index, place in enumerate(taken)}
    joints = list(dict.fromkeys(joint for own in header.people.values() for joint in own))

    def gathered(parts: str | tuple[str, ...]) -> Array:
        """(rows x people, joints, parts)"""
        wanted = [
            [
                [index.get(own.get(joint, {}).get(part, -1), -1) for part in parts]
                for joint in joints
            ]
            for own in header.people.values()
        ]
        return numbers[:, wanted].reshape(-1, len(joints), len(parts))

    present = {part for parts in all_parts for part in parts}
    axes = "xyz"[: format.dimensions or (3 if "z" in present else 2)]
    poses = Poses(gathered(axes), joints, fps=stated_rate(head.above))
    if present & set(_TRUST):
        poses.confidence = np.fmin.reduce(gathered(_TRUST), axis=-1)
        poses.is_visibility = "visibility" in present
    side.describe(poses, np.repeat(values[:, len(taken) :], len(header.people), axis=0))
    if len(header.people) > 1:
        poses.people = np.tile(list(header.people), len(values))
    return poses
