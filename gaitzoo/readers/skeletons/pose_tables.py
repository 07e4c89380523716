"""Skeletons from text tables and workbooks."""

from collections.abc import Sequence
from itertools import islice
from pathlib import Path

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.format_file import TableFormat, column_index, load_format
from gaitzoo.readers.options import Reading
from gaitzoo.readers.skeletons.headers import (
    AXES,
    Head,
    Header,
    Joints,
    listed_joints,
    named_header,
    read_head,
    stated_rate,
    trimmed,
)
from gaitzoo.readers.skeletons.joint_rows import has_joint_rows, read_joint_rows
from gaitzoo.readers.skeletons.numbered_columns import advice
from gaitzoo.readers.skeletons.poses import Poses, to_skeleton
from gaitzoo.readers.skeletons.side_columns import SideColumns, tracking_state
from gaitzoo.readers.tables.numbers import Parser, numeric_table
from gaitzoo.readers.tables.table import HEADER_WITHIN, TABLE_SUFFIXES, Table
from gaitzoo.recordings import Array, Skeleton

LEAST_UNNAMED_COLUMNS = 24  # x and y of a trunk and four limbs; a narrower table is something else
ESTIMATOR_COLUMN = "gaitzoo_estimator"  # in a table that `gaitzoo poses` wrote
_FILE_COLUMNS = ("path", "input")
_CONFIDENCE_PARTS = ("confidence", "visibility", "state")
_MOST_BEFORE_MARKERS = 2  # Qualisys may write the frame and the time first


class PoseTable(Reader):
    """Text tables and workbooks, with a pose or a joint in each row."""

    suffixes = TABLE_SUFFIXES
    priority = GENERAL

    def is_recording(self, path: Path) -> bool:
        """Whether it holds poses. Notes, manifests and tables of results do not."""
        table = Table(path, top_only=True)
        if names_joints(table):
            return True
        head = read_head(table)
        if head is None:
            return next(table.lines(), None) is None  # an empty file is a fault worth reporting
        return head.width >= LEAST_UNNAMED_COLUMNS and not lists_files(table)

    def read(self, path: Path, reading: Reading) -> Skeleton:
        """Read one walker from a table.

        Raises:
            RecordingError: If neither the table nor the format file says where the joints are.
            NothingToScore: If several people walk and none was chosen.
        """
        format = load_format(reading)
        poses = _table_poses(Table(path), format, layout_comes_first=not reading.layout)
        return to_skeleton(poses, format, reading)


def names_joints(table: Table) -> bool:
    """Whether the top of a table says where its joints are, with no format file."""
    format, head = TableFormat(), read_head(table)
    if head is None:  # there may be a header, and then frames in which nobody was seen
        head = Head([cells for _, cells in islice(table.lines(), HEADER_WITHIN)], 0, [])
    try:
        has_header = named_header(head, format) or listed_joints(head, format)
    except RecordingError:
        return True  # it names one twice
    return bool(has_header) or has_joint_rows(table, format)


def lists_files(table: Table) -> bool:
    """Whether a table has a column of files, as a manifest and a table of predictions do."""
    top = islice(table.lines(), HEADER_WITHIN)
    return any(cell.lower() in _FILE_COLUMNS for _, cells in top for cell in cells)


def _table_poses(table: Table, format: TableFormat, layout_comes_first: bool) -> Poses:
    head = None if format.rows == "joints" else read_head(table)
    if head and (header := _header(head, format, layout_comes_first)):
        return _poses(table, head, header, format)
    if poses := read_joint_rows(table, format):
        return poses
    if format.rows == "joints":
        raise RecordingError("no line holds a joint's name and its coordinates")
    if head is None:
        raise RecordingError("the table has no rows of numbers that could be poses")
    if format.layout:
        return _poses(table, head, _by_position(head, format), format)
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
    joints = listed_joints(head, format)
    return _listed_markers(head, joints) if joints else None


def _listed_markers(head: Head, joints: list[str]) -> Header:
    """The columns of markers that are named once, and whose x, y and z fill the end of each row."""
    filled = len(trimmed(head.first))
    for width in (filled, len(head.first)):
        before = width - len(AXES) * len(joints)
        if 0 <= before <= _MOST_BEFORE_MARKERS:
            return Header({"": _in_a_row(joints, before, len(AXES), _offsets(AXES))})
    raise RecordingError(
        f"it names {len(joints)} markers but has {filled} columns: export x, y and z alone"
    )


def _offsets(parts: Sequence[str]) -> dict[str, int]:
    return {part: offset for offset, part in enumerate(parts)}


def _by_position(head: Head, format: TableFormat) -> Header:
    """The columns of the format file's layout, whatever the header says."""
    dimensions = format.dimensions or (2 if format.confidence == 3 else 3)
    step = format.columns_per_joint or dimensions
    first = column_index(format.first_column or 1, head.names)
    joints, width = format.joints, len(head.first)
    needed = first + step * (len(joints) - 1) + dimensions
    if needed > width:
        raise RecordingError(f"the format needs {needed} columns, and the table has {width}")
    if format.first_column is None and step * len(joints) not in (width, head.width):
        raise RecordingError(f"the table has {width} columns: give first_column in a --format file")
    offsets = _offsets(AXES[:dimensions])
    if format.confidence:
        # Only MediaPipe writes a fourth number beside a depth, and it is a visibility.
        part = "visibility" if format.confidence > len(AXES) else "confidence"
        offsets[part] = format.confidence - 1
    return Header({"": _in_a_row(joints, first, step, offsets)}, head.names)


def _in_a_row(joints: list[str], first: int, step: int, offsets: dict[str, int]) -> Joints:
    return {
        joint: {part: first + step * place + offset for part, offset in offsets.items()}
        for place, joint in enumerate(joints)
        if joint
    }


def _poses(table: Table, head: Head, header: Header, format: TableFormat) -> Poses:
    """The poses in a table of a frame a row, with the clock and people beside them."""
    all_parts = [parts for joints in header.people.values() for parts in joints.values()]
    taken = sorted({place for parts in all_parts for place in parts.values()})
    side = SideColumns(head, header.names, taken, format)
    states: dict[int, Parser] = {p["state"]: tracking_state for p in all_parts if "state" in p}
    values = numeric_table(table, head.start, [*taken, *side.parsers], states | side.parsers)

    # One more column, of NaN, stands for whatever the table lacks.
    numbers = np.c_[values[:, : len(taken)], np.full(len(values), np.nan)]
    index = {place: index for index, place in enumerate(taken)}
    joints = list(dict.fromkeys(joint for own in header.people.values() for joint in own))

    def gathered(parts: Sequence[str]) -> Array:
        """These parts of every pose, as (rows x people, joints, parts)."""
        wanted = [
            [
                [index.get(own.get(joint, {}).get(part, -1), -1) for part in parts]
                for joint in joints
            ]
            for own in header.people.values()
        ]
        return numbers[:, wanted].reshape(-1, len(joints), len(parts))

    present = {part for parts in all_parts for part in parts}
    axes = AXES[: format.dimensions or (3 if "z" in present else 2)]
    poses = Poses(gathered(axes), joints, fps=stated_rate(head.above))
    if present & set(_CONFIDENCE_PARTS):
        poses.confidence = np.fmin.reduce(gathered(_CONFIDENCE_PARTS), axis=-1)
        poses.is_visibility = "visibility" in present
    poses.estimator = dict(zip(header.names, head.first, strict=False)).get(ESTIMATOR_COLUMN)
    side.describe(poses, np.repeat(values[:, len(taken) :], len(header.people), axis=0))
    if len(header.people) > 1:
        poses.people = np.tile(list(header.people), len(values))
    return poses
