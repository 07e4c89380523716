"""Windows of joint positions, for networks that look at skeletons."""

from collections.abc import Sequence
from functools import cache
from typing import Any, Literal, Self

import numpy as np
from pydantic import Field, NonNegativeFloat, field_validator, model_validator

from gaitzoo.gait.alternation import with_legs_mended
from gaitzoo.gait.body_axes import (
    FORWARD,
    LEFT,
    is_padding,
    padded,
    travel_speeds,
    turn_to,
    window_axes,
    window_frames,
)
from gaitzoo.gait.cleaning import clean_stretches
from gaitzoo.gait.quality import walking_speeds
from gaitzoo.gait.stretches import CHEST, PELVIS, TRUNK_JOINTS, Stretch
from gaitzoo.gait.swaps import without_spikes
from gaitzoo.gait.trunk import with_trunk
from gaitzoo.inputs.base import Samples
from gaitzoo.inputs.domain import estimator_of
from gaitzoo.inputs.skeletons import SkeletonInput, as_skeleton
from gaitzoo.recordings import Array, Recording, Skeleton, count
from gaitzoo.recordings.joints import both, opposites

# Every Kinect tracks these. Arms are left out: they tell people apart better than gaits.
LEGS_AND_TRUNK = ("pelvis", "chest", "head", *both("shoulder", "hip", "knee", "ankle", "foot"))

LEGS = ("pelvis", *both("hip", "knee", "ankle"))  # what no recording may lack


class SkeletonWindows(SkeletonInput):
    """(frames, joints, D) about the pelvis, in leg lengths along forward, up and left.

    Scale and travel are dropped. The pelvis itself holds its bounce and sway about a smooth path.

    Attributes:
        joints: Their names, in left and right pairs.
        dimensions: With 2, a 3D skeleton is seen from the side.
        blanks: Whether a sample may lack what the recording does: any joint but the hips, knees
            and ankles, and the frames that a brief bout does not fill. Those are then zero.
        takes_2d: Whether a 3D input also takes 2D poses from the side, with the left axis blank.
        mend: Whether legs that a tracker confuses are put back on their own sides, and joints
            that it flings out of place are put back.
        fps: The frame rate that every recording is resampled to.
        frames: The length of a window.
        stride: The most frames from one window's start to the next.
        least_fill: The share of a window that a bout must fill, or it is brief. Without `blanks`,
            the rest holds its first and last pose, and more of that looks like a halting walk.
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
    blanks: bool = False
    takes_2d: bool = False
    mend: bool = False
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

    @model_validator(mode="after")
    def _with_room_for_2d(self) -> Self:
        if self.takes_2d and not self.blanks:
            raise ValueError("takes_2d leaves an axis blank, so it needs blanks: true")
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        """(frames, joints, dimensions)."""
        return (self.frames, len(self.joints), self.dimensions)

    @property
    def pose_dimensions(self) -> int:
        """Its `dimensions`, or 2 if the third may be blank."""
        return 2 if self.takes_2d else self.dimensions

    def mirror(self, samples: Any) -> Any:
        """Each joint trades places with its twin, and left becomes right."""
        mirrored = samples[:, :, opposites(self.joints)]
        mirrored[..., LEFT:] *= -1
        return mirrored

    def samples(self, recording: Recording) -> Samples:
        """Windows that cover each bout of walking. Brief bouts count only if there is no other."""
        skeleton = as_skeleton(self, recording, self.pose_dimensions)
        found, quality_flag = self.find_bouts(skeleton, self.joints, self.fps)
        full = [bout for bout in found if len(bout) >= self.least_fill * self.frames]
        bouts = full or found
        count(skeleton.notes, "brief bouts of walking left out", len(found) - len(bouts))
        short = sum(len(bout) < self.frames for bout in bouts)
        count(skeleton.notes, "stretches shorter than a window, padded", short)

        travelling = [self._travels(bout) for bout in bouts]
        windows, times = zip(*map(self._windows, bouts, travelling, strict=True), strict=True)
        domain = {
            "poses": f"{skeleton.positions.shape[-1]}D",
            "travel": "past the sensor" if all(travelling) else "in place",
            "length": "full" if full else "brief",
            **estimator_of(skeleton),
        }
        if self.blanks:
            is_absent = np.asarray(np.concatenate([bout.lost for bout in bouts]).all(0))
            domain["body"] = "legs alone" if is_absent[CHEST] else "legs and trunk"
            absent = [joint for joint in self.joints if is_absent[bouts[0].joints.index(joint)]]
            count(skeleton.notes, f"joints left blank: {', '.join(absent)}", bool(absent))
        leg = self.leg_in_samples(skeleton, bouts[0].leg_length)
        recorded = leg * np.concatenate(windows)[..., : self.dimensions]
        values = np.zeros((len(recorded), *self.shape), self.dtype)
        values[..., : recorded.shape[-1]] = recorded
        return Samples(values, quality_flag, domain, np.concatenate(times))

    def leg_in_samples(self, skeleton: Skeleton, leg_length: float) -> float:
        """How long a leg is in the samples, given its length in the file's unit."""
        return 1.0

    def cleaned(self, skeleton: Skeleton, joints: Sequence[str], fps: float) -> list[Stretch]:
        """As for any skeleton input, and mended and with joints lacking if the settings say so."""
        mends = self.mend and not skeleton.from_markers
        optional = {*joints, *TRUNK_JOINTS} - set(LEGS) if self.blanks else ()
        mended = with_legs_mended(skeleton) if mends else skeleton
        stretches = clean_stretches(mended, joints, fps, self.cleaning, optional)
        return [with_trunk(without_spikes(each) if mends else each) for each in stretches]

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
        if self.blanks:
            lost_joints = np.asarray(bout.lost[frames].any(1))
            windows = np.where(lost_joints[:, None, :, None], 0, windows)
            windows[:, is_padding(frames.shape[1], self.frames)] = 0
        spans = frames[:, :1] + [0, frames.shape[1]]
        return windows[:, :, bout.indices(self.joints)], bout.start + spans / self.fps


@cache
def _without_parabola(frames: int) -> Array:
    """The matrix that takes the best-fitting parabola away from a path of so many frames."""
    powers = np.vander(np.linspace(-1, 1, frames), 3)
    return np.eye(frames) - powers @ np.linalg.pinv(powers)
