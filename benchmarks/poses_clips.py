"""The videos of KOA-PD-NM beside OpenPose's tables, as filmed or through a simulated hand."""

import csv
from collections.abc import Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np
from common import real
from scipy.ndimage import gaussian_filter1d

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait.analysis import analyse
from gaitzoo.gait.legs import LEG_JOINTS, legs_of
from gaitzoo.gait.signals import norm
from gaitzoo.readers import read
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import Array, Frame, Pictures, Skeleton
from gaitzoo.vision.poses import PoseEstimator, find_poses, follow, frames_for_poses

FPS = 30
TABLE_SIZE = np.array([1920, 1080])  # OpenPose ran on the videos before they were scaled down
NEAR = 0.1  # leg lengths
SAME_CADENCE = 0.02
# A hand sways slowly and trembles quickly. Each is smoothed over so many seconds, and has these
# standard deviations: of its shift in picture heights, and of its roll in degrees.
SHAKES = ((0.3, 0.02, 1.5), (0.04, 0.004, 0.3))
PAN_SMOOTHING = 0.4  # seconds


@dataclass(frozen=True)
class Camera:
    """How a video is filmed again: the picture's width over its height, and how it moves."""

    aspect: float = 16 / 9
    shakes: bool = False
    pans: bool = False


AS_FILMED = Camera()
CAMERAS = {
    "As filmed": AS_FILMED,
    "Hand shake": Camera(shakes=True),
    "Panning": Camera(4 / 3, pans=True),
    "Portrait, panning and shaking": Camera(9 / 16, shakes=True, pans=True),
}


@dataclass
class Score:
    """One video's agreement with OpenPose."""

    frames: int  # in which OpenPose has both legs
    found: int  # those of them in which we have the walker
    near: int  # of the six leg joints in each of those
    near_either: int  # likewise, if each frame's legs are paired whichever way is nearer
    cadence_error: float  # as a share; NaN if the walk was declined


class Clip:
    """One video, and what OpenPose saw in it."""

    def __init__(self, row: dict[str, str], is_tuning: bool) -> None:
        self.name, self.is_tuning = row["recording"], is_tuning
        self.label, self.subject = row["label"], row["subject"]
        self.path = real("koa-pd-nm") / row["path"]
        self.openpose = read(real("koa-pd-nm") / "openpose" / f"{self.name}.csv", Reading())
        self.cadence = cadence(self.openpose)
        self.length = round(self.openpose.times[-1] * FPS) + 1
        self.legs = self.legs_by_frame(self.openpose)
        height, width = next(frames_for_poses(read(self.path, Reading())))[1].shape[:2]
        self.size = np.array([width, height])

    def legs_by_frame(self, skeleton: Skeleton) -> Array:
        """(frames, 6, 2), with NaN where the skeleton has none."""
        legs = np.full((self.length, len(LEG_JOINTS), 2), np.nan)
        positions = skeleton.select(LEG_JOINTS)
        positions[(positions == 0).all(-1)] = np.nan
        legs[np.round(skeleton.times * FPS).astype(int)] = positions
        return legs

    def view(self, camera: Camera) -> tuple[Array, tuple[int, int]]:
        """Each frame's affine map (2, 3) from the video to the camera's picture, and its size."""
        width, height = self.size
        size = round(height * camera.aspect), int(height)
        middles = np.tile(self.size / 2, (self.length, 1))
        rolls = np.zeros(self.length)
        if camera.pans:
            hips = self.legs[:, :2, 0].mean(1) * width / TABLE_SIZE[0]
            seen = np.flatnonzero(np.isfinite(hips))
            path = np.interp(np.arange(self.length), seen, hips[seen])
            middles[:, 0] = gaussian_filter1d(path, PAN_SMOOTHING * FPS, mode="nearest")
            middles[:, 0] = middles[:, 0].clip(size[0] / 2, width - size[0] / 2)
        random = np.random.default_rng(list(self.name.encode()))
        for seconds, shift, roll in SHAKES if camera.shakes else ():
            noise = gaussian_filter1d(random.normal(size=(self.length, 3)), seconds * FPS, axis=0)
            noise = (noise - noise.mean(0)) / noise.std(0)
            middles += noise[:, :2] * shift * height
            rolls += noise[:, 2] * roll
        maps = np.array(
            [cv2.getRotationMatrix2D(at, by, 1) for at, by in zip(middles, rolls, strict=True)]
        )
        maps[:, :, 2] += np.array(size) / 2 - middles
        return maps, size

    def pictures(self, camera: Camera = AS_FILMED) -> Pictures:
        """The video as this camera would have filmed it."""
        video = read(self.path, Reading())
        if camera == AS_FILMED:
            return video
        maps, size = self.view(camera)

        def frames() -> Iterator[Frame]:
            for (time, picture), to_view in zip(frames_for_poses(video), maps, strict=True):
                yield time, cv2.warpAffine(picture, to_view, size, borderMode=cv2.BORDER_REPLICATE)

        return Pictures(frames)

    def walker(self, camera: Camera, estimator: PoseEstimator) -> Skeleton | None:
        """The walker's poses through this camera, or None if the video is refused."""
        try:
            return follow(find_poses(self.pictures(camera), estimator))
        except RecordingError:
            return None

    def score(self, ours: Skeleton | None, camera: Camera = AS_FILMED) -> Score:
        """Compare a skeleton of `pictures(camera)` with OpenPose's. None is a refusal."""
        maps, size = self.view(camera)
        theirs = self.legs * self.size / TABLE_SIZE
        theirs = theirs @ maps[:, :, :2].transpose(0, 2, 1) + maps[:, None, :, 2]
        whole = ((theirs >= 0) & (theirs <= size)).all((1, 2))
        if ours is None:
            return Score(whole.sum(), 0, 0, 0, np.nan)
        found = whole & np.isin(np.arange(self.length), np.round(ours.times * FPS))
        leg = legs_of(theirs, LEG_JOINTS, np.arange(self.length) / FPS).length
        legs, theirs = self.legs_by_frame(ours)[found], theirs[found]
        near = (norm(legs - theirs) < NEAR * leg).sum(1)
        crossed = (norm(legs[:, [1, 0, 3, 2, 5, 4]] - theirs) < NEAR * leg).sum(1)
        error = cadence(ours) / self.cadence - 1
        return Score(whole.sum(), found.sum(), near.sum(), np.maximum(near, crossed).sum(), error)


def cadence(skeleton: Skeleton) -> float:
    """Steps a minute, or NaN if the walk is declined."""
    try:
        value = analyse(replace(skeleton, notes=skeleton.notes.copy())).summaries["cadence"].value
    except RecordingError:
        return np.nan
    return np.nan if value is None else value


def clips() -> list[Clip]:
    """All the videos. The thresholds were chosen on every third person's."""
    with real("koa-pd-nm/videos.csv").open(encoding="utf-8") as file:
        rows = list(csv.DictReader(file))
    tuning = sorted({row["subject"] for row in rows})[::3]
    return [Clip(row, row["subject"] in tuning) for row in rows]
