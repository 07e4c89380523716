"""The columns beside a table's joints: its clock, its frame numbers and its people."""

import re
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.format_file import TableFormat, column_index
from gaitzoo.readers.skeletons.clocks import SECONDS_IN, Clock, usual_step
from gaitzoo.readers.skeletons.headers import Head, words
from gaitzoo.readers.skeletons.poses import Poses
from gaitzoo.readers.tables.numbers import Names, Parser, clock_reading, frame_number
from gaitzoo.recordings import Array, count

_UNITS = {
    "s": "s|secs?|seconds?",
    "ms": "ms|msecs?|millis?|millisec(ond)?s?",
    "us": "[uµμ]s|[uµμ]secs?|micros?|microsec(ond)?s?",
    "ns": "ns|nsecs?|nanos?|nanosec(ond)?s?",
    "ticks": "ticks?",
}
_TIME = re.compile(
    r"t|ts|pts|\w*time(stamps?|code)?|times|stamp|clock|elapsed|epoch|date|utc|unix"
    r"|zeit\w*|temps|tiempo|tempo|tijd|tid|czas|aika|время|时间|時間|時刻|시간"
)
# Words that make a column a length of time, and not a clock.
_DURATION = re.compile(
    r"(stride|step|stance|swing|cycle|support|contact|duration|delta|diff|interval|latency"
    r"|infer|inference|process|processing|exposure)(time)?"
)
_NUMBER = "(ids?|idx|index|no|nr|num|number|count|counter|name)?"
_FRAME = re.compile(f"(video|depth|body|source)?(frames?|frm|field|sample|image|img|file){_NUMBER}")
_ROW_NUMBER = re.compile("|unnamed|index|idx|id|i|n|no|nr|row|item|(bodyparts|scorer)?coords")
_PERSON = re.compile(
    "(person|people|body|track|tracker|tracking|skeleton|subject|user|player|individual|human"
    f"|actor|participant|pedestrian|walker|instance|object|target|detection|pose|bodytracking){_NUMBER}"
    "|[pt]id|id(person|body|track)?|persona|personne"
)
_RATE = re.compile("(video)?fps|framerate")
_NOT_TRACKED = {"nottracked", "untracked", "false", "none"}

USUAL_RATES = (10, 12, 15, 20, 24, 25, 30, 48, 50, 60, 90, 100, 120, 150, 200, 240, 250)  # Hz
RATE_TOLERANCE = 0.04
MOSTLY = 0.8  # the share of a clock's steps that must go one way, or be of one length
STEADY = 0.1  # how far the steps of a clock with an unknown name may be from their median
LEAST_ROWS = 10  # to know a clock by its values alone
MOST_LEADING = 6  # columns before the joints that are tried as a clock, whatever their names


def tracking_state(cell: str) -> float:
    """Kinect's word or number for how well a joint was tracked, with 0 for not at all."""
    if "".join(words(cell)) in _NOT_TRACKED:
        return 0
    value = clock_reading(cell)
    return 1 if value is None else value


@dataclass
class _Column:
    place: int
    name: str
    role: str  # time, frame, row number, person, rate or unknown
    unit: str | None = None
    is_given: bool = False  # by the format file


class SideColumns:
    """Finds the columns by name, says how to parse them, and keeps those whose values bear it out.

    Args:
        head: The top of the table.
        names: The names of its columns, if it has a header.
        taken: The places of the joints' columns.
        format: The format file, which may name the columns itself.
    """

    def __init__(
        self, head: Head, names: list[str], taken: Collection[int], format: TableFormat
    ) -> None:
        self._format, self._first, self._ids = format, head.first, Names()
        given = {"time": format.time, "frame": format.frame, "person": format.person}
        given_roles = {column_index(key, names): role for role, key in given.items() if key}
        others = set(range(max(len(head.first), len(names)))) - set(taken)
        self._columns = []
        for place in sorted({*others, *given_roles}):
            name = names[place] if place < len(names) else ""
            role = given_roles.get(place) or (role_named(name) if names else "unknown")
            # A column whose name says little is tried only where clocks usually are.
            says_little = role in ("unknown", "row number")
            is_leading = place < min(*taken, MOST_LEADING) or name.lower() == "index"
            is_worth_trying = not given.get(role) and (is_leading or not says_little)
            if place in given_roles or is_worth_trying:
                unit = format.time_unit or unit_named(name)
                title = name or f"column {place + 1}"
                self._columns.append(_Column(place, title, role, unit, place in given_roles))

    def _cell(self, place: int) -> str:
        return self._first[place] if place < len(self._first) else ""

    @property
    def parsers(self) -> dict[int, Parser]:
        """How to read each column, by its place."""
        return {column.place: self._parser(column) for column in self._columns}

    def _parser(self, column: _Column) -> Parser:
        if column.role == "person":
            return self._ids
        parse = frame_number if column.role == "frame" else clock_reading
        first = self._cell(column.place)
        is_readable = bool(first) and parse(first) is not None
        if column.is_given or (column.role == "time" and is_readable):
            return parse

        def leniently(cell: str) -> float:
            return np.nan if (value := parse(cell)) is None else value

        return leniently

    def describe(self, poses: Poses, values: Array) -> None:
        """Give the poses their people, clock and frames, from the values (N, len(parsers)).

        Raises:
            RecordingError: If the format file's time column is no clock.
        """
        found = list(zip(self._columns, values.T, strict=True))
        for column, numbers in found:
            if column.role == "person":
                self._take_people(poses, column, numbers)
            elif column.role == "rate" and numbers[0] > 0 and (numbers == numbers[0]).all():
                poses.fps = poses.fps or float(numbers[0])

        clocks = defaultdict(list)
        for column, numbers in found:
            if column.role != "person" and _runs_like_a_clock(numbers, poses.people):
                clocks[column.role].append(Clock(numbers, column.unit, column.name))
        self._take_clocks(poses, clocks)
        unused = [column.name for column in self._columns if column.role == "time"]
        if poses.clock is None and unused and len(values) >= LEAST_ROWS:
            if self._format.time:
                raise RecordingError(f"the format's time column, {self._format.time}, is no clock")
            count(poses.notes, f"'{unused[0]}' does not run like a clock, and is not used", 1)

    def _take_people(self, poses: Poses, column: _Column, numbers: Array) -> None:
        """Of several such columns, such as a subject and a body, the one with most ids is kept."""
        ids = np.array(self._ids.texts)[numbers.astype(int)]
        people = len(np.unique(ids))
        numbers_the_rows = people > len(ids) / 2 and not column.is_given
        if not numbers_the_rows and (poses.people is None or people > len(np.unique(poses.people))):
            poses.people = ids

    def _take_clocks(self, poses: Poses, clocks: dict[str, list[Clock]]) -> None:
        """By their names if possible, and otherwise by their values."""
        # Of two clocks, such as a date and a timer, the one that tells more frames apart.
        poses.clock = max(clocks["time"], key=_share_distinct, default=None)
        poses.frames = next(iter(clocks["frame"]), None)
        unnamed = clocks["unknown"] + clocks["row number"]
        if poses.clock is None and not (self._format.fps or poses.fps):
            poses.clock = next(filter(_keeps_a_usual_rate, unnamed), None)
            if poses.clock:
                count(poses.notes, f"'{poses.clock.name}' is taken as the clock", 1)
        if poses.clock is None and poses.frames is None:
            counters = [each for each in unnamed if _counts_frames(each, poses.people)]
            poses.frames = min(counters, key=_share_distinct, default=None)


def unit_named(name: str) -> str | None:
    """The unit of time that a column's name states, as in `Time (msec)` or `timestamp_us`."""
    if re.search(r"(?i)(?<!\d)100 ?ns", name):
        return "ticks"
    spelt = re.sub(r"(?i)(timestamp|time)(?=[mun]s|[mu]?sec)", r"\1 ", name)
    for word in words(re.sub(r"\b([munµμ])S", r"\1s", spelt)):
        for unit, spellings in _UNITS.items():
            # A tick is 100 ns to Windows, but other devices have ticks of their own.
            if unit != "ticks" and re.fullmatch(spellings, word):
                return None if ":" in name else unit  # hh:mm:ss.ms is a pattern, not a unit
    return None


def role_named(name: str) -> str:
    """What a name suggests: `time`, `frame`, `row number`, `person`, `rate` or `unknown`."""
    parts = words(name)
    letters = "".join(parts)
    if _PERSON.fullmatch(letters):
        return "person"
    if _FRAME.fullmatch(letters):
        return "frame"
    if _RATE.fullmatch(letters):
        return "rate"
    if _ROW_NUMBER.fullmatch(letters):
        return "row number"
    only_a_unit = any(re.fullmatch(spellings, letters) for spellings in _UNITS.values())
    unit_joined_on = letters.startswith("time") and unit_named(name)
    if only_a_unit or unit_joined_on or any(map(_TIME.fullmatch, parts)):
        return "unknown" if any(map(_DURATION.fullmatch, parts)) else "time"
    return "unknown"


def _share_distinct(clock: Clock) -> float:
    """The share of rows with a reading of their own, to the nearest tenth so that alikes tie."""
    return round(len(np.unique(clock.readings)) / len(clock.readings), 1)


def _steps(readings: Array) -> Array:
    steps = np.diff(np.unique(readings))
    return steps[np.isfinite(steps)]


def _runs_like_a_clock(readings: Array, people: Array | None) -> bool:
    """Whether the values mostly go one way or, in shuffled rows, are evenly spaced and many."""
    readings_known = readings[np.isfinite(readings)]
    rises = np.diff(readings_known)
    up, down = np.count_nonzero(rises > 0), np.count_nonzero(rises < 0)
    if not up + down:
        return False
    if max(up, down) >= MOSTLY * (up + down):
        return True
    step = usual_step(readings, people)
    steps = _steps(readings_known)
    is_even = np.mean(abs(steps - step) <= step / 2) >= MOSTLY or people is not None
    return bool(is_even and len(steps) >= len(readings) / LEAST_ROWS)


def _counts_frames(clock: Clock, people: Array | None) -> bool:
    """Whether a column of no known name numbers the frames, and not the rows of several people."""
    steps = _steps(clock.readings)
    if len(steps) < max(LEAST_ROWS, len(clock.readings) / LEAST_ROWS):
        return False
    several = people is not None and len(np.unique(people)) > 1
    numbers_rows = len(steps) == len(clock.readings) - 1
    return np.mean(steps == 1) >= MOSTLY and not (several and numbers_rows)


def _keeps_a_usual_rate(clock: Clock) -> bool:
    """Whether a column of no known name steps as steadily as a camera, unlike a distance."""
    steps = _steps(clock.readings)
    if len(steps) < LEAST_ROWS:
        return False
    steady = steps[abs(steps / np.median(steps) - 1) <= STEADY]
    if len(steady) < MOSTLY * len(steps):
        return False
    rates = 1 / (steady.mean() * np.array(list(SECONDS_IN.values())))
    return bool((abs(rates[:, None] / USUAL_RATES - 1) <= RATE_TOLERANCE).any())
