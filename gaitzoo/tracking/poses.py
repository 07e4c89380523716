"""Tracking poses, where a file gives no ids or gives ones that change hands."""

import math
from collections.abc import Sequence

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait.signals import interpolate, norm
from gaitzoo.recordings import Array
from gaitzoo.recordings.positions import sample, seen_only
from gaitzoo.tracking.tracker import LONGEST_CROSSING, LOST_AFTER, Detection, Point, Track, Tracker

MOST_PEOPLE = 100  # in one frame
# Distances between poses, in body sizes.
SAME_POSE = 0.08  # closer than this, two rows show one person twice
LEAP = 0.3  # nobody moves this far in a frame
NEAR = LEAP / 2  # and whoever is this near to a pose of the frame before has taken its place
HIDDEN = 0.3  # in a picture, someone this near may be behind the other
OFTEN = 0.25  # the share of frames in which two rows must differ to be two people


def joint_distances(first: Array, second: Array) -> Array:
    """The mean distance between the joints that poses (..., J, D) share; NaN if there are none."""
    apart = norm(first - second)
    shared = np.isfinite(apart)
    return np.where(shared, apart, 0).sum(-1) / shared.sum(-1)


def sizes(poses: Array) -> Array:
    """The greatest extent of each pose (..., J, D)."""
    return (np.fmax.reduce(poses, axis=-2) - np.fmin.reduce(poses, axis=-2)).max(-1)


def share_frames(poses: Array, times: Array) -> bool:
    """Whether rows of the same time show different people, and not one person again."""
    repeats = sample(np.flatnonzero(np.diff(times) == 0))
    return differ(seen_only(poses[repeats]), seen_only(poses[repeats + 1]))


def differ(first: Array, second: Array) -> bool:
    """Whether two series of poses (N, J, D), of the same frames, show different people."""
    apart = joint_distances(first, second) / sizes(first)
    apart = apart[np.isfinite(apart)]
    return bool(len(apart) and np.mean(apart > SAME_POSE) > OFTEN)


def change_hands(poses: Array, times: Array, people: Array) -> bool:
    """Whether the file's ids are only places in each frame's list, which people swap."""
    poses = seen_only(poses)
    frames = np.unique(times, return_inverse=True)[1]
    order = np.lexsort((frames, people))
    before, after = order[:-1], order[1:]
    moves = joint_distances(poses[before], poses[after]) / sizes(poses[before])
    next_frame = (people[before] == people[after]) & (frames[after] - frames[before] == 1)
    leaps = next_frame & (moves > LEAP)

    def comes_near(row: int, frame: int) -> bool:
        first, last = np.searchsorted(frames, [frame, frame + 1])
        apart = joint_distances(poses[first:last], poses[row]) / sizes(poses[row])
        return bool((apart < NEAR).any())

    # A leap alone may be a glitch. It is a swap if another id holds that place before or after.
    return any(
        comes_near(old, frames[new]) or comes_near(new, frames[old])
        for old, new in zip(sample(before[leaps]), sample(after[leaps]), strict=True)
    )


def number_people(poses: Array, times: Array, can_hide: bool = False) -> Array:
    """Track poses, and number the people from 1 in the order that they appear.

    Args:
        poses: Positions (N, J, D), in time order. Each has some joint that was tracked.
        times: Seconds. The people of one frame have the same.
        can_hide: Whether two people who cross in a picture give one pose, perhaps a blend of both.

    Returns:
        Each pose's person.

    Raises:
        RecordingError: If a frame holds over MOST_PEOPLE.
    """
    poses = seen_only(poses)
    centres, extents = np.nanmean(poses, axis=1).tolist(), sizes(poses).tolist()
    lefts = np.fmin.reduce(poses[..., 0], axis=1)
    tracker = _PoseTracker(poses, can_hide)
    for rows in np.split(np.arange(len(poses)), np.flatnonzero(np.diff(times)) + 1):
        if len(rows) > MOST_PEOPLE:
            raise RecordingError(f"over {MOST_PEOPLE} rows share one time: check its clock")
        time = float(times[rows[0]])
        # Newcomers are numbered from the left, so that the order of the rows does not matter.
        from_left = sorted(rows.tolist(), key=lambda row: lefts[row])
        tracker.update(
            time, [Detection(time, centres[row], extents[row], row) for row in from_left]
        )
    people = np.zeros(len(poses), int)
    for number, track in enumerate(tracker.tracks, 1):
        people[track.carried] = number
    _give_out_crossings(people, np.array(centres), times)
    return people


def _give_out_crossings(people: Array, centres: Array, times: Array) -> None:
    """Give the rows of each crossing, numbered 0, to the one in front, whose path they follow."""
    crossings = np.flatnonzero(people == 0)
    for rows in np.split(crossings, np.flatnonzero(np.diff(times[crossings]) > LOST_AFTER) + 1):
        if not len(rows):
            continue
        start, end = times[rows[0]] - LONGEST_CROSSING, times[rows[-1]] + LONGEST_CROSSING
        around = np.arange(*np.searchsorted(times, [start, end]))
        misses = {}
        for person in np.unique(people[around][people[around] > 0]):
            own = around[people[around] == person]
            path = interpolate(times[own], centres[own], times[rows])
            misses[person] = norm(centres[rows] - path).mean()
        people[rows] = min(misses, key=misses.__getitem__)


class _PoseTracker(Tracker[int]):
    """Each detection carries its row of the poses."""

    most_live = 2 * MOST_PEOPLE  # a full frame, and as many who are briefly lost

    def __init__(self, poses: Array, can_hide: bool) -> None:
        super().__init__()
        self.poses, self.can_hide = poses, can_hide

    def covers(self, detection: Detection[int], point: Point) -> bool:
        """Whether the point is within a stride of the pose, where one body can hide another."""
        return self.can_hide and math.dist(detection.centre, point) < HIDDEN * detection.size

    def distances(
        self, detections: Sequence[Detection[int]], tracks: Sequence[Track[int]]
    ) -> Array:
        """Joint by joint, since two people who walk arm in arm have nearly one centre."""
        latest = [track.detections[-1] for track in tracks]
        seconds = detections[0].time - np.array([each.time for each in latest])
        moves = np.array([track.velocity for track in tracks]) * seconds[:, None]
        expected = self.poses[[each.carries for each in latest]] + moves[:, None]
        found = self.poses[[each.carries for each in detections]]
        return joint_distances(found[:, None], expected)
