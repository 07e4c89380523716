"""Which way is up, and which way the walker faces in each frame, through any turns.

The models' windows are straight, and have one set of axes each: see `body_axes`. Events and
measures need a heading that follows the walker, and the true vertical rather than the posture's.
"""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP, ankles_apart, facing_evidence
from gaitzoo.gait.signals import smoothed, unit
from gaitzoo.gait.stretches import ANKLES, CHEST, HIPS, KNEES, Stretch, leg_lengths
from gaitzoo.recordings import Array

# The standard deviations of Gaussian means, in seconds.
JITTER_SECONDS = 0.05  # longer than a tracker's jitter, and a fraction of a swing
HEADING_SECONDS = 0.3  # so that both legs' swings count
FACING_SECONDS = 0.6  # so that a whole stride votes on which end of that line is ahead
SIZE_SECONDS = 0.6  # so that the legs' size in a picture does not pulse with the steps

# Leg lengths a second, of one ankle about the other. Any slower swing is standing, and then the
# line across the hips gives the heading.
LEAST_SWING_SPEED = 0.3
MOST_TILT = 25  # degrees: an axis of the file that is this near to the legs' line is its vertical
LEAST_LEVELLING_TRAVEL = 1.5  # leg lengths: over less, the pelvis's bounce would tilt the floor


@dataclass(frozen=True, eq=False)
class OrientedStretch:
    """A stretch, with the walker's axes and size in each frame.

    Attributes:
        stretch: The movement, in the file's own units and axes.
        axes: (frames, D, D): unit vectors that point forward, up and, in 3D, left. Up is the
            vertical, and is the same in every frame.
        sizes: (frames,): the leg length. In a picture it changes with the distance.
    """

    stretch: Stretch
    axes: Array
    sizes: Array

    @cached_property
    def poses(self) -> Array:
        """(frames, joints, D): in leg lengths about the pelvis, along each frame's own axes."""
        from_pelvis = self.stretch.positions - self.stretch.path[:, None]
        return from_pelvis @ self.axes.transpose(0, 2, 1) / self.sizes[:, None, None]

    @cached_property
    def pelvis_velocity(self) -> Array:
        """(frames, D): in leg lengths a second, along each frame's own axes."""
        velocity = np.gradient(self.stretch.path, axis=0) * self.stretch.fps
        return np.einsum("tad,td->ta", self.axes, velocity) / self.sizes[:, None]

    def joints(self, part: str) -> Array:
        """(frames, 2, D): the `poses` of a left and a right joint, such as "knee"."""
        return self.poses[:, self.stretch.indices([f"left_{part}", f"right_{part}"])]

    def frames_at(self, times: Array) -> Array:
        """The nearest frame to each of some times."""
        frames = np.rint((times - self.stretch.start) * self.stretch.fps).astype(int)
        return frames.clip(0, len(self.stretch) - 1)


def orient(stretch: Stretch, level_axes: bool = False) -> OrientedStretch:
    """Find the vertical, and the walker's heading in each frame. Only the legs are used.

    Args:
        stretch: Clean movement, in 2D or 3D.
        level_axes: Whether one of the file's axes is known to be vertical, as a laboratory's is.
    """
    legs = stretch.normalised_poses[:, : ANKLES.stop].astype(float)
    legs[:, CHEST] = 0  # the chest, which may be missing
    up = _vertical(stretch, legs, level_axes)
    line = _line_of_walk(legs, up, stretch.fps)
    forward = np.where(_faces_along(legs, line, stretch.fps)[:, None], line, -line)

    axes = np.empty((len(stretch), len(up), len(up)))
    axes[:, FORWARD], axes[:, UP] = forward, up
    if len(up) == 2:
        return OrientedStretch(stretch, axes, _sizes_in_picture(stretch))
    sideways = np.cross(up, forward)
    # Taken from the joints' names, so that left-handed coordinates do not mirror the body.
    axes[:, -1] = sideways * math.copysign(1, (_right_to_left(legs) * sideways).sum())
    return OrientedStretch(stretch, axes, np.full(len(stretch), stretch.leg_length))


def _vertical(stretch: Stretch, legs: Array, level_axes: bool) -> Array:
    """The file's own vertical axis; or, for a depth sensor that may be tilted, the floor's."""
    posture = unit(-legs[:, ANKLES].mean((0, 1)))
    nearest = abs(posture).argmax()
    up = posture
    if abs(posture[nearest]) > math.cos(math.radians(MOST_TILT)):
        up = np.sign(posture) * np.eye(len(posture))[nearest]
    if level_axes or len(posture) == 2:  # in a picture, perspective tilts a level path
        return up
    path = stretch.normalised_path - stretch.normalised_path.mean(0)
    travel = np.linalg.eigh(path.T @ path)[1][:, -1]
    if np.ptp(path @ travel) < LEAST_LEVELLING_TRAVEL:
        return up
    # The floor holds the travel. Across the travel, the legs stand upright on it.
    return unit(posture - (posture @ travel) * travel)


def _line_of_walk(legs: Array, up: Array, fps: float) -> Array:
    """(frames, D): the level line along which the ankles swing. It may point ahead or behind."""
    if len(up) == 2:
        return np.tile([up[1], -up[0]], (len(legs), 1))
    first = unit(np.cross(up, np.eye(3)[abs(up).argmin()]))
    floor = np.stack([first, np.cross(up, first)])
    swing = np.gradient(smoothed(ankles_apart(legs) @ floor.T, JITTER_SECONDS * fps), axis=0) * fps
    across_hips = unit(_right_to_left(legs) @ floor.T)
    # At twice their angle, a direction and its opposite are one, so lines can be averaged.
    doubled = _at_double_angle(swing) - _at_double_angle(LEAST_SWING_SPEED * across_hips)
    cosine, sine = smoothed(doubled, HEADING_SECONDS * fps).T
    angle = np.unwrap(np.arctan2(sine, cosine)) / 2
    return np.stack([np.cos(angle), np.sin(angle)], axis=1) @ floor


def _faces_along(legs: Array, line: Array, fps: float) -> Array:
    """In which frames the line of the walk points ahead. A stand keeps the way of the steps."""
    along = np.einsum("tjd,td->tj", legs, line)
    swing = smoothed(ankles_apart(along[..., None]), JITTER_SECONDS * fps)[:, 0]
    stepping = smoothed(abs(np.gradient(swing)) * fps, HEADING_SECONDS * fps) > LEAST_SWING_SPEED
    stepping |= not stepping.any()
    votes = smoothed(facing_evidence(along) * stepping, FACING_SECONDS * fps)
    frames = np.arange(len(legs))
    return np.interp(frames, frames[stepping], votes[stepping]) >= 0


def _at_double_angle(vectors: Array) -> Array:
    """Vectors (N, 2), squared as complex numbers."""
    x, y = vectors.T
    return np.stack([x * x - y * y, 2 * x * y], axis=1)


def _right_to_left(legs: Array) -> Array:
    left, right = legs[:, HIPS].transpose(1, 0, 2)
    return left - right


def _sizes_in_picture(stretch: Stretch) -> Array:
    lengths = leg_lengths(*(stretch.positions[:, part] for part in (HIPS, KNEES, ANKLES))).mean(1)
    return smoothed(lengths, SIZE_SECONDS * stretch.fps)
