"""Background subtraction, for a fixed camera."""

from collections.abc import Iterable

import cv2
import numpy as np

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.recordings import Array

LEAST_CHANGE = 14  # grey levels: more than a codec's noise
FLICKERS = 3.5  # a change must also be this many times the scene's usual flicker
SMALLEST_REFINED = 100  # pixels in a blob's box: a smaller one is a speck whatever is done to it
DARKEST_SHADOW = 0.5  # of the background's brightness
FAINT_SHADOW = 0.85  # likewise
SAME_COLOUR = 11  # grey levels by which a shadow can be off the scene's colour
SHINS = 0.8  # of the way down a body
HALO = 0.4  # an edge pixel that changes by less than this share of its neighbour is only blur
THINNEST = 0.02  # of a body's height: less than a wrist is a strap, or a line drawn on the video
# Exposure and flicker are medians, for which a few of the pixels and frames are enough.
_FOR_EXPOSURE, _FOR_FLICKER, _FLICKER_FRAMES = np.s_[::8, ::8], np.s_[::4, ::4], np.s_[::4]
_SMOOTHING = (2, 2)
_SPECK = np.ones((2, 2), np.uint8)
_NEIGHBOURS = np.ones((3, 3), np.uint8)
_CRACK = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (3, 5))


class NoBackground(NothingToScore):
    """A clip shows no fixed, empty scene to subtract."""


def spread_sample[T](items: Iterable[T], least: int) -> list[T]:
    """Between `least` and twice as many items, evenly spaced, from a stream of unknown length."""
    kept, every = [], 1
    for index, item in enumerate(items):
        if index % every == 0:
            kept.append(item)
            if len(kept) == 2 * least:
                kept, every = kept[::2], 2 * every
    return kept


def rgb(frame: Array) -> Array:
    """A grey or RGB frame as RGB."""
    return frame if frame.ndim == 3 else cv2.cvtColor(frame, cv2.COLOR_GRAY2RGB)


class Background:
    """The empty scene: the median of some RGB frames, and how much they flicker."""

    def __init__(self, frames: list[Array]) -> None:
        self.picture = _median([cv2.blur(frame, _SMOOTHING) for frame in frames])
        self._sparse = self.picture[_FOR_EXPOSURE].astype(np.float32) + 1
        changes = [self._change(frame)[1] for frame in frames[_FLICKER_FRAMES]]
        flicker = np.median([np.median(change[_FOR_FLICKER]) for change in changes])
        self.threshold = max(LEAST_CHANGE, FLICKERS * float(flicker))

    def subtract(self, frame: Array) -> Array:
        """Find whatever is not background or shadow.

        Args:
            frame: (H, W, 3) uint8.

        Returns:
            (H, W) uint8: 0 for the scene, and elsewhere the contrast with it.

        Raises:
            RecordingError: If the frame is not the size of the background.
        """
        if frame.shape != self.picture.shape:
            raise RecordingError("its frames differ in size")
        frame, change = self._change(frame)
        mask = cv2.threshold(change, self.threshold, 255, cv2.THRESH_BINARY)[1]
        mask = cv2.morphologyEx(mask, cv2.MORPH_OPEN, _SPECK, anchor=(0, 0))
        for outline in cv2.findContours(mask, cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]:
            x, y, width, height = cv2.boundingRect(outline)
            if width * height > SMALLEST_REFINED:
                box = np.s_[y : y + height, x : x + width]
                mask[box] = _refined(mask[box], change[box], frame[box], self.picture[box])
        mask = cv2.morphologyEx(mask, cv2.MORPH_CLOSE, _CRACK)
        return cv2.bitwise_and(mask, change | 1)  # a crack that was closed may have no contrast

    def _change(self, frame: Array) -> tuple[Array, Array]:
        """The frame at the background's exposure, and its largest difference in any channel."""
        gain = np.median((self._sparse / (frame[_FOR_EXPOSURE] + np.float32(1))).ravel())
        frame = cv2.convertScaleAbs(cv2.blur(frame, _SMOOTHING), alpha=float(gain))
        red, green, blue = cv2.split(cv2.absdiff(frame, self.picture))
        return frame, cv2.max(cv2.max(red, green), blue)


def _refined(mask: Array, change: Array, frame: Array, behind: Array) -> Array:
    """One blob without its shadow, its halo and any thin lines."""
    at_edge = cv2.erode(mask, _NEIGHBOURS) == 0
    halo = at_edge & (change < HALO * cv2.dilate(change, _NEIGHBOURS))
    mask = np.where(_shadow(frame, behind) | halo, 0, mask)
    width = int(THINNEST * len(mask)) | 1  # odd, or the opening would shift the mask
    line = np.ones((width, width), np.uint8)
    return cv2.morphologyEx(mask, cv2.MORPH_OPEN, line, borderValue=(0,))


def _shadow(frame: Array, behind: Array) -> Array:
    """Where a blob's box shows the scene darkened, but in its own colour."""
    seen, scene = frame.astype(np.float32), behind.astype(np.float32) + 1
    dimming = _dot(seen, scene) / _dot(scene, scene)
    off_colour = seen - dimming[..., None] * scene
    same_colour = _dot(off_colour, off_colour) < SAME_COLOUR**2
    shaded = same_colour & (dimming > DARKEST_SHADOW) & (dimming < 1)
    # Grey clothes before a grey wall look the same, so only faint shade is removed above the shins.
    near_floor = np.arange(len(frame))[:, None] > SHINS * len(frame)
    return shaded & (near_floor | (dimming > FAINT_SHADOW))


def _dot(one: Array, other: Array) -> Array:
    return np.einsum("yxc,yxc->yx", one, other)


def _median(frames: list[Array]) -> Array:
    """By a sorting network of whole frames: many times faster than sorting each pixel."""
    frames = list(frames)
    for sweep in range(len(frames)):
        for i in range(sweep % 2, len(frames) - 1, 2):
            pair = frames[i : i + 2]
            frames[i : i + 2] = np.minimum(*pair), np.maximum(*pair)
    return frames[len(frames) // 2]
