"""The people in a file of poses, and the rows of the one who walks."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gaitzoo.core.files import natural_order
from gaitzoo.gait.legs import STEPS_IN_TRAVEL, Legs, legs_of, step_times, walks
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.positions import is_seen, seen_only
from gaitzoo.tracking.choice import Person, choose_walker, ids_of
from gaitzoo.tracking.poses import change_hands, differ, number_people, share_frames
from gaitzoo.tracking.tracker import LOST_AFTER

TOGETHER = 0.3  # seconds: for less, a tracker may show someone under both an old id and a new
JITTER = 0.04  # leg lengths by which the ankles of someone standing seem to pass in a video
TALLER = 1.05  # a smaller difference in the legs' length would not tell two people apart


@dataclass
class _Rows(Person):
    """The rows of `everyone` that have one id."""

    id: str
    rows: Array
    everyone: Skeleton

    @cached_property
    def poses(self) -> Array:
        return seen_only(self.everyone.positions[self.rows])

    @cached_property
    def times(self) -> Array:
        return self.everyone.times[self.rows]

    @cached_property
    def legs(self) -> Legs | None:
        return legs_of(self.poses, self.everyone.joints, self.times)

    @property
    def leg_length(self) -> float:
        return self.legs.length if self.legs else 0

    def walks(self) -> bool:
        if self.legs is None or not walks(self.legs):
            return False
        # A panning camera makes a bystander travel, and an estimator's jitter may pass for steps.
        is_estimated = self.everyone.confidence is not None
        return not is_estimated or len(step_times(self.legs, JITTER)) >= STEPS_IN_TRAVEL

    def is_seen_with(self, other: Self) -> bool:
        if _shared_seconds([self, other]) < TOGETHER:
            return False
        _, here, there = np.intersect1d(self.times, other.times, return_indices=True)
        if not len(here):  # each has a clock of their own
            return True
        return differ(self.poses[here], other.poses[there])  # or else one person is tracked twice

    def describe(self, others: Sequence[Self]) -> str:
        times = self.times - np.fmin.reduce(self.everyone.times)
        facts = [f"in view from {np.fmin.reduce(times):.1f} to {np.fmax.reduce(times):.1f} s"]
        tracked = self.poses[is_seen(self.poses).any(1)]
        if len(tracked):
            facts.append(f"from {describe_place(tracked[0])} to {describe_place(tracked[-1])}")
        if others and self.leg_length > TALLER * max(other.leg_length for other in others):
            has_depth = self.poses.shape[2] == 3
            facts.append("the tallest" if has_depth else "the largest in the picture")
        return ", ".join(facts)

    def activity(self) -> float:
        """How much the limbs move, over the whole track."""
        poses = np.ma.masked_invalid(self.poses)
        shapes = poses - poses.mean(1, keepdims=True)
        return len(poses) * float(np.ma.filled(abs(shapes - shapes.mean(0)).mean(), 0))


def follow_walker(everyone: Skeleton, ids: Array | None, wanted: str | None) -> Array:
    """Choose the rows of one walker, and set `everyone.person` if there are others.

    Args:
        everyone: A row for each person in each frame, in time order. It gains the notes.
        ids: The file's own id for each row, as text, if it has any.
        wanted: The id to follow, or several with commas between them.

    Returns:
        The indices of the rows, in time order.

    Raises:
        NothingToScore: If several people walk and none is `wanted`.
        RecordingError: If `wanted` is not in the file.
    """
    return _follow(everyone, _people(everyone, ids), wanted)


def follow_tracked(everyone: Skeleton, numbers: Array, wanted: str | None) -> Array:
    """As `follow_walker`, for rows that `number_people` has already given to people."""
    return _follow(everyone, _grouped(everyone, np.arange(len(numbers)), numbers), wanted)


def _follow(everyone: Skeleton, people: list[_Rows], wanted: str | None) -> Array:
    walker = choose_walker(people, wanted) or _likeliest(people)
    if len(people) == 1:
        return people[0].rows
    everyone.person = ids_of(walker)
    count(everyone.notes, "other people left out, to follow one walker", len(people) - len(walker))
    if len(walker) > 1:
        count(everyone.notes, "ids taken as passes of one walker (see --person)", len(walker))
    rows = np.sort(np.concatenate([person.rows for person in walker]))
    first_of_its_frame = np.diff(everyone.times[rows], prepend=-np.inf) > 0
    return rows[first_of_its_frame]


def _people(everyone: Skeleton, ids: Array | None) -> list[_Rows]:
    """Each person's rows, in the order that they appear."""
    poses, times = everyone.positions, everyone.times
    all_rows = np.arange(len(times))
    only_id = "1" if ids is None else str(ids[0])
    has_one_id = ids is None or (ids == ids[0]).all()
    if has_one_id and not share_frames(poses, times):
        return [_Rows(only_id, all_rows, everyone)]

    # Some files keep a row for each person that the tracker has room for.
    rows = all_rows[is_seen(poses).any(1) & np.isfinite(times)]
    if not len(rows):
        return [_Rows(only_id, all_rows, everyone)]
    poses, times = poses[rows], times[rows]
    if ids is not None and _are_reliable(ids[rows], poses, times):
        people = ids[rows]
    else:
        people = number_people(poses, times)
        if ids is not None:
            count(everyone.notes, "its ids pass from person to person, so new ones are given", 1)
    return _grouped(everyone, rows, people)


def _grouped(everyone: Skeleton, rows: Array, people: Array) -> list[_Rows]:
    """Some rows, gathered by the id of each."""
    order = np.argsort(people, kind="stable")
    names, starts = np.unique(people[order], return_index=True)
    groups = zip(names, np.split(rows[order], starts[1:]), strict=True)
    tracks = [_Rows(str(name), own, everyone) for name, own in groups]
    return sorted(tracks, key=lambda track: (track.times[0], natural_order(track.id)))


def _are_reliable(ids: Array, poses: Array, times: Array) -> bool:
    people = np.unique(ids, return_inverse=True)[1]
    by_person = np.argsort(people, kind="stable")
    one_id_for_two = share_frames(poses[by_person], times[by_person])
    return not one_id_for_two and not change_hands(poses, times, people)


def _likeliest(people: list[_Rows]) -> list[_Rows]:
    """Whom to follow if nobody walks, or the ids change too often for any one to show it."""
    one_at_a_time = _shared_seconds(people) < TOGETHER
    return people if one_at_a_time else [max(people, key=_Rows.activity)]


def _shared_seconds(tracks: Sequence[_Rows]) -> float:
    """The longest that two tracks are in view at once. A gap in a track is time out of view."""
    spans = []
    for track in tracks:
        gaps = np.flatnonzero(np.diff(track.times) > LOST_AFTER) + 1
        spans += [(run[0], run[-1]) for run in np.split(track.times, gaps)]
    starts, ends = np.array(sorted(spans)).T
    latest_end = np.maximum.accumulate(ends)[:-1]
    return float((np.minimum(ends[1:], latest_end) - starts[1:]).max(initial=0))


def describe_place(pose: Array) -> str:
    """Where a pose (J, D) is, for a message."""
    centre = np.nanmedian(pose, axis=0)
    digits = [np.format_float_positional(value, 3, fractional=False, trim="-") for value in centre]
    return " ".join(f"{axis}={value}" for axis, value in zip("xyz", digits, strict=False))
