"""Following one walker through a file that tracks several people."""

import math
from itertools import groupby

import numpy as np

from gaitzoo.recordings import Array, Notes, count

LOST_AFTER = 30  # frames


def follow_one(poses: Array, people: Array, notes: Notes) -> Array:
    """The indices of the poses (N, J, D) of whoever moves their limbs the most."""
    order = np.argsort(people, kind="stable")
    tracks = np.split(order, np.unique(people[order], return_index=True)[1][1:])
    count(notes, "other people left out, to follow one walker", len(tracks) - 1)
    return max(tracks, key=lambda track: _activity(poses[track])) if tracks[1:] else order


def _activity(poses: Array) -> float:
    poses = np.ma.masked_where(~np.isfinite(poses) | (poses == 0), poses)
    shapes = poses - poses.mean(1, keepdims=True)
    return len(poses) * float(np.ma.filled(abs(shapes - shapes.mean(0)).mean(), 0))


def identify(poses: Array, frames: Array) -> Array:
    """A person's number for each pose, where a file gives none: by who was nearest just before."""
    ordered = np.sort(np.where(np.isfinite(poses), poses, np.nan), axis=1)  # NaN comes last
    known = np.isfinite(ordered).sum(1, keepdims=True)
    middle, top = (np.take_along_axis(ordered, at, 1)[:, 0] for at in (known // 2, known - 1))
    centres, sizes, times = middle.tolist(), (top - ordered[:, 0]).max(1).tolist(), frames.tolist()
    people = list(range(len(poses)))  # a stranger is numbered by their first pose
    latest: dict[int, int] = {}  # person to pose
    for now, group in groupby(range(len(poses)), times.__getitem__):
        here = list(group)
        latest = {who: at for who, at in latest.items() if now - times[at] <= LOST_AFTER}
        pairs = (
            (math.dist(centres[pose], centres[at]) + abs(sizes[pose] - sizes[at]), pose, who)
            for pose in here
            for who, at in latest.items()
        )
        taken = set()
        for _, pose, who in sorted(pair for pair in pairs if pair[0] < sizes[pair[1]]):
            if people[pose] == pose and who not in taken:
                people[pose] = who
                taken.add(who)
        latest |= {people[pose]: pose for pose in here}
    return np.array(people)
