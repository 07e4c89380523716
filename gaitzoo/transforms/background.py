"""Background subtraction, for a fixed camera."""

from collections.abc import Iterable
from typing import TypeVar

import cv2
import numpy as np

from gaitzoo.errors import NothingToScore, RecordingError
from gaitzoo.recordings import Array

T = TypeVar("T")

LEAST_CHANGE = 14  # grey levels
DARKEST_SHADOW = 0.5  # of the background's brightness
_SPECK = np.ones((2, 2), np.uint8)
_CRACK = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 5))


def spread_sample(items: Iterable[T], least: int) -> list[T]:
    """Between `least` and twice as many items, evenly spaced, from a stream of unknown length."""
    kept, every = [], 1
    for index, item in enumerate(items):
        if index % every == 0:
            kept.append(item)
            if len(kept) == 2 * least:
                kept, every = kept[::2], 2 * every
    return kept


def rgb(frame: Array) -> Array:
    return frame if frame.ndim == 3 else cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB)


def check_camera(frames: list[Array]) -> None:
    """Decline if the scene's corners move, and not only those on the walker."""
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]
    moves = []
    for before, after in zip(greys, greys[1:], strict=False):
        corners = cv2.goodFeaturesToTrack(before, 80, 0.02, before.shape[1] / 25)
        if corners is not None:
            moved = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy())[0] - corners
            moving = np.linalg.norm(moved[:, 0], axis=1) > 0.003 * before.shape[1]
            wide = moving.any() and np.ptp(corners[moving, 0, 0]) > 0.6 * before.shape[1]
            moves.append(wide and moving.mean() > 0.75)
    if moves and np.mean(moves) > 0.25:
        raise NothingToScore("moving camera: film from a tripod, or give masks or poses instead")


class Background:
    """The empty scene: the median of some frames, and how much they flicker."""

    def __init__(self, frames: list[Array]) -> None:
        self.picture = _median([cv2.blur(frame, (2, 2)) for frame in frames])
        self._sparse = self.picture[::8, ::8].astype(np.float32) + 1
        flicker = np.median([np.median(self._change(frame)[1][::4, ::4]) for frame in frames[::4]])
        self.threshold = max(LEAST_CHANGE, 3.5 * float(flicker))

    def subtract(self, frame: Array) -> Array:
        """The mask of whatever is not background or shadow."""
        if frame.shape != self.picture.shape:
            raise RecordingError("its frames differ in size")
        frame, change = self._change(frame)
        mask = cv2.threshold(change, self.threshold, 255, cv2.THRESH_BINARY)[1]
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _SPECK, anchor=(0, 0))
        for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            if width * height > 100:
                box = np.s_[y : y + height, x : x + width]
                mask[box] = _refined(mask[box], change[box], frame[box], self.picture[box])
        return cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _CRACK)

    def _change(self, frame: Array) -> tuple[Array, Array]:
        """The frame at the background's exposure, and its largest difference in any channel."""
        gain = np.median((self._sparse / (frame[::8, ::8] + np.float32(1))).ravel())
        frame = cv2.convertScaleAbs(cv2.blur(frame, (2, 2)), alpha=float(gain))
        red, green, blue = cv2.split(cv2.absdiff(frame, self.picture))
        return frame, cv2.max(cv2.max(red, green), blue)


def _refined(mask: Array, change: Array, frame: Array, behind: Array) -> Array:
    """One blob without its halo and its shadow, which darkens the scene and keeps its colour."""
    seen, scene = frame.astype(np.float32), behind.astype(np.float32) + 1
    dimming = np.einsum("yxc,yxc->yx", seen, scene) / np.einsum("yxc,yxc->yx", scene, scene)
    off_colour = seen - dimming[..., None] * scene
    same_colour = np.einsum("yxc,yxc->yx", off_colour, off_colour) < 11**2
    shaded = same_colour & (dimming > DARKEST_SHADOW) & (dimming < 1)
    # Grey clothes before a grey wall look the same, so only faint shade is removed above the shins.
    floor = np.arange(len(mask))[:, None] > 0.8 * len(mask)
    around = np.ones((3, 3), np.uint8)
    halo = (change < 0.4 * cv2.dilate(change, around)) & (cv2.erode(mask, around) == 0)
    mask = np.where(shaded & (floor | (dimming > 0.85)) | halo, 0, mask)
    width = int(0.02 * len(mask)) | 1  # thinner than a wrist: a strap, or a line drawn on the video
    return cv2.morphologyEx(
        mask, cv2.MORPH_OPEN, np.ones((width, width), np.uint8), borderValue=(0,)
    )


def _median(frames: list[Array]) -> Array:
    """By a sorting network of whole frames: many times faster than sorting each pixel."""
    frames = list(frames)
    for sweep in range(len(frames)):
        for i in range(sweep % 2, len(frames) - 1, 2):
            pair = frames[i : i + 2]
            frames[i : i + 2] = np.minimum(*pair), np.maximum(*pair)
    return frames[len(frames) // 2]
