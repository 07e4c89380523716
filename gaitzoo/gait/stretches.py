"""A stretch of clean movement, which bouts, cycles and windows are all cut from."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaitzoo.gait.signals import norm
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import both

# Every stretch starts with these joints, which define the body's own axes and size.
FRAME_JOINTS = ("pelvis", "chest", *both("hip", "knee", "ankle", "shoulder"))
TRUNK_JOINTS = ("chest", *both("shoulder"))  # those of them that a recording of legs lacks
PELVIS, CHEST = 0, 1
HIPS, KNEES, ANKLES, SHOULDERS = slice(2, 4), slice(4, 6), slice(6, 8), slice(8, 10)


def leg_lengths(hips: Array, knees: Array, ankles: Array) -> Array:
    """Thigh and shin together, for joints (..., D)."""
    return norm(hips - knees) + norm(knees - ankles)


@dataclass(frozen=True, eq=False)
class Stretch:
    """Evenly sampled movement with no gap in it, in the file's own units and axes.

    Attributes:
        positions: (frames, joints, 2 or 3): where each joint is in the room or the picture.
        joints: Their names, which start with FRAME_JOINTS.
        leg_length: The walker's thigh and shin together: the median over the whole recording.
        start: Seconds from the recording's first frame.
        fps: Frames a second.
        stand_in: Whether each frame's chest and shoulders only stand in for lost ones, if any do.
        window_axes: The body axes of its windows, by length and stride, once they are known.
    """

    positions: Array
    joints: tuple[str, ...]
    leg_length: float
    start: float
    fps: float
    stand_in: Array | None = None
    window_axes: dict[tuple[int, int], Array] = field(default_factory=dict, init=False, repr=False)

    def __len__(self) -> int:
        return len(self.positions)

    @property
    def seconds(self) -> float:
        """How long it lasts."""
        return len(self) / self.fps

    @property
    def times(self) -> Array:
        """Each frame's time, in seconds from the recording's first frame."""
        return self.start + np.arange(len(self)) / self.fps

    @property
    def path(self) -> Array:
        """(frames, D): where the pelvis goes."""
        return self.positions[:, PELVIS]

    @cached_property
    def normalised_poses(self) -> Array:
        """(frames, joints, D) without scale or travel: in leg lengths, about the pelvis."""
        return ((self.positions - self.path[:, None]) / self.leg_length).astype(np.float32)

    @cached_property
    def normalised_path(self) -> Array:
        """(frames, D) without scale or place: in leg lengths, from where the pelvis starts."""
        return ((self.path - self.path[0]) / self.leg_length).astype(np.float32)

    @property
    def lost(self) -> Array:
        """(frames, joints): which of the optional joints were not tracked."""
        lost = np.isnan(self.positions[..., 0])
        if self.stand_in is not None:
            lost[:, self.indices(TRUNK_JOINTS)] = self.stand_in[:, None]
        return lost

    def indices(self, joints: Sequence[str]) -> list[int]:
        """Where the named joints are on the second axis of `positions`."""
        return [self.joints.index(joint) for joint in joints]

    def cut(self, first: int, stop: int) -> Self:
        """The frames from `first` up to `stop`."""
        if (first, stop) == (0, len(self)):
            return self
        start = self.start + first / self.fps
        stand_in = None if self.stand_in is None else self.stand_in[first:stop]
        return replace(self, positions=self.positions[first:stop], start=start, stand_in=stand_in)
