"""Windows of a track in the walker's own axes: forward, up and left.

Nothing here uses the sensor's axes or the path across the room, so a treadmill, a tilted sensor
and one that turns to follow the walker all give the same windows.
"""

import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.transforms.tracks import ANKLES, CHEST, HIPS, KNEES, norm

FORWARD, UP, LEFT = 0, 1, 2

LEAST_SWING = 0.05  # leg lengths, RMS: below a shuffle's steps
MOST_JITTER = 0.45  # white noise scores 0.7 or more, a walk under 0.2
SHARPEST_TURN = np.cos(np.radians(50))


def cut_windows(track: Array, length: int, stride: int) -> Array:
    """Windows that cover the whole track. A shorter track holds its first and last frames."""
    spare = len(track) - length
    starts = np.linspace(0, spare, -(-spare // stride) + 1).round() if spare > 0 else [spare // 2]
    frames = np.asarray(starts, dtype=int)[:, None] + np.arange(length)
    return track[frames.clip(0, len(track) - 1)]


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
    flat = windows.reshape(len(windows), -1, windows.shape[-1])
    return (flat @ axes.transpose(0, 2, 1)).reshape(windows.shape)


def turning(axes: Array) -> Array:
    """Which of a track's consecutive windows hold a sharp turn."""
    sharp = (axes[1:, FORWARD] * axes[:-1, FORWARD]).sum(-1) < SHARPEST_TURN
    return np.r_[sharp, False] | np.r_[False, sharp]


def doubts(windows: Array, fps: float) -> Array:
    """Why each window, in body axes, is no walk; an empty string for those that are."""
    ankles = windows[:, :, ANKLES, FORWARD]
    ankles = ankles - ankles.mean(1, keepdims=True)
    swing = ankles[..., 0] - ankles[..., 1]
    power = (swing**2).mean(1)
    lag = max(1, round(fps / 15))
    jitter = ((swing[:, lag:] - swing[:, :-lag]) ** 2).mean(1) / (2 * power + 1e-12)
    crossings = (np.diff(np.sign(swing), axis=1) != 0).sum(1)
    together = (ankles.sum(-1) ** 2).mean(1)
    tests = {
        "standing still: the legs hardly swing": power < LEAST_SWING**2,
        "noise: the joints jump from frame to frame": jitter > MOST_JITTER,
        "not walking: the legs do not swing in turn": (together > power) | (crossings < 2),
    }
    return np.select(list(tests.values()), list(tests), "")


def _unit(vectors: Array) -> Array:
    return vectors / (norm(vectors)[..., None] + 1e-12)


def _sign(values: Array) -> Array:
    return np.where(values < 0, -1, 1).astype(values.dtype)
