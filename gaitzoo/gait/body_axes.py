"""Poses in the walker's own axes: forward, up and left.

Nothing here uses the sensor's axes or the travel across the room, so a treadmill, a tilted sensor
and one that turns to follow the walker all give the same windows. A window is (T, J, D) of
`Stretch.normalised_poses`.
"""

from collections.abc import Sequence

import numpy as np

from gaitzoo.gait.signals import norm, unit
from gaitzoo.gait.stretches import ANKLES, CHEST, FRAME_JOINTS, HIPS, KNEES, Stretch
from gaitzoo.recordings import Array
from gaitzoo.recordings.windows import window_starts

FORWARD, UP, LEFT = 0, 1, 2

# To tell ahead from behind, the knees' bend is weighed against the direction of the feet in stance.
BEND_WEIGHT = 3
MOST_BEND = 0.15  # leg lengths: so that a misplaced knee does not outvote the rest

_LEFT_LEG, _RIGHT_LEG = slice(HIPS.start, ANKLES.stop, 2), slice(HIPS.start + 1, ANKLES.stop, 2)


def window_frames(stretch: Stretch, length: int, stride: int) -> Array:
    """(N, T): the frames of windows that cover a stretch. A shorter stretch is one window."""
    length = min(length, len(stretch))
    return window_starts(len(stretch), length, stride)[:, None] + np.arange(length)


def padded(windows: Array, length: int) -> Array:
    """Windows (N, T, ...) that hold their first and last frames until they are `length` long."""
    own = windows.shape[1]
    if own == length:
        return windows
    return windows[:, _centred(own, length).clip(0, own - 1)]


def is_padding(own: int, length: int) -> Array:
    """(length,): which frames `padded` adds to a window of `own` frames."""
    frames = _centred(own, length)
    return (frames < 0) | (frames >= own)


def _centred(own: int, length: int) -> Array:
    return np.arange(length) + (own - length) // 2


def window_axes(stretch: Stretch, length: int, stride: int) -> Array:
    """The `body_axes` (N, D, D) of a stretch's windows, padded to `length`.

    The stretch remembers them, because a model usually takes the very windows that were checked
    for quality.
    """
    if (length, stride) not in stretch.window_axes:
        poses = stretch.normalised_poses[:, : len(FRAME_JOINTS)]
        windows = padded(poses[window_frames(stretch, length, stride)], length)
        stretch.window_axes[length, stride] = body_axes(windows)
    return stretch.window_axes[length, stride]


def body_axes(windows: Array) -> Array:
    """Find each window's own axes.

    Args:
        windows: (N, T, J, D), whose joints start with FRAME_JOINTS.

    Returns:
        (N, D, D): unit vectors that point forward, up and, in 3D, left.
    """
    posture = windows.mean(1)
    mid_trunk = posture[:, CHEST] / 2
    up = unit(mid_trunk - posture[:, ANKLES].mean(1))
    # Seen from the side, trackers misplace hips and shoulders; the ankles' swing is always clear.
    swing = ankles_apart(windows)
    swing = swing - swing.mean(1, keepdims=True)
    swing = swing - (swing @ up[:, :, None]) * up[:, None]
    widest = np.linalg.eigh(swing.transpose(0, 2, 1) @ swing)[1][:, :, -1]
    forward = widest * _facing(windows, widest)[:, None]
    if windows.shape[-1] == 2:
        return np.stack([forward, up], axis=1)
    sideways = np.cross(up, forward)
    # Taken from the joints' names, so that left-handed coordinates do not mirror the body.
    right_to_left = (posture[:, _LEFT_LEG] - posture[:, _RIGHT_LEG]).sum(1)
    left = sideways * _sign((right_to_left * sideways).sum(-1))[:, None]
    return np.stack([forward, up, left], axis=1)


def turn_to(windows: Array, axes: Array) -> Array:
    """Windows (N, T, J, D), each along its own `axes` (N, D, D)."""
    flat = windows.reshape(len(windows), -1, windows.shape[-1])
    return (flat @ axes.transpose(0, 2, 1)).reshape(windows.shape)


def in_body_axes(stretch: Stretch, joints: Sequence[str]) -> Array:
    """(T, joints, D): a straight stretch's normalised poses, along one set of body axes."""
    whole = stretch.normalised_poses[None]
    return turn_to(whole, body_axes(whole))[0][:, stretch.indices(joints)]


def ankles_apart(poses: Array) -> Array:
    """(..., D): the left ankle less the right, in poses (..., J, D)."""
    ankles = poses[..., ANKLES, :]
    return ankles[..., 0, :] - ankles[..., 1, :]


def knee_bend(along: Array) -> Array:
    """(..., 2): how far each knee lies beyond its hip and ankle, in joints (..., J) on one axis."""
    return along[..., KNEES] - (along[..., HIPS] + along[..., ANKLES]) / 2


def travel_speeds(stretch: Stretch) -> Array:
    """How far the pelvis goes in the second after each frame, in leg lengths."""
    second = min(round(stretch.fps), len(stretch) - 1)
    path = stretch.normalised_path
    return norm(path[second:] - path[:-second])


def facing_evidence(along: Array) -> Array:
    """How surely an axis points ahead: knees bend that way, and a foot mostly moves the other way.

    Args:
        along: (..., T, J): the joints on that axis.

    Returns:
        (..., T): a vote from each frame, whose mean over a step is positive if it does.
    """
    bend = knee_bend(along).clip(-MOST_BEND, MOST_BEND).mean(-1)
    stance = -np.sign(np.diff(along[..., ANKLES], axis=-2)).mean(-1)
    frames = along.shape[-2]
    votes = BEND_WEIGHT * bend
    votes[..., 1:] += stance * frames / (frames - 1)  # there is one move fewer than frames
    return votes


def _facing(windows: Array, axis: Array) -> Array:
    """+1 where `axis` points ahead, and -1 where it points behind."""
    return _sign(facing_evidence(np.einsum("ntjd,nd->ntj", windows, axis)).mean(1))


def _sign(values: Array) -> Array:
    """-1 or 1, and never 0."""
    return np.where(values < 0, -1, 1).astype(values.dtype)
