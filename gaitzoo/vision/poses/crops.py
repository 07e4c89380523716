"""Upright squares of a picture, which the networks look at."""

from dataclasses import dataclass

import cv2
import numpy as np

from gaitzoo.recordings import Array


@dataclass(frozen=True)
class Crop:
    """A square by its centre and side, in pixels. It may reach outside the picture.

    The picture's first pixel spans 0 to 1, so that its middle is at 0.5.
    """

    x: float
    y: float
    side: float

    @property
    def middle(self) -> Array:
        """Its centre, as (x, y)."""
        return np.array([self.x, self.y])

    def cut(self, picture: Array, pixels: int) -> Array:
        """What it shows, `pixels` wide and high. Outside the picture it is black."""
        step = self.side / pixels
        left, top = self.to_picture(np.full(2, 0.5 / pixels)) - 0.5
        to_picture = np.array([[step, 0, left], [0, step, top]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(picture, to_picture, (pixels, pixels), flags=flags)

    def to_picture(self, points: Array) -> Array:
        """Points (..., 2) that run from 0 to 1 across the crop, in pixels of the picture."""
        return (points - 0.5) * self.side + self.middle

    def from_picture(self, points: Array) -> Array:
        """Undo `to_picture`."""
        return (points - self.middle) / self.side + 0.5

    def paste(self, values: Array, width: int, height: int) -> tuple[Array, tuple[int, int]]:
        """Undo `cut` for a square of floats: the part within the picture, and its left and top."""
        corners = self.to_picture(np.array([[0, 0], [1, 1]])).round().astype(int)
        left, top = corners[0].clip(0, (width - 1, height - 1)).tolist()
        right, bottom = corners[1].clip((left + 1, top + 1), (width, height)).tolist()
        step = self.side / len(values)
        x, y = self.to_picture(np.full(2, 0.5 / len(values))) - 0.5 - (left, top)
        to_box = np.array([[step, 0, x], [0, step, y]])
        return cv2.warpAffine(values, to_box, (right - left, bottom - top)), (left, top)
