"""What the inputs that give pictures share. Each sample is (height, width, channels) uint8."""

from typing import Any

import cv2
from pydantic import Field

from gaitzoo.inputs.base import Input
from gaitzoo.recordings import Array


class PictureInput(Input):
    """An input whose samples are made of square pictures, `size` pixels on a side."""

    dtype = "uint8"
    size: int = Field(224, ge=32, le=1024)

    def mirror(self, samples: Any) -> Any:
        """Each picture flipped from left to right."""
        return samples[:, :, list(reversed(range(self.size)))]  # torch has no negative steps

    def resize(self, image: Array) -> Array:
        """A square image at this input's size."""
        method = cv2.INTER_AREA if len(image) > self.size else cv2.INTER_LINEAR
        return cv2.resize(image, (self.size, self.size), interpolation=method)


def square(image: Array) -> Array:
    """Pad an image with black, so that scaling keeps the body's proportions."""
    rows, columns = (max(image.shape[:2]) - length for length in image.shape[:2])
    top, left = rows // 2, columns // 2
    return cv2.copyMakeBorder(image, top, rows - top, left, columns - left, cv2.BORDER_CONSTANT)
