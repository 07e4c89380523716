"""Windows of joint positions, for networks that look at skeletons."""

from functools import cache
from typing import Any, Literal

import numpy as np
from pydantic import Field, NonNegativeFloat, field_validator

from gaitzoo.gait.body_axes import (
    FORWARD,
    LEFT,
    padded,
    travel_speeds,
    turn_to,
    window_axes,
    window_frames,
)
from gaitzoo.gait.quality import walking_speeds
from gaitzoo.gait.stretches import PELVIS, Stretch
from gaitzoo.inputs.base import Samples
from gaitzoo.inputs.domain import estimator_of
from gaitzoo.inputs.skeletons import SkeletonInput
from gaitzoo.recordings import Array, Recording, count
from gaitzoo.recordings.joints import both, opposites

# Every Kinect tracks these. Arms are left out: they tell people apart better than gaits.
LEGS_AND_TRUNK = ("pelvis", "chest", "head", *both("shoulder", "hip", "knee", "ankle", "foot"))


class SkeletonWindows(SkeletonInput):
    """(frames, joints, D) about the pelvis, in leg lengths along forward, up and left.

    Scale and travel are dropped. The pelvis itself holds its bounce and sway about a smooth path.

    Attributes:
        joints: Their names, in left and right pairs.
        dimensions: With 2, a 3D skeleton is seen from the side.
        fps: The frame rate that every recording is resampled to.
        frames: The length of a window.
        stride: The most frames from one window's start to the next.
        least_fill: The share of a window that a bout must fill. The rest holds its first and last
            pose, and with more of that, a healthy walk looks like a halting one.
        least_speed: Leg lengths a second. A slower walk is in place: it is on a treadmill, or the
            sensor follows it and drifts by less than this.
        least_pace_seen: The share of the walking speed at which a walker must cross a picture.
            With less, the camera pans after them, and the walk counts as in place too.
        most_sway: Leg lengths. A pelvis that leaves its path by more was misplaced.
    """

    dtype = "float16"  # rounds to under a millimetre
    takes = "skeletons"
    demo = "gist"

    kind: str = "skeleton"
    joints: tuple[str, ...] = LEGS_AND_TRUNK
    dimensions: Literal[2, 3] = 3
    fps: float = Field(15, ge=5, le=240)
    frames: int = Field(40, ge=8, le=1024)
    stride: int = Field(8, ge=1)
    least_fill: float = Field(0.7, ge=0, le=1)
    least_speed: NonNegativeFloat = 0.3
    least_pace_seen: NonNegativeFloat = 0.85
    most_sway: NonNegativeFloat = 0.2

    @field_validator("joints")
    @classmethod
    def _in_pairs(cls, joints: tuple[str, ...]) -> tuple[str, ...]:
        opposites(joints)
        return joints

    @property
    def shape(self) -> tuple[int, ...]:
        """(frames, joints, dimensions)."""
        return (self.frames, len(self.joints), self.dimensions)

    @property
    def pose_dimensions(self) -> int:
        """Its `dimensions`."""
        return self.dimensions

    def mirror(self, samples: Any) -> Any:
        """Each joint trades places with its twin, and left becomes right."""
        mirrored = samples[:, :, opposites(self.joints)]
        mirrored[..., LEFT:] *= -1
        return mirrored

    def samples(self, recording: Recording) -> Samples:
        """Windows that cover each bout of walking. Brief bouts count only if there is no other."""
        skeleton = self._as_skeleton(recording, self.dimensions)
        found, quality_flag = self.find_bouts(skeleton, self.joints, self.fps)
        full = [bout for bout in found if len(bout) >= self.least_fill * self.frames]
        bouts = full or found
        count(skeleton.notes, "brief bouts of walking left out", len(found) - len(bouts))
        short = sum(len(bout) < self.frames for bout in bouts)
        count(skeleton.notes, "stretches shorter than a window, padded", short)

        travelling = [self._travels(bout) for bout in bouts]
        windows, times = zip(*map(self._windows, bouts, travelling), strict=True)
        domain = {
            "poses": f"{skeleton.positions.shape[-1]}D",
            "travel": "past the sensor" if all(travelling) else "in place",
            "length": "full" if full else "brief",
            **estimator_of(skeleton),
        }
        values = np.concatenate(windows)[..., : self.dimensions].astype(self.dtype)
        return Samples(values, quality_flag, domain, np.concatenate(times))

    def _travels(self, bout: Stretch) -> bool:
        """Whether a bout goes past a sensor that stands still."""
        speed = float(np.median(travel_speeds(bout)))
        if speed <= self.least_speed or bout.positions.shape[-1] == 3:
            return speed > self.least_speed
        poses = bout.normalised_poses[window_frames(bout, self.frames, self.stride)]
        windows = turn_to(poses, window_axes(bout, self.frames, self.stride))
        return bool(speed >= self.least_pace_seen * np.median(walking_speeds(windows, self.fps)))

    def _windows(self, bout: Stretch, travelling: bool) -> tuple[Array, Array]:
        """A bout's windows, and each one's start and end in seconds."""
        frames = window_frames(bout, self.frames, self.stride)
        windows = bout.normalised_poses[frames]
        sway = _without_parabola(frames.shape[1]) @ bout.normalised_path[frames]
        windows[:, :, PELVIS] = sway.clip(-self.most_sway, self.most_sway)
        axes = window_axes(bout, self.frames, self.stride)
        windows = turn_to(padded(windows, self.frames), axes)
        if not travelling:  # a sensor that follows the walker garbles the pelvis's surge
            windows[:, :, PELVIS, FORWARD] = 0
        spans = frames[:, :1] + [0, frames.shape[1]]
        return windows[:, :, bout.indices(self.joints)], bout.start + spans / self.fps


@cache
def _without_parabola(frames: int) -> Array:
    """The matrix that takes the best-fitting parabola away from a path of so many frames."""
    powers = np.vander(np.linspace(-1, 1, frames), 3)
    return np.eye(frames) - powers @ np.linalg.pinv(powers)
