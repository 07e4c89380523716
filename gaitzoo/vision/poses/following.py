"""From everyone in a video to one walker's skeleton."""

from dataclasses import replace

import numpy as np

from gaitzoo.core.errors import NothingToScore
from gaitzoo.gait.alternation import alternate_legs
from gaitzoo.gait.legs import LEG_JOINTS
from gaitzoo.gait.stretches import leg_lengths
from gaitzoo.gait.swaps import LEG_PARTS, mend_swaps
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.joints import both, opposites
from gaitzoo.recordings.positions import is_seen
from gaitzoo.tracking.people import follow_tracked
from gaitzoo.tracking.poses import number_people
from gaitzoo.vision.poses.sightings import Sightings

NOBODY = "empty scene: nobody was found in the video"
FLICKER = 0.25  # seconds: whoever is seen for less was a shape in the scene
HALF_BODY = 0.15  # leg lengths, from the hips to the back or the belly
LEAST_JOINTS = 2  # in the picture: fewer have no size to be tracked by


def follow(sightings: Sightings, person: str | None = None) -> Skeleton:
    """Follow one walker through a video, and mend legs that swap sides.

    Args:
        sightings: Everyone in every frame.
        person: The id to follow, or several with commas between them.

    Returns:
        The frames that the walker is in, with their times and pixels as in `sightings`. A joint
        outside the picture is NaN, with a confidence of 0.

    Raises:
        NothingToScore: If nobody is there, or several people walk and none was chosen.
        RecordingError: If `person` is not there.
    """
    _, walker = choose_rows(sightings, person)
    mended = mend_swaps(alternate_legs(walker))
    # A joint that changed sides takes its confidence with it.
    stayed = np.isclose(mended.positions, walker.positions, equal_nan=True).all(-1)
    confidence = np.asarray(walker.confidence)
    mended.confidence = np.where(stayed, confidence, confidence[:, opposites(walker.joints)])
    return mended


def choose_rows(sightings: Sightings, person: str | None = None) -> tuple[Array, Skeleton]:
    """The first half of `follow`: the walker's rows of `sightings`, and their unmended skeleton."""
    inside = ((sightings.positions >= 0) & (sightings.positions <= sightings.size)).all(-1)
    inside &= ~_guessed_legs(sightings)
    positions = np.where(inside[..., None], sightings.positions.astype(float), np.nan)
    confidence = np.where(inside, sightings.confidence, 0)
    times = sightings.times[sightings.frames]
    with np.errstate(all="ignore"):  # two poses may have no joint in common
        rows, numbers = _lasting_people(positions, times)
        if not len(rows):
            raise NothingToScore(NOBODY)
        everyone = Skeleton(
            positions[rows], sightings.joints, times[rows], confidence=confidence[rows]
        )
        rows = rows[follow_tracked(everyone, numbers, person)]
    walker = replace(
        everyone, positions=positions[rows], times=times[rows], confidence=confidence[rows]
    )
    is_outside = np.isfinite(sightings.positions).all(-1) & ~inside
    count(walker.notes, "frames with joints outside the picture", is_outside[rows].any(1).sum())
    return rows, walker


def _guessed_legs(sightings: Sightings) -> Array:
    """(N, J): the knees and feet of a body that the picture's side cuts through.

    An estimator puts the leg that it cannot see on the one that it can, which makes a false step.
    """
    joints = sightings.joints
    if not set(LEG_JOINTS) <= set(joints):
        return np.zeros(sightings.confidence.shape, bool)
    legs = sightings.positions[:, [joints.index(joint) for joint in LEG_JOINTS]]
    hips, knees, ankles = np.split(legs, 3, axis=1)
    from_left = hips[..., 0].mean(1)
    from_edge = np.minimum(from_left, sightings.size[0] - from_left)
    is_cut = from_edge < HALF_BODY * leg_lengths(hips, knees, ankles).mean(1)
    return is_cut[:, None] & np.isin(joints, both(*LEG_PARTS))


def _lasting_people(positions: Array, times: Array) -> tuple[Array, Array]:
    """The rows of those who are seen for more than a flicker, and their numbers from 1."""
    rows = np.flatnonzero(is_seen(positions).sum(1) >= LEAST_JOINTS)
    if not len(rows):
        return rows, rows
    numbers = number_people(positions[rows], times[rows], can_hide=True)
    _, firsts = np.unique(numbers, return_index=True)
    _, lasts = np.unique(numbers[::-1], return_index=True)
    seconds = times[rows[::-1][lasts]] - times[rows[firsts]]
    lasting = (seconds >= FLICKER)[numbers - 1]
    return rows[lasting], np.unique(numbers[lasting], return_inverse=True)[1] + 1
