"""Inputs for networks that look at joints."""

from collections import Counter
from collections.abc import Sequence
from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from gaitzoo.errors import RecordingError
from gaitzoo.inputs.base import Input, Samples
from gaitzoo.joints import both, opposites
from gaitzoo.recordings import Array, Recording, Skeleton, count
from gaitzoo.transforms import gait_features
from gaitzoo.transforms.body_frame import (
    FORWARD,
    LEFT,
    body_axes,
    cut_windows,
    doubts,
    steady,
    travels,
    turn_to,
    turning,
    walking_pieces,
)
from gaitzoo.transforms.gait_features import FEATURES
from gaitzoo.transforms.tracks import FRAME_JOINTS, PELVIS, clean_stretches

# Every Kinect tracks these. Arms are left out: they tell people apart better than gaits.
LEGS_AND_TRUNK = ("pelvis", "chest", "head", *both("shoulder", "hip", "knee", "ankle", "foot"))
FEATURE_FPS = 30


def walking_windows(
    skeleton: Skeleton, joints: Sequence[str], fps: float, frames: int, stride: int
) -> tuple[Array, str | None]:
    """Windows (N, frames, joints, D) of straight walking; if there are none, all, and why."""
    windows, reasons, turns = [], [], []
    for stretch in clean_stretches(skeleton, joints, fps):
        count(skeleton.notes, "stretches shorter than a window, padded", len(stretch) < frames)
        cut = cut_windows(stretch, frames, stride)
        axes = body_axes(cut)
        windows.append(turn_to(cut, axes))
        windows[-1][:, :, PELVIS, FORWARD] *= travels(stretch, fps)
        reasons.append(doubts(windows[-1], fps))
        turns.append(turning(axes) | ~steady(windows[-1]))
    order = [
        len(FRAME_JOINTS) + k if joint != "pelvis" else PELVIS for k, joint in enumerate(joints)
    ]
    values, why = np.concatenate(windows)[:, :, order], np.concatenate(reasons)
    walking = why == ""
    if not walking.any():
        return values, str(Counter(why).most_common(1)[0][0])
    straight = walking & ~np.concatenate(turns)
    kept = straight if straight.any() else walking
    count(skeleton.notes, "windows left out as turning, slowing or not walking", (~kept).sum())
    return values[kept], None


class SkeletonWindows(Input):
    """(frames, joints, D) about the pelvis, in leg lengths along forward, up and left.

    The pelvis itself holds its bounce and sway.
    """

    dtype = "float16"  # rounds to under a millimetre
    takes = "skeletons"
    demo = "gist"

    kind: str = "skeleton"
    joints: tuple[str, ...] = LEGS_AND_TRUNK
    dimensions: Literal[2, 3] = 3  # with 2, a 3D skeleton is seen from the side
    fps: float = Field(15, ge=5, le=240)
    frames: int = Field(40, ge=8, le=1024)
    stride: int = Field(8, ge=1)

    @field_validator("joints")
    @classmethod
    def _in_pairs(cls, joints: tuple[str, ...]) -> tuple[str, ...]:
        opposites(joints)
        return joints

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.frames, len(self.joints), self.dimensions)

    def mirror(self, samples: Any) -> Any:
        mirrored = samples[:, :, opposites(self.joints)]
        mirrored[..., LEFT:] *= -1
        return mirrored

    def samples(self, recording: Recording) -> Samples:
        skeleton = _skeleton(self, recording, self.dimensions)
        windows, doubt = walking_windows(skeleton, self.joints, self.fps, self.frames, self.stride)
        in_place = (
            "pelvis" in self.joints
            and not windows[:, :, self.joints.index("pelvis"), FORWARD].any()
        )
        domain = {
            "poses": f"{windows.shape[-1]}D",
            "travel": "in place" if in_place else "past the sensor",
        }
        return Samples(windows[..., : self.dimensions].astype(self.dtype), doubt, domain)


class CycleFeatures(Input):
    """(features, phases): the GAF paper's geometric features over each gait cycle."""

    dtype = "float16"
    takes = "skeletons"
    demo = "gist"

    kind: str = "cycles"
    phases: int = Field(10, ge=2, le=120, multiple_of=2)
    cutoff: float = Field(2, gt=0, lt=FEATURE_FPS / 2)  # Hz

    @property
    def shape(self) -> tuple[int, ...]:
        return (len(FEATURES), self.phases)

    def mirror(self, samples: Any) -> Any:
        """The sides trade places, and so do the cycle's two steps."""
        steps = np.roll(np.arange(self.phases), self.phases // 2).tolist()
        mirrored = samples[:, opposites(FEATURES)][:, :, steps]
        sideways = FEATURES.index("sideways_trunk_lean")
        mirrored[:, sideways : sideways + 2] *= -1
        return mirrored

    def samples(self, recording: Recording) -> Samples:
        skeleton = _skeleton(self, recording, 3)
        pieces, doubt = walking_pieces(skeleton, gait_features.JOINTS, FEATURE_FPS)
        smooth = (gait_features.low_pass(piece, self.cutoff, FEATURE_FPS) for _, piece in pieces)
        found = [gait_features.cycle_features(piece, FEATURE_FPS, self.phases) for piece in smooth]
        whole = [cycles for cycles, is_whole in found if is_whole]
        values = np.concatenate(whole or [found[0][0]]).astype(self.dtype)
        doubt = doubt or (None if whole else "too short: no whole gait cycle")
        # Angles and areas depend on where a tracker puts its joints, so each is its own origin.
        return Samples(values, doubt, {"tracker": f"{len(skeleton.joints)} joints"})


def _skeleton(input: Input, recording: Recording, dimensions: int) -> Skeleton:
    if not isinstance(recording, Skeleton):
        raise input.refuse(recording)
    if recording.positions.shape[-1] < dimensions:
        raise RecordingError("these poses are 2D: use a 2D model, such as gait-tcn.gist-2d")
    return recording
