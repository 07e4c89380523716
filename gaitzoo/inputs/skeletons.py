"""Inputs for networks that look at joints."""

from typing import Any, Literal

import numpy as np
from pydantic import Field, field_validator

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait import features as gait_features
from gaitzoo.gait.body_axes import (
    FORWARD,
    LEFT,
    body_axes,
    cut_windows,
    travels,
    turn_to,
    window_starts,
)
from gaitzoo.gait.bouts import find_bouts, in_pieces
from gaitzoo.gait.cleaning import FRAME_JOINTS, PELVIS, Stretch
from gaitzoo.gait.features import FEATURES
from gaitzoo.inputs.base import Input, Samples
from gaitzoo.recordings import Array, Recording, Skeleton, count
from gaitzoo.recordings.joints import both, opposites

# Every Kinect tracks these. Arms are left out: they tell people apart better than gaits.
LEGS_AND_TRUNK = ("pelvis", "chest", "head", *both("shoulder", "hip", "knee", "ankle", "foot"))
FEATURE_FPS = 30
# The share of a window that a bout must fill. The rest holds its first and last pose, and with
# more of that, a healthy walk looks like a halting one.
LEAST_FILL = 0.7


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
        found, doubt = find_bouts(skeleton, self.joints, self.fps)
        full = [bout for bout in found if len(bout) >= LEAST_FILL * self.frames]
        bouts = full or found
        count(skeleton.notes, "brief bouts of walking left out", len(found) - len(bouts))
        padded = sum(len(bout) < self.frames for bout in bouts)
        count(skeleton.notes, "stretches shorter than a window, padded", padded)

        travelling = [travels(bout.track, self.fps) for bout in bouts]
        windows = np.concatenate(list(map(self._windows, bouts, travelling)))
        domain = {
            "poses": f"{windows.shape[-1]}D",
            "travel": "past the sensor" if all(travelling) else "in place",
            "length": "full" if full else "brief",
        }
        times = np.concatenate([self._spans(bout) for bout in bouts])
        return Samples(windows[..., : self.dimensions].astype(self.dtype), doubt, domain, times)

    def _windows(self, bout: Stretch, travelling: bool) -> Array:
        windows = cut_windows(bout.track, self.frames, self.stride)
        windows = turn_to(windows, body_axes(windows))
        if not travelling:  # a sensor that follows the walker garbles the pelvis's surge
            windows[:, :, PELVIS, FORWARD] = 0
        places = [
            PELVIS if joint == "pelvis" else len(FRAME_JOINTS) + place
            for place, joint in enumerate(self.joints)
        ]
        return windows[:, :, places]

    def _spans(self, bout: Stretch) -> Array:
        length = min(self.frames, len(bout))
        starts = window_starts(len(bout), length, self.stride)
        return bout.start + (starts[:, None] + [0, length]) / self.fps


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
        bouts, doubt = find_bouts(skeleton, gait_features.JOINTS, FEATURE_FPS)
        pieces = in_pieces(bouts)
        found = [self._cycles(piece) for piece in pieces]
        whole = [cycles for cycles in found if cycles.are_whole]
        if not whole:
            doubt = doubt or "too short: no whole gait cycle"
        kept = whole or found[:1]
        return Samples(
            np.concatenate([cycles.features for cycles in kept]).astype(self.dtype),
            doubt,
            # Angles and areas depend on where a tracker puts its joints.
            {"tracker": f"{len(skeleton.joints)} joints"},
            np.concatenate([cycles.spans for cycles in kept]),
        )

    def _cycles(self, piece: Stretch) -> gait_features.Cycles:
        smooth = gait_features.low_pass(piece.track, self.cutoff, FEATURE_FPS)
        return gait_features.cycle_features(Stretch(smooth, piece.start, piece.fps), self.phases)


def _skeleton(input: Input, recording: Recording, dimensions: int) -> Skeleton:
    if not isinstance(recording, Skeleton):
        raise input.refuse(recording)
    if recording.positions.shape[-1] < dimensions:
        raise RecordingError("these poses are 2D: use a 2D model, such as gait-tcn.gist-2d")
    return recording
