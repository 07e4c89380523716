"""Tracking the bodies in a clip's masks."""

from collections.abc import Iterable

from gaitzoo.recordings import Frame, Notes
from gaitzoo.tracking.tracker import Detection, Point, Tracker
from gaitzoo.vision.bodies import Body, Track, find_bodies

CROSSING_REACH = 0.1  # heights: how far beside a blob someone who is in it can be expected


class _BodyTracker(Tracker[Body]):
    """Two people who cross make one blob."""

    def covers(self, detection: Detection[Body], point: Point) -> bool:
        box = detection.carries.box
        reach = CROSSING_REACH * box.height
        x, y = point
        return box.left - reach < x < box.right + reach and box.top < y < box.bottom


def track_bodies(foregrounds: Iterable[Frame], notes: Notes) -> tuple[list[Track], int]:
    """Track everything that is large enough to be a person.

    Args:
        foregrounds: Each frame's time and foreground, as `find_bodies` takes them.
        notes: Where frames with specks are counted.

    Returns:
        The tracks in order of appearance, and the number of frames. Frames in which two people
        cross belong to neither of them.
    """
    tracker = _BodyTracker()
    frames = 0
    for time, foreground in foregrounds:
        frames += 1
        detections = [
            Detection(time, (body.box.x, body.box.y), body.box.height, body)
            for body in find_bodies(time, foreground, notes)
        ]
        tracker.update(time, detections)
    return [track.carried for track in tracker.tracks], frames
