"""Skeletons from CSV, TSV and xlsx tables."""

import re
from collections import defaultdict
from dataclasses import dataclass
from itertools import count, islice
from pathlib import Path

import numpy as np

from gaitzoo.errors import RecordingError
from gaitzoo.files import read_bytes
from gaitzoo.readers import gist
from gaitzoo.readers.joint_rows import read_joint_rows
from gaitzoo.readers.numbers import finished, frame_times, number, numeric_table
from gaitzoo.readers.options import Reading
from gaitzoo.readers.people import follow_one
from gaitzoo.readers.table_format import TableFormat, column_index, load_format, with_format
from gaitzoo.readers.tables import HEADER_WITHIN, Table
from gaitzoo.recordings import Notes, Skeleton

_COORDINATE = re.compile(r"(?P<joint>.+?)[ _.:-]*(?:pos(?:ition)?[ _.]*)?(?P<axis>[xyz])")
_TIME = re.compile(
    r"t|(relative|elapsed|frame)?time(stamp)?(?P<unit>s|secs?|seconds|ms|us|usec|ns)?"
)
_PERSON = re.compile(r"(body|person|tracking|skeleton)(id|index)?")
_LEAST_JOINTS = 3


@dataclass
class _Columns:
    joints: dict[str, list[int]]
    time: int | None = None
    person: int | None = None
    time_unit: str | None = None


def read_skeleton_table(path: Path, reading: Reading) -> Skeleton:
    if not reading.format and (values := gist.parse_published(read_bytes(path))) is not None:
        return gist.gist_skeleton(values)
    format = load_format(reading.format)
    reading = with_format(reading, format)
    table = Table(path)
    if format.rows == "joints":
        return read_joint_rows(table, format, reading)
    head: list[list[str]] = []
    for start, first in islice(table.lines(), HEADER_WITHIN):  # noqa: B007
        if _is_data(first):
            break
        head.append(first)
    else:
        raise RecordingError("the table has no rows of numbers")
    if format.layout:
        return _frame_a_row(table, start, _by_position(head, len(first), format), format, reading)
    for header in reversed(head):
        if columns := _by_name(header, format):
            if any(first[len(header) :]):
                raise RecordingError(
                    f"line {start} has more cells than the header. If its commas are "
                    "decimal ones, save it with semicolons between the cells"
                )
            return _frame_a_row(table, start, columns, format, reading)
    if len(first) >= gist.COLUMNS:
        numbers = numeric_table(table, start, range(gist.COLUMNS))
        if gist.is_gist(numbers):
            return gist.gist_skeleton(numbers[:, gist.VALUES])
    raise RecordingError(
        "no header names its joints (as in SpineBase_x, SpineBase_y, SpineBase_z); "
        f"it starts with '{', '.join([*head, first][0][:4])[:60]}'. Describe it in a --format file"
    )


def _is_data(cells: list[str]) -> bool:
    return sum(bool(cell) and number(cell) is not None for cell in cells) >= 2 * _LEAST_JOINTS


def _by_name(header: list[str], format: TableFormat) -> _Columns | None:
    found: dict[str, dict[str, int]] = {}
    for index, cell in enumerate(header):
        bare = re.sub(r"\s*[(\[].*", "", cell.lower())  # less a unit in brackets
        if (parts := _COORDINATE.fullmatch(bare)) and (joint := format.joint(parts["joint"])):
            if found.setdefault(joint, {}).setdefault(parts["axis"], index) != index:
                raise RecordingError(f"two columns hold {joint} {parts['axis']}: keep one")
        elif (joint := format.joint(bare)) and not any(header[index + 1 : index + 3]):
            found[joint] = {axis: index + k for k, axis in enumerate("xyz")}  # one name over three
    if len(found) < _LEAST_JOINTS:
        return None
    deep = any("z" in axes for axes in found.values())
    # MediaPipe's z is a guess at depth, on a scale of its own.
    axes = "xyz"[: format.dimensions or (3 if deep and not format.aspect else 2)]
    joints = {joint: [at[a] for a in axes] for joint, at in found.items() if set(axes) <= set(at)}
    return _with_time_and_person(joints, header, format)


def _by_position(above: list[list[str]], width: int, format: TableFormat) -> _Columns:
    header = max(above, key=lambda cells: sum(map(bool, cells)), default=[])
    dimensions = format.dimensions or 3
    step = format.columns_per_joint or dimensions
    first = column_index(format.first_column or 1, header)
    if (needed := first + step * (len(format.joints) - 1) + dimensions) > width:
        raise RecordingError(f"the format needs {needed} columns, and the table has {width}")
    if format.first_column is None and width != step * len(format.joints):
        raise RecordingError(f"the table has {width} columns: give first_column in the format")
    starts = {joint: first + step * k for k, joint in enumerate(format.joints) if joint}
    joints = {joint: list(range(start, start + dimensions)) for joint, start in starts.items()}
    return _with_time_and_person(joints, header, format)


def _with_time_and_person(
    joints: dict[str, list[int]], header: list[str], format: TableFormat
) -> _Columns:
    names = [re.sub("[^a-z]", "", cell.lower()) for cell in header]
    clocks = [
        (index, found["unit"]) for index, n in enumerate(names) if (found := _TIME.fullmatch(n))
    ]
    time, unit = (
        (column_index(format.time, header), None)
        if format.time
        else next(iter(clocks), (None, None))
    )
    people = (index for index, name in enumerate(names) if _PERSON.fullmatch(name))
    person = column_index(format.person, header) if format.person else next(people, None)
    unit = unit and ("s" if unit.startswith("s") else unit[:2])
    return _Columns(joints, time, person, format.time_unit or unit)


def _frame_a_row(
    source: Table, start: int, columns: _Columns, format: TableFormat, reading: Reading
) -> Skeleton:
    wanted = [index for joint in columns.joints.values() for index in joint]
    # By their text: tracking ids are too long for a float.
    people: dict[str, int] = defaultdict(count().__next__)
    names = {} if columns.person is None else {columns.person: lambda cell: people[cell.strip()]}
    extras = [index for index in (columns.person, columns.time) if index is not None]
    table = numeric_table(source, start, wanted + extras, time=columns.time, names=names)
    positions = table[:, : len(wanted)].reshape(len(table), len(columns.joints), -1)
    notes, kept = Notes(), np.arange(len(table))
    if columns.person is not None:
        kept = follow_one(positions, table[:, len(wanted)], notes)
    clock = table[kept, -1] if columns.time is not None else None
    times = frame_times(clock, len(kept), columns.time_unit, reading, notes)
    return finished(Skeleton(positions[kept], list(columns.joints), times, notes), reading)
