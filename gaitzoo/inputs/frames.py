"""Colour frames of the walker, for networks that look at single pictures."""

import numpy as np
from pydantic import Field

from gaitzoo.inputs.base import Samples
from gaitzoo.inputs.domain import origin_of
from gaitzoo.inputs.pictures import PictureInput, square
from gaitzoo.recordings import Pictures, Recording
from gaitzoo.vision.background import rgb
from gaitzoo.vision.silhouettes import find_silhouettes


class ColourFrames(PictureInput):
    """Frames in which the walker is wholly in view. They show clothes as much as gait.

    Attributes:
        crop: Whether to cut each frame down to the walker. The paper keeps the whole frame.
        most: How many frames to take of one walk.
    """

    takes = "video or colour frames"
    demo = "casia-b"

    kind: str = "frames"
    crop: bool = True
    most: int = Field(12, ge=1)

    @property
    def shape(self) -> tuple[int, ...]:
        """(height, width, 3), in RGB."""
        return (self.size, self.size, 3)

    def samples(self, recording: Recording) -> Samples:
        """Frames that are evenly spaced through the walk."""
        if not isinstance(recording, Pictures):
            raise self.refuse(recording)
        walker = find_silhouettes(recording)
        chosen = np.linspace(0, len(walker.masks) - 1, self.most).round().astype(int)
        wanted = {float(walker.times[index]): index for index in chosen}
        pictures = []
        for time, frame in recording.frames():
            if time not in wanted:
                continue
            if self.crop:
                left, top = walker.corners[wanted[time]]
                height, width = walker.masks[wanted[time]].shape
                frame = square(frame[top : top + height, left : left + width])
            pictures.append(self.resize(rgb(frame)))
        return Samples(np.stack(pictures), domain=origin_of(walker))
