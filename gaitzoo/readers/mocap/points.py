"""The labelled points of a motion-capture file, before anything is known of what they mark."""

from dataclasses import dataclass, field

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.options import HIGHEST_FPS
from gaitzoo.recordings import Array, Notes

LOWEST_FPS = 1  # a lower rate is a damaged header's
LARGEST_COORDINATE = 1e9  # a larger one is garbage in any unit


@dataclass
class Points:
    """What a C3D or TRC file holds, in its own unit and axes.

    Attributes:
        labels: As stored, so one may repeat, or start with a subject's name. Show none as it is.
        stored: Coordinates (T, N, 3), with gaps as the file writes them.
        times: Seconds from the first frame.
        unit: What the file calls its unit of length. It may be empty, or wrong.
        residuals: (T, N), in which a negative number marks a gap, if the format has them.
        not_positions: The labels that the file lists as angles, forces and the like.
        subject_names: What the header calls the people in it. Show none.
        notes: What was repaired, left out or assumed.
    """

    labels: list[str]
    stored: Array
    times: Array
    unit: str = ""
    residuals: Array | None = None
    not_positions: set[str] = field(default_factory=set)
    subject_names: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)

    def paths(
        self, columns: list[int] | slice = slice(None), frames: Array | slice = slice(None)
    ) -> Array:
        """The positions (frames, columns, 3) of some points, or of all, with NaN for gaps."""
        positions = self.stored[frames][:, columns].astype(float)
        positions[~self.seen(columns, frames)] = np.nan
        return positions

    def seen(self, columns: list[int] | slice, frames: Array | slice = slice(None)) -> Array:
        """(frames, columns): whether each of some points has a position."""
        x, y, z = (self.stored[frames, :, axis][:, columns] for axis in range(3))
        # Zeros mark a gap, and so do three of a number such as -1 or 9999999.
        seen = ((x != y) | (y != z)) & (abs(x) + abs(y) + abs(z) < LARGEST_COORDINATE)
        if self.residuals is not None:
            seen &= ~(self.residuals[frames][:, columns] < 0)
        return seen


def is_rate(rate: float | None) -> bool:
    """Whether a number could be a recording's frames a second."""
    return rate is not None and LOWEST_FPS <= rate <= HIGHEST_FPS


def first_rate(*rates: float | None) -> float:
    """The first of these that could be a frame rate.

    Raises:
        RecordingError: If none could.
    """
    for rate in rates:
        if rate is not None and is_rate(rate):
            return float(rate)
    raise RecordingError(
        f"it states no frame rate from {LOWEST_FPS} to {HIGHEST_FPS} Hz: give one with --fps"
    )
