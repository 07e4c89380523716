"""The GIST pathological gait set: ten people acting six gaits before six Kinect v2 sensors."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

import numpy as np

from gaitzoo.core.files import read_start, read_text, walk
from gaitzoo.data.dataset import Dataset, Row
from gaitzoo.readers.base import SPECIFIC, Reader
from gaitzoo.readers.format_file import TableFormat, load_format
from gaitzoo.readers.options import Reading
from gaitzoo.readers.skeletons.headers import named_header, read_head
from gaitzoo.readers.skeletons.pose_tables import PoseTable
from gaitzoo.readers.tables.numbers import number, numeric_table
from gaitzoo.readers.tables.table import TABLE_SUFFIXES, Table
from gaitzoo.readers.tables.workbooks import is_workbook
from gaitzoo.recordings import Array, Notes, Skeleton, count
from gaitzoo.recordings.joints import LAYOUTS

JOINTS = LAYOUTS["kinect-v2"]
COLUMNS = 1 + 4 * len(JOINTS)
INDEX_COLUMNS = range(1, COLUMNS, 4)
VALUE_COLUMNS = [column for column in range(COLUMNS) if column not in INDEX_COLUMNS]
MINUTE = 60  # the clock gives the seconds within it
GLANCE_BYTES = 2**15  # about 30 rows

# A first line just as the set has it: the time, then each joint's index, x, y and z, with tabs.
_PUBLISHED = re.compile(
    rb"[\d.]+" + b"".join(rb"\t%d(?:\.0)?(?:\t[-+\d.eE]+){3}" % k for k in range(len(JOINTS)))
)
# A line that starts with the first two indices in their places, however it was saved since.
_RESAVED = re.compile(
    rb'\n[^\n]{1,40}?[\t;|, ]"?0(?:[.,]0+(?:e\+00)?)?"?[\t;|, ]'
    rb'[^\n]{1,120}?[\t;|, ]"?1(?:[.,]0+(?:e\+00)?)?"?[\t;|, ]'
)
_FILE = re.compile(
    r"(?P<walk>(?P<subject>human\d+)_(?P<label>\D+)\d+)_skeletondata(?P<sensor>\d+)\.csv"
)


class Gist(Dataset):
    """The set as published: a folder for each walk, with a file for each sensor."""

    layout = "Pathological_Gaits/human1_normal1/human1_normal1_SkeletonData1.csv"
    origin = "GIST is at https://github.com/kooksung/pathological_gait_datasets."
    demo = "gist"

    sensors: list[int] = []  # all if empty

    def scan(self, root: Path) -> Iterator[Row]:
        """A row for each sensor's file. The files of one walk share a recording."""
        for folder, names in walk(root) if root.is_dir() else ():
            for name in names:
                found = _FILE.fullmatch(name.lower())
                if found and (not self.sensors or int(found["sensor"]) in self.sensors):
                    label, subject, take, view = found.group("label", "subject", "walk", "sensor")
                    yield Row(folder / name, label, subject, take, view)


class GistTable(Reader):
    """GIST's files, which have no header: the time, then `index x y z` for 25 Kinect v2 joints."""

    suffixes = TABLE_SUFFIXES
    priority = SPECIFIC

    def recognises(self, path: Path) -> bool:
        """Whether it is such a table, as published or saved again by a spreadsheet."""
        if not is_workbook(path):
            start = read_start(path, GLANCE_BYTES)
            if _PUBLISHED.match(start):
                return True
            if not _RESAVED.search(b"\n" + start.replace(b"\r", b"\n")):
                return False
        return _data_start(Table(path, top_only=True)) is not None

    def read(self, path: Path, reading: Reading) -> Skeleton:
        """Read the walk. A format file that says where the joints are overrules this reader."""
        format = load_format(reading)
        if format.rows == "joints" or (format.layout and not reading.layout):
            return PoseTable().read(path, reading)
        values = _published_values(path)
        if values is None:
            values = _values(Table(path))
        return PoseTable().read(path, reading) if values is None else gist_skeleton(values)


def gist_skeleton(values: Array) -> Skeleton:
    """The walk in a file's `VALUE_COLUMNS`, in time order and on a clock that does not wrap."""
    steps = np.diff(values[:, 0])
    if np.count_nonzero(steps < 0) > len(steps) / 2:  # saved newest first
        values = values[::-1]
    notes = Notes()
    clock = values[:, 0].copy()
    for wrap in np.flatnonzero(np.diff(clock) < -MINUTE / 2):
        clock[wrap + 1 :] += MINUTE
        count(notes, "wraps of the clock at 60 s", 1)
    return Skeleton(values[:, 1:].reshape(-1, len(JOINTS), 3), JOINTS, clock, notes)


def _published_values(path: Path) -> Array | None:
    """The quick way, for a file that is untouched. None for any other."""
    if not is_workbook(path) and _PUBLISHED.match(read_start(path, GLANCE_BYTES)):
        with suppress(ValueError):
            lines = read_text(path).split("\n")
            return np.loadtxt(lines, delimiter="\t", comments=None, usecols=VALUE_COLUMNS, ndmin=2)
    return None


def _data_start(table: Table) -> int | None:
    """The first line of data, if it is wide enough and no header names other joints above it."""
    head = read_head(table)
    if head is None or len(head.first) < COLUMNS or None in map(number, head.first[:COLUMNS]):
        return None
    return None if named_header(head, TableFormat()) else head.start


def _values(table: Table) -> Array | None:
    """The `VALUE_COLUMNS` of a table, or None if no row has the joints' indices."""
    start = _data_start(table)
    if start is None:
        return None
    numbers = numeric_table(table, start, range(COLUMNS))
    has_indices = (numbers[:, INDEX_COLUMNS] == np.arange(len(JOINTS))).all(1)
    return numbers[:, VALUE_COLUMNS] if has_indices.any() else None
