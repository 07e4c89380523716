"""Everyone that an estimator sees in a video."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.recordings import Array, Frame, Pictures
from gaitzoo.vision.poses.estimator import Pose, PoseEstimator

Size = tuple[int, int]  # width and height

FRAMES_AHEAD = 6  # decoded before they are needed, to even out slow frames


@dataclass
class Sightings:
    """A row for each person in each frame, in time order. It does not say who is who.

    Attributes:
        joints: The estimator's names for its J points.
        size: The width and height of the upright picture that the positions are in.
        times: (T,): every frame's seconds from the first, whether anyone is in it or not.
        frames: (N,): each row's frame, as an index into `times`.
        positions: (N, J, 2): x to the right and y down, in pixels, perhaps outside the picture.
        confidence: (N, J): from 0 to 1.
    """

    joints: tuple[str, ...]
    size: Size
    times: Array
    frames: Array
    positions: Array
    confidence: Array


def find_poses(
    pictures: Pictures,
    estimator: PoseEstimator,
    progress: Callable[[float], object] | None = None,
    on_mask: Callable[[Pose], object] | None = None,
) -> Sightings:
    """Find everyone in every frame.

    Args:
        pictures: A video, or a folder of frames.
        estimator: What finds the joints.
        progress: Is told the seconds that are done, after each frame.
        on_mask: If given, masks are made too, and it is handed each row's pose with its mask.

    Returns:
        The poses. There may be none.

    Raises:
        RecordingError: If the pictures cannot be decoded, or there are none.
    """
    times: list[float] = []
    frames, positions, confidence = [], [], []
    size = (0, 0)
    waiting: deque[tuple[float, Size]] = deque()  # frames that the estimator has not yet answered

    def noted_frames() -> Iterator[Frame]:
        for time, picture in _read_ahead(frames_for_poses(pictures)):
            waiting.append((time, (picture.shape[1], picture.shape[0])))
            yield time, picture

    for people in estimator.estimate(noted_frames(), masks=on_mask is not None):
        time, size = waiting.popleft()
        for pose in people:
            frames.append(len(times))
            positions.append(pose.points.astype(np.float32))
            confidence.append(pose.confidence.astype(np.float32))
            if on_mask:
                on_mask(pose)
        times.append(time)
        if progress:
            progress(time)
    if not times:
        raise RecordingError("it has no frames")
    joints = len(estimator.joints)
    return Sightings(
        tuple(estimator.joints),
        size,
        np.array(times),
        np.array(frames, np.int64),
        np.array(positions, np.float32).reshape(-1, joints, 2),
        np.array(confidence, np.float32).reshape(-1, joints),
    )


def frames_for_poses(pictures: Pictures) -> Iterator[Frame]:
    """The frames that an estimator is given: sharp, RGB, of one size, and timed from the first.

    Raises:
        RecordingError: If the pictures cannot be decoded, or differ in size.
    """
    start, shape = 0.0, None
    for time, picture in (pictures.sharp_frames or pictures.frames)():
        if shape is None:
            start, shape = time, picture.shape[:2]
        if picture.shape[:2] != shape:
            raise RecordingError("its frames differ in size")
        is_grey = picture.ndim == 2
        yield time - start, np.dstack([picture] * 3) if is_grey else picture


def _read_ahead(frames: Iterator[Frame]) -> Iterator[Frame]:
    """The same frames, decoded in another thread while the estimator works."""
    with ThreadPoolExecutor(1) as decoder:
        coming = deque(decoder.submit(next, frames, None) for _ in range(FRAMES_AHEAD))
        while (frame := coming.popleft().result()) is not None:
            coming.append(decoder.submit(next, frames, None))
            yield frame
