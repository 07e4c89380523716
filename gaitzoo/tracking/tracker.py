"""The one tracker: it links the detections of successive frames, be they poses or silhouettes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from gaitzoo.gait.signals import norm
from gaitzoo.recordings import Array

Point = Sequence[float]

LOST_AFTER = 1.0  # seconds out of view, after which whoever comes is someone new
RECENT = 15  # frames: half a cycle or so, over which speed and size are judged
SHORTEST_BASELINE = 0.2  # seconds: a speed from less would be mostly jitter
FARTHEST_MATCH = 1.0  # body sizes from where someone was expected
NEW_TRACK_PENALTY = 0.1  # body sizes: an established track wins a tie

# When two people cross, one detection may hold both.
LONGEST_CROSSING = 3.0  # seconds
CROSSING_SPEED = 0.15  # sizes a second, of one past the other; a shadow keeps pace with its body
CROSSING_SIZE = 0.5  # of the detection's; less is a loose limb that has joined its body again


@dataclass(frozen=True)
class Detection[T]:
    """What may be one person, in one frame.

    Attributes:
        time: The frame's, in seconds.
        centre: Two or three coordinates, in any unit.
        size: The body's height, or its greatest extent, in that unit.
        carries: Whatever was detected, such as a mask or a pose.
    """

    time: float
    centre: Point
    size: float
    carries: T


class Track[T]:
    """One person's detections through time, and where they are going.

    The course is made of medians, because the frames before a crossing hold parts of two people.

    Attributes:
        detections: In time order.
        size: The usual one of the recent detections.
        velocity: Of the centre, in its unit a second.
        last_sign: When the person was last seen, alone or crossing another.
    """

    def __init__(self, first: Detection[T]) -> None:
        self.detections: list[Detection[T]] = []
        self.last_sign = first.time
        self.add(first)

    @property
    def carried(self) -> list[T]:
        """What each of the detections carries."""
        return [detection.carries for detection in self.detections]

    def add(self, detection: Detection[T]) -> None:
        """Extend the track, and update its course."""
        self.detections.append(detection)
        recent = self.detections[-RECENT:]
        self.size = median(each.size for each in recent)
        pairs = zip(recent, recent[len(recent) // 2 :], strict=False)
        self.velocity = _middle(_velocity(early, late) for early, late in pairs)
        self._at_time_zero = _middle(
            _moved(each.centre, self.velocity, -each.time) for each in recent
        )

    def expected(self, time: float) -> Point:
        """Where the centre should be at a time."""
        return _moved(self._at_time_zero, self.velocity, time)


class Tracker[T]:
    """Gives each detection to the track that expected it, or starts a new track.

    Call `update` for every frame. A subclass may use what its detections carry, to measure
    `distances` better or to say what a detection `covers`.

    Attributes:
        tracks: All that there have been, in order of appearance.
        most_live: How many are kept up at once. In a noisy picture the oldest are let go.
    """

    most_live = 50

    def __init__(self) -> None:
        self.tracks: list[Track[T]] = []
        self._live: list[Track[T]] = []

    def update(self, time: float, detections: Sequence[Detection[T]]) -> None:
        """Take the next frame. A detection that holds two people who cross goes to neither.

        Args:
            time: The frame's, in seconds.
            detections: All that it shows. New tracks start in this order.
        """
        live = self._live[-self.most_live :]
        live = [track for track in live if time - track.last_sign <= LOST_AFTER]
        matches = match(self._costs(detections, live)) if detections and live else {}
        unseen = [track for index, track in enumerate(live) if index not in matches.values()]
        for index, detection in enumerate(detections):
            if index in matches:
                self._extend(live[matches[index]], detection, unseen)
            else:
                self.tracks.append(Track(detection))
                live.append(self.tracks[-1])
        self._live = live

    def distances(self, detections: Sequence[Detection[T]], tracks: Sequence[Track[T]]) -> Array:
        """(detections, tracks): how far each is from the place and size that were expected."""
        centres = np.array([each.centre for each in detections])
        sizes = np.array([each.size for each in detections])
        expected = np.array([track.expected(detections[0].time) for track in tracks])
        growth = abs(sizes[:, None] - [track.size for track in tracks])
        return norm(centres[:, None] - expected) + growth / 2  # each end moves by half the growth

    def covers(self, detection: Detection[T], point: Point) -> bool:
        """Whether someone whose centre is at `point` could be hidden within this detection."""
        return False

    def _costs(self, detections: Sequence[Detection[T]], tracks: Sequence[Track[T]]) -> Array:
        """The `distances` in body sizes."""
        sizes = np.maximum.outer(
            [each.size for each in detections],
            [max(track.size, track.detections[-1].size) for track in tracks],
        )
        penalties = [NEW_TRACK_PENALTY / len(track.detections) for track in tracks]
        return self.distances(detections, tracks) / sizes + penalties

    def _extend(self, owner: Track[T], detection: Detection[T], unseen: list[Track[T]]) -> None:
        hidden = [track for track in unseen if self._cross(owner, track, detection)]
        for track in (owner, *hidden):
            track.last_sign = detection.time
        if not hidden:  # or else both go on as they were going, until they part
            owner.add(detection)

    def _cross(self, one: Track[T], other: Track[T], detection: Detection[T]) -> bool:
        passing = math.dist(one.velocity, other.velocity) > CROSSING_SPEED * detection.size
        return passing and self._could_be_in(one, detection) and self._could_be_in(other, detection)

    def _could_be_in(self, track: Track[T], detection: Detection[T]) -> bool:
        """Whether an established, full-sized track is expected within the detection."""
        return (
            len(track.detections) >= RECENT // 2
            and detection.time - track.detections[-1].time <= LONGEST_CROSSING
            and track.size > CROSSING_SIZE * detection.size
            and self.covers(detection, track.expected(detection.time))
        )


def match(costs: Array) -> dict[int, int]:
    """Pair detections with tracks, so that the product of the pairs' costs is least.

    With their sum, a near-perfect match could be given up for two middling ones.

    Args:
        costs: (detections, tracks), positive. NaN, or FARTHEST_MATCH and over, is no match.

    Returns:
        The track of each detection that has one, both by index.
    """
    allowed = costs < FARTHEST_MATCH
    costs = np.where(allowed, costs, FARTHEST_MATCH)
    # SciPy takes long to import, and is not needed if one side can all have their first choice.
    rows = np.flatnonzero(allowed.any(1))
    columns = costs.argmin(1)[rows]
    if _has_repeats(columns):
        columns = np.flatnonzero(allowed.any(0))
        rows = costs.argmin(0)[columns]
    if _has_repeats(rows):
        from scipy.optimize import linear_sum_assignment

        rows, columns = linear_sum_assignment(np.log(costs))
    pairs = zip(rows.tolist(), columns.tolist(), strict=True)
    return {row: column for row, column in pairs if allowed[row, column]}


def _has_repeats(indices: Array) -> bool:
    return len(set(indices.tolist())) < len(indices)


def _velocity[T](early: Detection[T], late: Detection[T]) -> Point:
    seconds = max(late.time - early.time, SHORTEST_BASELINE)
    return [(end - start) / seconds for start, end in zip(early.centre, late.centre, strict=True)]


def _moved(point: Point, velocity: Point, seconds: float) -> Point:
    return [place + speed * seconds for place, speed in zip(point, velocity, strict=True)]


def _middle(points: Iterable[Point]) -> Point:
    """The median of each coordinate. For so few, plain Python is quicker than NumPy."""
    return [median(values) for values in zip(*points, strict=True)]
