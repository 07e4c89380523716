"""Windows of a track in the walker's own axes: forward, up and left.

Nothing here uses the sensor's axes or the travel across the room, so a treadmill, a tilted sensor
and one that turns to follow the walker all give the same windows.
"""

from collections.abc import Sequence
from functools import cache

import numpy as np

from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.transforms.tracks import (
    ANKLES,
    CHEST,
    FRAME_JOINTS,
    HIPS,
    KNEES,
    PELVIS,
    clean_stretches,
    norm,
)

FORWARD, UP, LEFT = 0, 1, 2

LEAST_SWING = 0.05  # leg lengths, RMS: below a shuffle's steps
MOST_SHAKE = 0.05  # leg lengths in 1/15 s, of the chest: several times a poor sensor's
MOST_JITTER = 0.45  # white noise scores 0.7 or more, a walk under 0.2
LEAST_SPEED = 0.3  # leg lengths a second
MOST_SWAY = 0.2  # leg lengths
PIECE_SECONDS = 4
LONG_TRACK = 12  # windows
SHARPEST_TURN = np.cos(np.radians(50))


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
    flat = windows.reshape(len(windows), -1, windows.shape[-1])
    return (flat @ axes.transpose(0, 2, 1)).reshape(windows.shape)


def travels(track: Array, fps: float) -> bool:
    """False on a treadmill, or if the sensor follows the walker: both hide their surge."""
    second = min(round(fps), len(track) - 1)
    path = track[:, PELVIS]
    return bool(np.median(norm(path[second:] - path[:-second])) > LEAST_SPEED)


def turning(axes: Array) -> Array:
    """Which of a track's consecutive windows hold a sharp turn."""
    sharp = (axes[1:, FORWARD] * axes[:-1, FORWARD]).sum(-1) < SHARPEST_TURN
    # Windows overlap, so the turn between two of them reaches their neighbours too.
    return np.convolve(np.r_[sharp, False], np.ones(6))[2:-3] > 0


def steady(windows: Array) -> Array:
    """Which windows of a long track have its full stride.

    Steps shorten into a start, a stop or a turn, and short steps are what a limp looks like.
    """
    if len(windows) <= LONG_TRACK:
        return np.ones(len(windows), bool)
    stride = np.diff(windows[:, :, ANKLES, FORWARD]).std((1, 2))
    return stride >= 0.9 * np.quantile(stride, 0.75)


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
    quiet, lively = np.sort((ankles**2).mean(1)).T
    shake = np.median(abs(windows[:, lag:, CHEST] - windows[:, :-lag, CHEST]), axis=(1, 2))
    tests = {
        "standing still: the legs hardly swing": power < LEAST_SWING**2,
        "noise: the joints jump from frame to frame": (jitter > MOST_JITTER) | (shake > MOST_SHAKE),
        "frozen tracker: one leg never moves": quiet < lively / 100,
        "not walking: the legs do not swing in turn": (together > power) | (crossings < 2),
    }
    return np.select(list(tests.values()), list(tests), "")


def walking_pieces(
    skeleton: Skeleton, joints: Sequence[str], fps: float
) -> tuple[list[tuple[float, Array]], str | None]:
    """A recording in pieces of a few seconds, each in body axes with its starting time.

    Those that are no walk are left out, unless all are: then the reason comes with them.
    """
    pieces, reasons, start = [], [], 0.0
    for stretch in clean_stretches(skeleton, joints, fps):
        for piece in np.array_split(stretch, max(1, int(len(stretch) / fps / PIECE_SECONDS))):
            turned = turn_to(piece[None], body_axes(piece[None]))
            pieces.append((start, turned[0, :, len(FRAME_JOINTS) :]))
            reasons.append(str(doubts(turned, fps)[0]))
            start += len(piece) / fps
        start += 1  # no cycle may span a gap
    walking = [piece for piece, reason in zip(pieces, reasons, strict=True) if not reason]
    count(skeleton.notes, "pieces left out as not walking", walking and len(pieces) - len(walking))
    return (walking, None) if walking else (pieces, reasons[0])


def _unit(vectors: Array) -> Array:
    return vectors / (norm(vectors)[..., None] + 1e-12)


def _sign(values: Array) -> Array:
    return np.where(values < 0, -1, 1).astype(values.dtype)
