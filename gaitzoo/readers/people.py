"""Following one walker through a file that tracks several people."""

import numpy as np

from gaitzoo.recordings import Array, Notes, count

LOST_AFTER = 30  # frames


def follow_one(poses: Array, people: Array, notes: Notes) -> Array:
    """The indices of the poses (N, J, D) of whoever moves their limbs the most."""
    tracks = [np.flatnonzero(people == person) for person in np.unique(people)]
    count(notes, "other people left out, to follow one walker", len(tracks) - 1)
    return max(tracks, key=lambda track: _activity(poses[track]))


def _activity(poses: Array) -> float:
    poses = np.ma.masked_where(~np.isfinite(poses) | (poses == 0), poses)
    shapes = poses - poses.mean(1, keepdims=True)
    return len(poses) * float(np.ma.filled(abs(shapes - shapes.mean(0)).mean(), 0))


def identify(poses: Array, frames: Array) -> Array:
    """A person's number for each pose, where a file gives none: by who was nearest just before."""
    known = np.ma.masked_invalid(poses)
    centres = np.ma.median(known, axis=1).filled(np.inf)
    sizes = (known.max(1) - known.min(1)).max(1).filled(0)
    people = np.full(len(poses), -1)
    latest: dict[int, int] = {}  # person to pose
    for here in np.split(np.arange(len(poses)), np.flatnonzero(np.diff(frames)) + 1):
        latest = {
            who: at for who, at in latest.items() if frames[here[0]] - frames[at] <= LOST_AFTER
        }
        with np.errstate(invalid="ignore"):
            pairs = [
                (
                    np.linalg.norm(centres[pose] - centres[at]) + abs(sizes[pose] - sizes[at]),
                    pose,
                    who,
                )
                for pose in here
                for who, at in latest.items()
            ]
        for distance, pose, who in sorted(pair for pair in pairs if np.isfinite(pair[0])):
            if distance < sizes[pose] and people[pose] < 0 and who not in people[here]:
                people[pose] = who
        for pose in here:
            people[pose] = pose if people[pose] < 0 else people[pose]
            latest[people[pose]] = pose
    return people
