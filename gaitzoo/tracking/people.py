"""Choosing the walker in a file that tracks several people."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations

import numpy as np

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.core.files import natural_order
from gaitzoo.gait.legs import legs_of, walks
from gaitzoo.recordings import Array, Notes, Skeleton, count
from gaitzoo.recordings.positions import is_seen, seen_only
from gaitzoo.tracking import poses as identities

TOGETHER = 0.3  # seconds: for less, a tracker may show someone under both an old id and a new
MOST_LISTED = 6  # people in a message
MOST_WALKERS = 200
TALLER = 1.05  # a smaller difference in the legs' length would not tell two people apart


@dataclass
class _Track:
    """The rows of `everyone` that have one id."""

    id: str
    rows: Array
    everyone: Skeleton

    @cached_property
    def poses(self) -> Array:
        return seen_only(self.everyone.positions[self.rows])

    @property
    def times(self) -> Array:
        return self.everyone.times[self.rows]

    def walks(self) -> bool:
        legs = legs_of(self.poses, self.everyone.joints, self.times)
        return legs is not None and walks(legs)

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
    tracks = _tracks(everyone, ids)
    if wanted is not None:
        followed = _chosen(tracks, wanted)
    else:
        followed = _walker(tracks) if len(tracks) > 1 else tracks
    if len(tracks) == 1:
        return tracks[0].rows
    everyone.person = ",".join(track.id for track in followed)
    _note(everyone.notes, followed, len(tracks))
    rows = np.sort(np.concatenate([track.rows for track in followed]))
    return rows[np.diff(everyone.times[rows], prepend=-np.inf) > 0]


def _note(notes: Notes, followed: Sequence[_Track], people: int) -> None:
    count(notes, "other people left out, to follow one walker", people - len(followed))
    if len(followed) > 1:
        count(notes, "ids taken as passes of one walker (see --person)", len(followed))


def _tracks(everyone: Skeleton, ids: Array | None) -> list[_Track]:
    """Each person's rows, in the order that they appear."""
    poses, times = everyone.positions, everyone.times
    all_rows = np.arange(len(times))
    only_id = "1" if ids is None else str(ids[0])
    if (ids is None or (ids == ids[0]).all()) and not identities.share_frames(poses, times):
        return [_Track(only_id, all_rows, everyone)]

    # Some files keep a row for each person that the tracker has room for.
    rows = all_rows[is_seen(poses).any(1) & np.isfinite(times)]
    if not len(rows):
        return [_Track(only_id, all_rows, everyone)]
    poses, times = poses[rows], times[rows]
    if ids is not None and _are_reliable(ids[rows], poses, times):
        people = ids[rows]
    else:
        people = identities.identify(poses, times)
        if ids is not None:
            count(everyone.notes, "its ids pass from person to person, so new ones are given", 1)
    order = np.argsort(people, kind="stable")
    names, starts = np.unique(people[order], return_index=True)
    groups = zip(names, np.split(rows[order], starts[1:]), strict=True)
    tracks = [_Track(str(name), own, everyone) for name, own in groups]
    return sorted(tracks, key=lambda track: (track.times[0], natural_order(track.id)))


def _are_reliable(ids: Array, poses: Array, times: Array) -> bool:
    people = np.unique(ids, return_inverse=True)[1]
    by_person = np.argsort(people, kind="stable")
    one_id_for_two = identities.share_frames(poses[by_person], times[by_person])
    return not one_id_for_two and not identities.change_hands(poses, times, people)


def _chosen(tracks: list[_Track], wanted: str) -> list[_Track]:
    by_id = {track.id.lower(): track for track in tracks}
    wanted = wanted.strip().lower()
    names = [wanted] if wanted in by_id else [name.strip() for name in wanted.split(",")]
    for name in names:
        if name not in by_id:
            raise RecordingError(f"it has no person {name}. It has: {_describe(tracks)}")
    chosen = [by_id[name] for name in dict.fromkeys(names)]
    if _seen_together(chosen):
        raise RecordingError(f"{wanted} are in view together, so give --person only one of them")
    return chosen


def _walker(tracks: list[_Track]) -> list[_Track]:
    """The track of the one person who walks, or the tracks of their passes."""
    walkers = [track for track in tracks if track.walks()]
    if not walkers:
        # Either nobody walks, or the ids change too often for any one track to show it.
        one_at_a_time = _shared_seconds(tracks) < TOGETHER
        return tracks if one_at_a_time else [max(tracks, key=_Track.activity)]
    if len(walkers) > MOST_WALKERS or _seen_together(walkers):
        how_many = "two" if len(walkers) == 2 else len(walkers)
        raise NothingToScore(
            f"{how_many} people walk: {_describe(walkers)}. Choose one with --person ID"
        )
    return walkers


def _seen_together(tracks: Sequence[_Track]) -> bool:
    """Whether any two are different people in view at once, and not one person tracked twice."""
    for first, second in combinations(tracks, 2):
        if _shared_seconds([first, second]) < TOGETHER:
            continue
        _, here, there = np.intersect1d(first.times, second.times, return_indices=True)
        if not len(here):  # each has a clock of their own
            return True
        apart = identities.distances(first.poses[here], second.poses[there])
        if (
            np.mean(apart / identities.sizes(first.poses[here]) > identities.SAME_POSE)
            > identities.OFTEN
        ):
            return True
    return False


def _shared_seconds(tracks: Sequence[_Track]) -> float:
    """The longest that two tracks are in view at once. A gap in a track is time out of view."""
    spans = []
    for track in tracks:
        gaps = np.flatnonzero(np.diff(track.times) > identities.LOST_AFTER) + 1
        spans += [(run[0], run[-1]) for run in np.split(track.times, gaps)]
    starts, ends = np.array(sorted(spans)).T
    latest_end = np.maximum.accumulate(ends)[:-1]
    return float((np.minimum(ends[1:], latest_end) - starts[1:]).max(initial=0))


def _describe(tracks: Sequence[_Track]) -> str:
    """Each person's id, with enough to tell which is which."""
    listed = tracks[:MOST_LISTED]
    everyone = listed[0].everyone
    start = np.fmin.reduce(everyone.times)
    all_legs = [legs_of(track.poses, everyone.joints, track.times) for track in listed]
    lengths = [legs.length if legs else 0 for legs in all_legs]
    descriptions = []
    for place, track in enumerate(listed):
        first, last = np.fmin.reduce(track.times) - start, np.fmax.reduce(track.times) - start
        facts = [f"in view from {first:.1f} to {last:.1f} s"]
        tracked = track.poses[is_seen(track.poses).any(1)]
        if len(tracked):
            facts.append(f"from {_place(tracked[0])} to {_place(tracked[-1])}")
        others = lengths[:place] + lengths[place + 1 :]
        if others and lengths[place] > TALLER * max(others):
            facts.append(
                "the tallest" if track.poses.shape[2] == 3 else "the largest in the picture"
            )
        descriptions.append(f"id {track.id} ({', '.join(facts)})")
    if rest := [track.id for track in tracks[MOST_LISTED:]]:
        descriptions.append(f"and {len(rest)} more ({', '.join(rest[:MOST_WALKERS])})")
    return "; ".join(descriptions)


def _place(pose: Array) -> str:
    centre = np.nanmedian(pose, axis=0)
    digits = [np.format_float_positional(value, 3, fractional=False, trim="-") for value in centre]
    return " ".join(f"{axis}={value}" for axis, value in zip("xyz", digits, strict=False))
