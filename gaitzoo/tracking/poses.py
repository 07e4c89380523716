"""Who is who from frame to frame, where a file gives no ids or gives ones that change hands."""

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.recordings import Array
from gaitzoo.recordings.positions import sample, seen_only

MOST_PEOPLE = 100  # in one frame
LOST_AFTER = 1.0  # seconds out of view, after which whoever comes is someone new
# Distances between poses, in body sizes.
SAME_POSE = 0.08  # closer than this, two rows show one person twice
LEAP = 0.3  # nobody moves this far in a frame
FARTHEST_MATCH = 1.0
OFTEN = 0.25  # the share of frames in which two rows must differ to be two people
INERTIA = 0.8  # the share of a person's velocity that outlasts each frame


def distances(first: Array, second: Array) -> Array:
    """The mean distance between the joints that poses (..., J, D) share; NaN if there are none."""
    apart = np.linalg.norm(first - second, axis=-1)
    shared = np.isfinite(apart)
    return np.where(shared, apart, 0).sum(-1) / shared.sum(-1)


def sizes(poses: Array) -> Array:
    """The greatest extent of each pose (..., J, D)."""
    return (np.fmax.reduce(poses, axis=-2) - np.fmin.reduce(poses, axis=-2)).max(-1)


def share_frames(poses: Array, times: Array) -> bool:
    """Whether rows of the same time show different people, and not one person again."""
    repeats = sample(np.flatnonzero(np.diff(times) == 0))
    first, second = seen_only(poses[repeats]), seen_only(poses[repeats + 1])
    apart = distances(first, second) / sizes(first)
    apart = apart[np.isfinite(apart)]
    return bool(len(apart) and np.mean(apart > SAME_POSE) > OFTEN)


def change_hands(poses: Array, times: Array, people: Array) -> bool:
    """Whether the file's ids are only places in each frame's list, which people swap."""
    poses = seen_only(poses)
    frames = np.unique(times, return_inverse=True)[1]
    order = np.lexsort((frames, people))
    before, after = order[:-1], order[1:]
    moves = distances(poses[before], poses[after]) / sizes(poses[before])
    next_frame = (people[before] == people[after]) & (frames[after] - frames[before] == 1)
    leaps = next_frame & (moves > LEAP)

    def comes_near(row: int, frame: int) -> bool:
        first, last = np.searchsorted(frames, [frame, frame + 1])
        return bool((distances(poses[first:last], poses[row]) < LEAP / 2 * sizes(poses[row])).any())

    # A leap alone may be a glitch. It is a swap if another id holds that place before or after.
    return any(
        comes_near(old, frames[new]) or comes_near(new, frames[old])
        for old, new in zip(sample(before[leaps]), sample(after[leaps]), strict=True)
    )


def identify(poses: Array, times: Array) -> Array:
    """Number the people from 1, in the order that they appear, by who was nearest just before.

    Args:
        poses: Positions (N, J, D), in time order. Each has some joint that was tracked.
        times: Seconds. The people of one frame have the same.

    Raises:
        RecordingError: If a frame holds over MOST_PEOPLE.
    """
    poses = seen_only(poses)
    reaches = FARTHEST_MATCH * sizes(poses)
    lefts = np.fmin.reduce(poses[..., 0], axis=1)
    velocities = np.zeros((len(poses), 1, poses.shape[2]))
    people = np.zeros(len(poses), int)
    latest: dict[int, int] = {}  # each person's last row
    known = 0
    for rows in np.split(np.arange(len(poses)), np.flatnonzero(np.diff(times)) + 1):
        if len(rows) > MOST_PEOPLE:
            raise RecordingError(f"over {MOST_PEOPLE} rows share one time: check its clock")
        now = times[rows[0]]
        recent = [row for row in latest.values() if now - times[row] <= LOST_AFTER]
        earlier = np.array(sorted(recent)[-MOST_PEOPLE:], int)
        # Going by where each was heading keeps two people apart as they cross.
        expected = poses[earlier] + velocities[earlier] * (now - times[earlier])[:, None, None]
        costs = distances(poses[rows, None], expected)
        costs[~(costs < reaches[rows, None])] = np.inf
        while np.isfinite(costs).any():
            here, there = np.unravel_index(costs.argmin(), costs.shape)
            costs[here], costs[:, there] = np.inf, np.inf
            row, previous = rows[here], earlier[there]
            people[row] = people[previous]
            shifts = poses[row] - poses[previous]
            velocity = shifts[np.isfinite(shifts[:, 0])].mean(0) / (now - times[previous])
            velocities[row] = INERTIA * velocities[previous] + (1 - INERTIA) * velocity
        # Newcomers are numbered from the left, so that the order of the rows does not matter.
        for row in sorted(rows[people[rows] == 0], key=lefts.__getitem__):
            known += 1
            people[row] = known
        latest = {people[row]: row for row in [*earlier, *rows]}
    return people
