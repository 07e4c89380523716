"""The labelled points of a motion-capture file, before anything is known of what they mark."""

from dataclasses import dataclass, field

import numpy as np

from gaitzoo.recordings import Array, Notes
from gaitzoo.recordings.positions import seen_only


@dataclass
class Points:
    """What a C3D or TRC file holds, in its own unit and axes.

    Attributes:
        labels: As stored, so one may repeat, or start with a subject's name. Show none as it is.
        stored: Coordinates (T, N, 3), with gaps as the file writes them.
        times: Seconds from the first frame.
        unit: What the file calls its unit of length. It may be empty, or wrong.
        residuals: (T, N), in which a negative number marks a gap, if the format has them.
        subjects: The names that the header gives to the people in it. Show none.
        notes: What was repaired, left out or assumed.
    """

    labels: list[str]
    stored: Array
    times: Array
    unit: str = ""
    residuals: Array | None = None
    subjects: list[str] = field(default_factory=list)
    notes: Notes = field(default_factory=Notes)

    def paths(self, columns: list[int] | slice = slice(None)) -> Array:
        """The positions (T, len(columns), 3) of these points, or of all, with NaN for gaps."""
        positions = seen_only(self.stored[:, columns].astype(float))
        if self.residuals is not None:
            positions[self.residuals[:, columns] < 0] = np.nan
        return positions
