"""A conformance check for the authors of pose estimators."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from itertools import islice
from pathlib import Path

import numpy as np

from gaitzoo.gait.legs import LEG_JOINTS
from gaitzoo.readers import Reading, read
from gaitzoo.recordings import Array, Frame, Pictures
from gaitzoo.recordings.joints import both
from gaitzoo.testing.expecting import checking, expect, expect_known_joints
from gaitzoo.vision.poses import Pose, PoseEstimator, frames_for_poses, load_estimator

FRAMES_CHECKED = 60  # from the example's start
EMPTY_FRAMES, EMPTY_FPS = 300, 30
MOST_AHEAD = 150  # frames that it may read before it answers: 5 s, or 1 GB at 1080p
MID_GREY = 127
LEAST_SPAN = 8  # pixels: a smaller body is in some other unit
SAME_POINT = 0.5  # pixels between two runs
LEAST_INSIDE = 0.5  # of the joints, that are in the picture or in their mask's box


def check_pose_estimator(name: str, example: str | Path, model: str | Path | None = None) -> None:
    """Check that an estimator finds a person in pixels, in bounded memory, and keeps no state.

    Args:
        name: The estimator's registered name.
        example: A video or a folder of frames, with someone upright in its first 60 frames.
        model: Its networks, as `--pose-model` would name them.

    Raises:
        AssertionError: If it does not conform. The message says how.
    """
    pictures = read(example, Reading(pictures="colour"))
    networks = Path(model) if model else None
    with checking(f"pose estimator '{name}'"):
        expect(isinstance(pictures, Pictures), f"its example, {example}, holds no pictures")
        assert isinstance(pictures, Pictures)
        frames = list(islice(frames_for_poses(pictures), FRAMES_CHECKED))
        estimator = load_estimator(name, networks)
        expect(isinstance(estimator, PoseEstimator), "it is no gaitzoo.PoseEstimator")
        _check_description(estimator, load_estimator(name, networks))
        first = _checked_poses(estimator, frames, masks=False)
        _check_units(first, estimator.joints, frames[0][1])
        _check_empty_scene(estimator, frames[0][1].shape)
        _check_repeats(estimator, frames, first)
        if estimator.gives_masks:
            _check_masks(_checked_poses(estimator, frames, masks=True), frames[0][1])


def _check_description(estimator: PoseEstimator, twin: PoseEstimator) -> None:
    expect_known_joints(estimator.joints)
    lacking = [joint for joint in LEG_JOINTS if joint not in estimator.joints]
    expect(not lacking, f"it lacks {lacking}, without which no walk can be followed")
    identity = estimator.identity
    expect(isinstance(identity, str) and ":" in identity, "its identity is not 'name:digest'")
    expect(identity == twin.identity, "its identity differs from one instance to the next")


def _checked_poses(estimator: PoseEstimator, frames: list[Frame], masks: bool) -> list[Pose]:
    """Every pose in the frames, once each is known to be as `Pose` describes."""
    copies = [(time, picture.copy()) for time, picture in frames]
    answers = list(estimator.estimate(iter(copies), masks=masks))
    expect(len(answers) == len(frames), f"it gives {len(answers)} lists for {len(frames)} frames")
    pairs = zip(frames, copies, strict=True)
    expect(all(np.array_equal(own[1], copy[1]) for own, copy in pairs), "it changes the pictures")
    poses = [pose for people in answers for pose in people]
    expect(poses, f"it finds nobody in the first {len(frames)} frames of the example")
    joints = len(estimator.joints)
    for pose in poses:
        expect(isinstance(pose, Pose), f"it gives a {type(pose).__name__}, not a gaitzoo.Pose")
        expect(pose.points.shape == (joints, 2), f"its points are not shaped ({joints}, 2)")
        expect(not np.isinf(pose.points).any(), "a point is infinite: give NaN if it is not found")
        expect(pose.confidence.shape == (joints,), f"its confidence is not shaped ({joints},)")
        is_a_share = (pose.confidence >= 0) & (pose.confidence <= 1)
        expect(is_a_share.all(), "its confidence is not from 0 to 1")
    return poses


def _check_units(poses: list[Pose], joints: Sequence[str], picture: Array) -> None:
    points = np.ma.masked_invalid([pose.points for pose in poses])
    span = np.ma.median((points.max(1) - points.min(1)).max(1))
    in_picture = _share_inside(points.filled(np.nan), (0, 0), picture.shape)
    expect(span > LEAST_SPAN and in_picture > LEAST_INSIDE, "its points are not the frame's pixels")
    hips, ankles = ([joints.index(joint) for joint in both(part)] for part in ("hip", "ankle"))
    drop = np.ma.median(points[:, ankles, 1] - points[:, hips, 1])
    expect(drop > 0, "its ankles are not below its hips: give x to the right, and then y down")


def _check_empty_scene(estimator: PoseEstimator, shape: tuple[int, ...]) -> None:
    blank, given = np.full(shape, MID_GREY, np.uint8), 0

    def frames() -> Iterator[Frame]:
        nonlocal given
        while given < EMPTY_FRAMES:
            given += 1
            yield given / EMPTY_FPS, blank

    answered = 0
    for answered, people in enumerate(estimator.estimate(frames()), 1):
        expect(not people, "it finds someone in a blank picture")
        expect(given - answered <= MOST_AHEAD, f"it reads over {MOST_AHEAD} frames ahead")
    expect(answered == EMPTY_FRAMES, "it does not give an empty list for each empty frame")


def _check_repeats(estimator: PoseEstimator, frames: list[Frame], first: list[Pose]) -> None:
    with ThreadPoolExecutor() as pool:
        runs = [pool.submit(_checked_poses, estimator, frames, False) for _ in range(2)]
    for again in (run.result() for run in runs):
        is_same = len(again) == len(first) and all(
            np.allclose(one.points, other.points, atol=SAME_POINT, equal_nan=True)
            for one, other in zip(first, again, strict=True)
        )
        expect(is_same, "its poses differ when a video is given again, in two threads at once")


def _check_masks(poses: list[Pose], picture: Array) -> None:
    shares = []
    for pose in poses:
        expect(pose.mask is not None, "it sets gives_masks, but a pose has none")
        assert pose.mask is not None
        expect(pose.mask.ndim == 2 and pose.mask.dtype == bool, "a mask is not (h, w) bool")
        far_corner = np.add(pose.corner, pose.mask.shape[::-1])
        fits = min(pose.corner) >= 0 and (far_corner <= picture.shape[1::-1]).all()
        expect(fits, "a mask's box reaches outside the frame")
        shares.append(_share_inside(pose.points, pose.corner, pose.mask.shape) * pose.mask.any())
    expect(np.mean(shares) > LEAST_INSIDE, "its masks are empty, or are not where its joints are")


def _share_inside(points: Array, corner: tuple[int, int], shape: tuple[int, ...]) -> float:
    """The share of the points that were found which lie in a box of this height and width."""
    found = points[~np.isnan(points).any(-1)] - corner
    inside = ((found >= 0) & (found <= shape[1::-1])).all(-1)
    return float(inside.sum() / max(len(found), 1))
