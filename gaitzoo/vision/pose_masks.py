"""One walker's silhouettes from a pose estimator's masks, which need no fixed background."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from gaitzoo.core.console import bar
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.parallel import stop_if_unwanted
from gaitzoo.recordings import Array, Frame, Notes, Pictures, Silhouettes, count
from gaitzoo.tracking.tracker import LOST_AFTER
from gaitzoo.vision.bodies import Body, Track, find_bodies
from gaitzoo.vision.poses import (
    DEFAULT_ESTIMATOR,
    Pose,
    PoseEstimator,
    Sightings,
    choose_rows,
    find_poses,
    shared_estimator,
)
from gaitzoo.vision.usable_frames import apart_from, usable_silhouettes


def walker_by_pose(pictures: Pictures) -> Silhouettes:
    """Follow one walker by their joints, and keep the masks that show them wholly and alone.

    The tracker and its ids are those of poses. What was left out is counted in `pictures.notes`,
    and `pictures.person` is set as `find_walker` describes.

    Args:
        pictures: Colour or grey frames, with the estimator and the person that the user chose.

    Raises:
        NothingToScore: If nobody is in view, or several people walk and none was chosen.
        RecordingError: If the frames cannot be read, or `person` is nobody's id.
        GaitzooError: If the estimator cannot be loaded, or gives no masks.
    """
    name = pictures.pose_estimator or DEFAULT_ESTIMATOR
    estimator = shared_estimator(name, pictures.pose_model)
    if not estimator.gives_masks:
        raise GaitzooError(
            f"The pose estimator '{name}' gives no masks: choose another with --pose-estimator, "
            "or give --silhouettes background."
        )
    sightings, bodies = _everyone(pictures, estimator)
    rows, skeleton = choose_rows(sightings, pictures.person)
    pictures.person = skeleton.person

    notes = pictures.notes
    notes.update(skeleton.notes)
    count(notes, f"frames whose silhouettes come from the pose estimator {name}", len(rows))
    count(notes, "frames without the walker", len(sightings.times) - len(rows))
    # A mask fades short of the picture's edge, so the joints tell better who is half outside it.
    across = sightings.positions[rows, :, 0]
    outside = ((across < 0) | (across > sightings.size[0])).any(axis=1)
    count(notes, "frames with the walker partly out of the picture", outside.sum())
    alone = _alone(rows[~outside], bodies)
    count(notes, "frames with a broken or merged silhouette", (~outside).sum() - len(alone))
    return replace(usable_silhouettes(_passes(alone), [], notes), estimator=name)


def _everyone(pictures: Pictures, estimator: PoseEstimator) -> tuple[Sightings, list[Body | None]]:
    """Every pose, and its mask as a packed body, in the pixels and times of `pictures.frames`."""
    times: list[float] = []
    shape: tuple[int, ...] = ()
    bodies: list[Body | None] = []

    def frames() -> Iterator[Frame]:
        nonlocal shape
        for time, frame in pictures.frames():
            stop_if_unwanted()
            times.append(time)
            shape = frame.shape[:2]
            yield time, frame

    with bar("Finding silhouettes", None):
        sightings = find_poses(
            Pictures(frames), estimator, on_mask=lambda pose: bodies.append(_body(pose, shape))
        )
    timed = [
        body and replace(body, time=times[frame])
        for body, frame in zip(bodies, sightings.frames, strict=True)
    ]
    return sightings, timed


def _body(pose: Pose, shape: tuple[int, ...]) -> Body | None:
    """The largest body in a pose's mask, without specks and without a time."""
    if pose.mask is None:
        return None
    foreground = np.zeros(shape, np.uint8)
    (left, top), (height, width) = pose.corner, pose.mask.shape
    foreground[top : top + height, left : left + width][pose.mask] = 255
    return next(iter(find_bodies(np.nan, foreground, Notes())), None)


def _alone(rows: Array, bodies: list[Body | None]) -> Track:
    """The bodies in these rows, less those with someone else's in their box: masks run together."""
    by_time = defaultdict(list)
    for body in filter(None, bodies):
        by_time[body.time].append(body)
    alone: Track = []
    for body in filter(None, (bodies[row] for row in rows)):
        others = [[other] for other in by_time[body.time] if other is not body]
        alone += apart_from(others, [body])
    return alone


def _passes(track: Track) -> list[Track]:
    """A track, cut wherever the walker is out of view for long."""
    passes: list[Track] = []
    for body in track:
        if not passes or body.time - passes[-1][-1].time > LOST_AFTER:
            passes.append([])
        passes[-1].append(body)
    return passes
