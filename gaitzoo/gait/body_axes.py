"""Windows of a track in the walker's own axes: forward, up and left.

Nothing here uses the sensor's axes or the travel across the room, so a treadmill, a tilted sensor
and one that turns to follow the walker all give the same windows.
"""

from functools import cache

import numpy as np

from gaitzoo.gait.cleaning import ANKLES, CHEST, HIPS, KNEES, PELVIS, norm
from gaitzoo.recordings import Array

FORWARD, UP, LEFT = 0, 1, 2

LEAST_SPEED = 0.3  # leg lengths a second: a sensor that follows the walker drifts by less
MOST_SWAY = 0.2  # leg lengths: a pelvis that leaves its path by more was misplaced


def window_starts(total: int, length: int, stride: int) -> Array:
    """Evenly spaced, at most `stride` apart, from end to end; or one, centred, if too short."""
    spare = total - length
    starts = np.linspace(0, spare, -(-spare // stride) + 1).round() if spare > 0 else [spare // 2]
    return np.asarray(starts, dtype=int)


def cut_windows(track: Array, length: int, stride: int) -> Array:
    """Windows that cover the whole track. A shorter track holds its first and last frames.

    The pelvis keeps only its bounce and sway about a smooth path.
    """
    span = min(length, len(track))
    windows = track[window_starts(len(track), span, stride)[:, None] + np.arange(span)]
    windows[:, :, PELVIS] = (_without_trend(span) @ windows[:, :, PELVIS]).clip(
        -MOST_SWAY, MOST_SWAY
    )
    return windows[:, (np.arange(length) + (span - length) // 2).clip(0, span - 1)]


@cache
def _without_trend(frames: int) -> Array:
    """The matrix that takes away the best-fitting parabola."""
    powers = np.vander(np.linspace(-1, 1, frames), 3)
    return np.eye(frames) - powers @ np.linalg.pinv(powers)


def body_axes(windows: Array) -> Array:
    """Unit axes (N, D, D) of windows (N, T, J, D), a row each."""
    posture = windows.mean(1)
    up = _unit(posture[:, CHEST] / 2 - posture[:, ANKLES].mean(1))
    # Seen from the side, trackers misplace hips and shoulders; the ankles' swing is always clear.
    swing = windows[:, :, ANKLES.start] - windows[:, :, ANKLES.start + 1]
    swing = swing - swing.mean(1, keepdims=True)
    swing = swing - (swing @ up[:, :, None]) * up[:, None]
    forward = np.linalg.eigh(swing.transpose(0, 2, 1) @ swing)[1][:, :, -1]
    forward = forward * _facing(windows, forward)[:, None]
    if windows.shape[-1] == 2:
        return np.stack([forward, up], axis=1)
    left = np.cross(up, forward)
    # Taken from the joints' names, so that left-handed coordinates do not mirror the body.
    across = (posture[:, HIPS.start : ANKLES.stop : 2] - posture[:, 3 : ANKLES.stop : 2]).sum(1)
    return np.stack([forward, up, left * _sign((across * left).sum(-1))[:, None]], axis=1)


def _facing(windows: Array, axis: Array) -> Array:
    """+1 where `axis` points ahead: knees bend that way, and a foot mostly moves the other way."""
    along = np.einsum("ntjd,nd->ntj", windows, axis)
    bend = along[..., KNEES] - (along[..., HIPS] + along[..., ANKLES]) / 2
    stance = -np.sign(np.diff(along[..., ANKLES], axis=1)).mean((1, 2))
    return _sign(stance + 3 * bend.clip(-0.15, 0.15).mean((1, 2)))


def turn_to(windows: Array, axes: Array) -> Array:
    """Windows (N, T, J, D), each along its own `axes` (N, D, D)."""
    flat = windows.reshape(len(windows), -1, windows.shape[-1])
    return (flat @ axes.transpose(0, 2, 1)).reshape(windows.shape)


def travel_speeds(track: Array, fps: float) -> Array:
    """The pelvis's speed over each second, in leg lengths a second."""
    second = min(round(fps), len(track) - 1)
    path = track[:, PELVIS]
    return norm(path[second:] - path[:-second])


def travels(track: Array, fps: float) -> bool:
    """False on a treadmill, or if the sensor follows the walker: both hide their surge."""
    return bool(np.median(travel_speeds(track, fps)) > LEAST_SPEED)


def _unit(vectors: Array) -> Array:
    return vectors / (norm(vectors)[..., None] + 1e-12)


def _sign(values: Array) -> Array:
    return np.where(values < 0, -1, 1).astype(values.dtype)
