"""The marked gait events of the real data, and how found events are scored against them."""

import csv
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import cache

import numpy as np
from common import real

import gaitzoo
from gaitzoo.gait.events import Event
from gaitzoo.gait.legs import LEG_JOINTS
from gaitzoo.gait.signals import runs
from gaitzoo.recordings import Skeleton

TOLERANCE = 0.1  # seconds, within which an event counts as found
MARGIN = 0.15  # seconds from a file's end or a gap, within which no event is scored
SMALL_LAB = 60  # events. The labs with fewer are left out together.
PATIENTS = {"cp", "jia", "knee_implant", "pd", "torsion"}
KINDS = ("strike", "off")


@dataclass
class Trial:
    """One file, and the events that its lab's plates or staff marked."""

    path: str
    marks: list[Event] = field(default_factory=list)
    lab: str = ""
    is_patient: bool = False


@dataclass
class Score:
    """The errors of the marks that were found (seconds, late positive), by kind, and the rest."""

    errors: dict[str, list[float]] = field(default_factory=lambda: {kind: [] for kind in KINDS})
    missed: int = 0
    judged: int = 0  # found events in the spans in which the lab marked every step
    false: int = 0  # those of them with no mark

    def add(self, found: Sequence[Event], marks: Sequence[Event], spans: Sequence[Sequence[float]]):
        """Score one file's events, over the `spans` from `scored_spans`."""
        for mark in within(marks, spans):
            error = nearest(found, mark)
            if abs(error) <= TOLERANCE:
                self.errors[mark.event].append(error)
            else:
                self.missed += 1
        for run in unbroken_runs(marks):
            whole = [(run[0].time - TOLERANCE, run[-1].time + TOLERANCE)]
            for event in within(within(found, spans), whole):
                if event.side == run[0].side:
                    self.judged += 1
                    self.false += abs(nearest(marks, event)) > TOLERANCE

    def cells(self) -> list[str]:
        """For the columns in HEADER."""
        found = sum(map(len, self.errors.values()))
        means = [
            f"{1000 * np.mean(np.abs(each)):.1f}" if each else "-" for each in self.errors.values()
        ]
        false = f"{self.false / self.judged:.1%} of {self.judged}" if self.judged else "-"
        return [
            str(found + self.missed),
            f"{found / max(found + self.missed, 1):.1%}",
            *means,
            false,
        ]


HEADER = ["Events", "Found", "Strike (ms)", "Off (ms)", "False"]


def marked_trials(name: str = "mocap") -> list[Trial]:
    """Every file of `mocap`, marked or not, or the files of `pose-events`."""
    trials: dict[str, Trial] = {}
    for row in _rows(name, "walks.csv") if name == "mocap" else ():
        # One lab has a folder for its patients and one for the rest.
        lab = row["lab"].removesuffix("_pd")
        trials[row["path"]] = Trial(row["path"], [], lab, row["population"] in PATIENTS)
    for row in _rows(name, "events.csv"):
        trial = trials.setdefault(row["path"], Trial(row["path"], lab=row["path"].split("/")[0]))
        trial.marks.append(Event(row["side"], row["event"], float(row["time"])))
    sizes = Counter(trial.lab for trial in trials.values() for _ in trial.marks)
    for trial in trials.values():
        trial.marks.sort(key=lambda mark: mark.time)
        trial.lab = trial.lab if sizes[trial.lab] >= SMALL_LAB else "small labs"
    return list(trials.values())


@cache
def skeleton_of(path: str) -> Skeleton | None:
    """A file of `mocap`, or None if it is refused."""
    try:
        return gaitzoo.read(real("mocap") / path)
    except gaitzoo.GaitzooError:
        return None


def scored_spans(skeleton: Skeleton | None) -> list[tuple[float, float]]:
    """The times at least MARGIN from an end or a gap in a leg. A refused file has no gap."""
    if skeleton is None:
        return [(MARGIN, np.inf)]
    legs = skeleton.select(LEG_JOINTS)
    whole = (np.isfinite(legs) & (legs != 0).any(-1, keepdims=True)).all((1, 2))
    times = skeleton.times - skeleton.times[0]
    return [(times[first] + MARGIN, times[stop - 1] - MARGIN) for first, stop in runs(whole)]


def within(events: Iterable[Event], spans: Sequence[Sequence[float]]) -> list[Event]:
    return [each for each in events if any(start <= each.time <= end for start, end in spans)]


def nearest(events: Iterable[Event], to: Event) -> float:
    """Seconds from an event to the nearest of its side and kind. Infinite if there is none."""
    alike = [each.time - to.time for each in events if each[:2] == to[:2]]
    return min(alike, key=abs, default=np.inf)


def unbroken_runs(marks: Sequence[Event]) -> list[list[Event]]:
    """Runs of one foot's marks that skip no step, told from the marks alone.

    Strikes and offs alternate in them, and none follows the last by more than 1.5 times the
    shortest such interval of its kind, or by 1.2 s.
    """
    found = []
    for side in ("left", "right"):
        own = [mark for mark in marks if mark.side == side]
        pairs = [(a, b) for a, b in zip(own, own[1:], strict=False) if a.event != b.event]
        intervals = defaultdict(list)
        for before, after in pairs:
            intervals[after.event].append(after.time - before.time)
        for before, after in pairs:
            if after.time - before.time < min(1.5 * min(intervals[after.event]), 1.2):
                if not found or found[-1][-1] != before:
                    found.append([before])
                found[-1].append(after)
    return found


def _rows(name: str, file: str) -> list[dict[str, str]]:
    with (real(name) / file).open(encoding="utf-8") as opened:
        return list(csv.DictReader(opened))
