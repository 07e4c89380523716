"""From everyone in a video to one walker's skeleton."""

import numpy as np

from gaitzoo.core.errors import NothingToScore
from gaitzoo.gait.swaps import mend_swaps
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.joints import opposites
from gaitzoo.tracking.people import follow_walker
from gaitzoo.vision.poses.alternation import alternate_legs
from gaitzoo.vision.poses.sightings import Sightings

NOBODY = "empty scene: nobody was found in the video"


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
    positions = sightings.positions.astype(float)
    inside = ((positions >= 0) & (positions <= sightings.size)).all(-1)
    if not inside.any():
        raise NothingToScore(NOBODY)
    positions[~inside] = np.nan
    walker = Skeleton(positions, sightings.joints, sightings.times[sightings.frames])
    with np.errstate(all="ignore"):  # two poses may have no joint in common
        rows = follow_walker(walker, None, person)
    walker.positions, walker.times = positions[rows], walker.times[rows]
    walker.confidence = np.where(inside, sightings.confidence, 0)[rows]
    count(walker.notes, "frames with joints outside the picture", (~inside[rows]).any(1).sum())
    return rows, walker
