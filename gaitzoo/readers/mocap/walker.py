"""From a file's points to the skeleton of the one person in it who walks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait.legs import legs_of, walks
from gaitzoo.readers.format_file import TableFormat
from gaitzoo.readers.mocap.geometry import distance, is_seen
from gaitzoo.readers.mocap.lower_body import lower_body
from gaitzoo.readers.mocap.markers import Markers
from gaitzoo.readers.mocap.points import Points
from gaitzoo.readers.mocap.subjects import Marker, subjects_of
from gaitzoo.readers.mocap.upper_body import upper_body
from gaitzoo.readers.skeletons.coordinates import axes_in_use
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.joints import both
from gaitzoo.tracking.choice import Person, choose_walker
from gaitzoo.tracking.people import describe_place

JOINTS = (
    *both("hip", "knee", "ankle", "heel", "foot", "shoulder", "elbow", "wrist", "asis"),
    *("sacrum", "head"),
)
MOST_SUBJECTS = 32
SAME_PLACE = 0.1  # metres: two people's hips are never so near


@dataclass
class _Subject(Person):
    """Someone who wears markers. Their id is their place in the file, as a name is private."""

    id: str
    skeleton: Skeleton

    @property
    def hip(self) -> Array:
        return self.skeleton.positions[:, self.skeleton.joints.index("left_hip")]

    def is_copy_of(self, other: Self) -> bool:
        """A file may hold one person's markers twice, as raw and as filtered."""
        return distance(self.hip, other.hip) < SAME_PLACE

    def walks(self) -> bool:
        legs = legs_of(self.skeleton.positions, self.skeleton.joints, self.skeleton.times)
        return legs is not None and walks(legs)

    def is_seen_with(self, other: Self) -> bool:
        return True  # two sets of markers are two people, even if they take turns

    def describe(self, others: Sequence[Self]) -> str:
        start, end = (describe_place(hip[None]) for hip in self.hip[is_seen(self.hip)][[0, -1]])
        return f"from {start} to {end}"

    def activity(self) -> float:
        """How much the ankles move about each other."""
        left, right = self.skeleton.select(both("ankle")).swapaxes(0, 1)
        return float(np.nansum(abs(np.diff(left - right, axis=0))))


def to_skeleton(points: Points, format: TableFormat, person: str | None) -> Skeleton:
    """One walker's joint centres, in metres and in the lab's own axes, with every frame kept.

    Args:
        points: What the file holds.
        format: The format file, which may say what labels mean.
        person: Whom to follow, counted from 1 in the file's order.

    Raises:
        RecordingError: If nobody's markers give the legs, or there is no such person.
        NothingToScore: If nobody was tracked, or several people walk and none was chosen.
    """
    everyone = subjects_of(points, format)
    if len(everyone) > MOST_SUBJECTS:
        raise RecordingError(f"it holds over the limit of {MOST_SUBJECTS} sets of markers")
    subjects: list[_Subject] = []
    refusals = {}
    for place, markers in enumerate(everyone, 1):
        try:
            subject = _Subject(str(place), _skeleton(points, markers))
        except RecordingError as error:
            refusals[str(place)] = error
            continue
        if not any(subject.is_copy_of(earlier) for earlier in subjects):
            subjects.append(subject)
    if person in refusals:
        raise refusals[str(person)]
    if not subjects:
        raise next(iter(refusals.values()))
    walker = (choose_walker(subjects, person) or [max(subjects, key=_Subject.activity)])[0]
    others = len(subjects) + len(refusals) - 1
    if others:
        walker.skeleton.person = walker.id
        count(walker.skeleton.notes, "other people left out, to follow one walker", others)
    return walker.skeleton


def _skeleton(points: Points, worn: list[Marker]) -> Skeleton:
    markers = Markers(points, worn)
    paths, leftward = lower_body(markers)
    paths |= upper_body(markers, paths, leftward)
    joints = [joint for joint in JOINTS if joint in paths]
    positions = np.stack([paths[joint] for joint in joints], axis=1)
    notes = points.notes + markers.notes
    axes = axes_in_use(positions)
    if len(axes) == 2:  # tools for a single camera write TRC too, perhaps in pixels
        count(notes, "one coordinate is empty or flat, so the poses are 2D", 1)
        return Skeleton(positions[..., axes], joints, points.times, notes)
    return Skeleton(positions, joints, points.times, notes, from_markers=True)
