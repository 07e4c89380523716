"""What the lines above a table's numbers say: which column holds what, and the frame rate."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.format_file import TableFormat
from gaitzoo.readers.tables.numbers import clock_reading, number
from gaitzoo.readers.tables.table import HEADER_WITHIN, Table
from gaitzoo.recordings.joints import is_second_name

AXES = ("x", "y", "z")
LEAST_JOINTS = 3  # fewer names than this may match by chance
LEAST_NUMBERS = 2 * LEAST_JOINTS  # in a row that holds a pose: each joint's x and y
HEADERS_REMEMBERED = 16  # a study's files share a header, which takes as long as all their numbers
WIDTH_TOLERANCE = 0.25  # a header split at another mark must come this near to the data's width
_TITLE_LINES = 3  # among which a lone number may be a rate, as in Vicon's exports

# What a column may hold of a joint, each with its spellings.
_PARTS = {
    **{axis: f"(pos(ition)?|coord(inate)?)?{axis}(pos|coord|px|mm|cm|m|norm)?" for axis in "xyz"},
    "confidence": "c|conf|confidence(level)?|s|score|p|prob|probability|likelihood|presence",
    "visibility": "v|vis|visibility|visible",
    "state": "(tracking)?(state|status)|tracked",
}
_BRACKETED_UNIT = re.compile(r"\s*[(\[](?![xyz][)\]])[^()\[\]]*[)\]]$")
_OWNER = re.compile(r"(?:person|body|skeleton|subject|id|p)[ _]?(\d+)[ _.]+(.+)|([^:]+):(.+)")
_RATE = re.compile(
    r"(?:^|[#,;|(]) *(?P<kind>export |capture |camera |video |data |marker |point |sampl\w+ )?"
    r"(?:fps|frames per second|(?:frame ?)?rate|freq(?:uency)?)(?: ?[(\[](?:hz|fps)[)\]])?"
    r"[ :=|]+(?P<rate>\d+(?:[.,]\d+)?)"
)
_RATE_WITH_UNIT = re.compile(r"(?:^|[#,;|(]|\bat) *(?P<rate>\d+(?:[.,]\d+)?) ?(?:hz|fps)\b")
_VICON_TITLES = ("trajectories", "model outputs", "joints")  # the rate stands alone below one
_NO_FRAME_RATE = re.compile("filter|cut.?off|low.?pass|analog|force|emg")

Joints = dict[str, dict[str, int]]  # each joint's parts, and the column of each


class _JointColumn(NamedTuple):
    owner: str  # the person, or "" where the table has one
    spelling: str  # the file's name for the joint
    part: str  # one of `_PARTS`


@dataclass
class Head:
    """The top of a table, down to its first row of data."""

    above: list[list[str]]
    start: int  # the line of that row
    first: list[str]  # its cells

    @property
    def width(self) -> int:
        """The number of columns, less any that a separator at the end of each line adds."""
        return max(len(trimmed(row)) for row in [self.first, self.names])

    @property
    def names(self) -> list[str]:
        """The fullest line above the data, which is the likeliest to be the header."""
        return max(reversed(self.above), key=lambda cells: sum(map(bool, cells)), default=[])


@dataclass
class Header:
    """Where the joints are. A table may set several people side by side."""

    people: dict[str, Joints]
    names: list[str] = field(default_factory=list)  # of all the columns


def trimmed(cells: list[str]) -> list[str]:
    """A row without the empty cells at its end."""
    return cells[: max((place + 1 for place, cell in enumerate(cells) if cell), default=0)]


def words(name: str) -> list[str]:
    """A column's name in lower-case words: `frameTime (ms)` is frame, time, ms."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name)
    return re.findall(r"[^\W\d_]+", spaced.lower())


def part_named(text: str) -> str | None:
    """`x`, `y`, `z`, `confidence`, `visibility` or `state`, if the text spells one."""
    letters = re.sub(r"[^a-z]", "", _BRACKETED_UNIT.sub("", text.lower()))
    return next((part for part, spelt in _PARTS.items() if re.fullmatch(spelt, letters)), None)


def read_head(table: Table) -> Head | None:
    """The lines down to the first that holds a whole pose, or None if none comes soon."""
    above: list[list[str]] = []
    for line, cells in table.lines():
        filled = [cell for cell in cells if cell]
        numbers = sum(number(cell) is not None for cell in filled)
        is_pose = numbers >= LEAST_NUMBERS and numbers > len(filled) / 2
        if is_pose and not _numbers_the_columns(filled):
            return Head([_split_again(row, len(cells)) for row in above], line, cells)
        is_empty_frame = len(cells) > LEAST_NUMBERS and all(
            clock_reading(cell) is not None for cell in filled
        )
        if is_pose or not is_empty_frame or len(above) < _TITLE_LINES:
            above.append(cells)
        if len(above) > 2 * HEADER_WITHIN:
            break
    return None


def _numbers_the_columns(cells: list[str]) -> bool:
    """Whether a row is the header 0, 1, 2 ... that pandas writes for unnamed columns."""
    return any(cells == [str(first + k) for k in range(len(cells))] for first in (0, 1))


def _split_again(cells: list[str], width: int) -> list[str]:
    """A header's cells, where its separator is not the data's."""
    pieces = [piece.strip() for cell in cells for piece in re.split("[\t;,|]", cell)]
    fits_the_data = abs(len(pieces) - width) < WIDTH_TOLERANCE * width
    return pieces if len(cells) < width and fits_the_data else cells


def stated_rate(above: Sequence[list[str]]) -> float | None:
    """The frame rate that a preamble gives, as in `FREQUENCY,100` or `# 60 fps`."""
    lines = ["|".join(trimmed(cells)).lower().replace("_", " ") for cells in above]
    found = []
    for before, line in zip(["", *lines], lines, strict=False):
        if before in _VICON_TITLES and number(line):
            return number(line)
        if not _NO_FRAME_RATE.search(line):
            found += [*_RATE.finditer(line), *_RATE_WITH_UNIT.finditer(line)]
    exported = [each for each in found if each.groupdict().get("kind") == "export "]
    rates = (number(each["rate"]) for each in exported + found)
    return next((rate for rate in rates if rate), None)


def named_header(head: Head, format: TableFormat) -> Header | None:
    """The joints' columns, if one or two of the lines above the data name them.

    Raises:
        RecordingError: If two columns hold the same thing.
    """
    for names in _possible_headers(head):
        people = _joint_columns(names, format)
        if not people:  # MediaPipe's world landmarks, where they are the only ones
            people = _joint_columns([re.sub("(?i)world", "", name) for name in names], format)
        if people:
            return Header(people, names)
    return None


def are_joint_columns(names: list[str]) -> bool:
    """Whether columns of these names hold poses, side by side or a joint in each row."""
    if {"x", "y"} <= set(map(part_named, names)):
        return True
    return sum(_parse(name, TableFormat()) is not None for name in names) >= LEAST_NUMBERS


def _possible_headers(head: Head) -> Iterator[list[str]]:
    """Each way to get one name for each column, from the line nearest to the data upwards."""
    for place in reversed(range(len(head.above))):
        row = head.above[place]
        yield row
        if sum(part_named(cell) == "x" for cell in row) >= LEAST_JOINTS:
            owners = next((r for r in head.above[:place] if r[0].lower() == "individuals"), [])
            for upper in reversed(head.above[:place]):
                yield _joined(owners, upper, row)
    for row in reversed(head.above):
        yield _spread_over_axes(row)


def _joined(owners: list[str], upper: list[str], parts: list[str]) -> list[str]:
    """Two lines as one: a joint's name stands over its first column, or over each."""
    names, joint = [], ""
    for place, part in enumerate(parts):
        over = upper[place] if place < len(upper) else ""
        joint = over or joint
        if not part_named(part):
            names.append(f"{over} {part}".strip())
        elif place < len(owners):
            names.append(f"{owners[place]}:{joint} {part}")
        else:
            names.append(f"{joint} {part}")
    return names


def _spread_over_axes(row: list[str]) -> list[str]:
    """A line with each joint's name over its x, and nothing over its y and z."""
    names = [*row, "", ""]
    for place, cell in enumerate(row):
        if cell and not any(row[place + 1 : place + 3]):
            joint = _BRACKETED_UNIT.sub("", cell)
            names[place : place + 3] = [f"{joint} {axis}" for axis in "xyz"]
    return names


def _joint_columns(names: list[str], format: TableFormat) -> dict[str, Joints]:
    """Each person's joints, among columns of these names."""
    return _remembered_columns(tuple(names), tuple(format.rename.items()))


@lru_cache(maxsize=HEADERS_REMEMBERED)
def _remembered_columns(
    names: tuple[str, ...], renames: tuple[tuple[str, str], ...]
) -> dict[str, Joints]:
    format = TableFormat(rename=dict(renames))
    parsed = {place: _parse(name, format) for place, name in enumerate(names)}
    columns = [(place, column) for place, column in parsed.items() if column]
    # A joint's usual name goes first, so that a second name for it can yield.
    columns.sort(key=lambda entry: is_second_name(entry[1].spelling))
    people: dict[str, Joints] = {}
    spellings: dict[tuple[str, str], str] = {}
    for place, (owner, spelling, part) in columns:
        joint = format.joint(spelling) or ""
        first_spelling = spellings.setdefault((owner, joint), spelling)
        if spelling != first_spelling and is_second_name(spelling):
            continue
        parts = people.setdefault(owner, {}).setdefault(joint, {})
        if part in parts and part in AXES:
            raise RecordingError(f"two columns hold {joint} {part}: keep one")
        parts.setdefault(part, place)
    placed = {owner: _with_x_and_y(joints) for owner, joints in people.items()}
    return {owner: joints for owner, joints in placed.items() if len(joints) >= LEAST_JOINTS}


def _with_x_and_y(joints: Joints) -> Joints:
    """The joints that have both, in the order of their columns."""
    placed = [joint for joint, parts in joints.items() if {"x", "y"} <= set(parts)]
    return {joint: joints[joint] for joint in sorted(placed, key=lambda joint: joints[joint]["x"])}


def _parse(name: str, format: TableFormat) -> _JointColumn | None:
    """What a column of this name holds, if it is part of a joint."""
    name = _BRACKETED_UNIT.sub("", name.lower())
    readings = [("", name)]
    if owned := _OWNER.fullmatch(name):
        readings.insert(0, (owned[1] or owned[3], owned[2] or owned[4]))
    for owner, rest in readings:
        for text, part in _splits(rest):
            if format.joint(text):
                return _JointColumn(owner, text, part)
    return None


def _splits(name: str) -> Iterator[tuple[str, str]]:
    """Each way to read a name as a joint and a part: `hip_x`, `hipx`, `hip position x`, `x_hip`."""
    if len(name) > 1 and name[-1] in "xyz":
        yield re.sub(r"[ _.:-]*(pos(ition)?[ _.]*)?$", "", name[:-1]), name[-1]
    for gap in re.finditer(r"[ _.:/\[(-]+", name):
        before, after = name[: gap.start()], name[gap.end() :]
        if part := part_named(after):
            yield before, part
        if part := part_named(before):
            yield after, part


def listed_joints(head: Head, format: TableFormat) -> list[str] | None:
    """The joints, where a line names each once, as Qualisys's MARKER_NAMES does."""
    for row in map(trimmed, reversed(head.above)):
        if row[0].upper() == "MARKER_NAMES":
            return our_names(row[1:], format)
    return None


def our_names(names: Iterable[str], format: TableFormat) -> list[str] | None:
    """Our name for each of a file's joints, or "" for one unknown. None if too few are known."""
    joints = [format.joint(name) or "" for name in names]
    return joints if sum(map(bool, joints)) >= LEAST_JOINTS else None
