"""Motion capture: C3D and TRC files of markers, read as a skeleton of joint centres in metres.

`c3d_points` and `trc_points` read a file's `Points`. `subjects` sorts them by person and by
landmark, `markers` gives each landmark's path, `lower_body` and `upper_body` make joints of those,
and `walker` puts the skeleton together.
"""

from pathlib import Path

import numpy as np

from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.format_file import load_format
from gaitzoo.readers.mocap.c3d_points import read_c3d
from gaitzoo.readers.mocap.points import Points
from gaitzoo.readers.mocap.trc_points import read_trc
from gaitzoo.readers.mocap.walker import to_skeleton
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import Skeleton


class MarkerFile(Reader):
    """A gait lab's C3D or TRC file, with any of the usual marker sets."""

    suffixes = (".c3d", ".trc")
    priority = GENERAL

    def read(self, path: Path, reading: Reading) -> Skeleton:
        """Read one walker's joint centres, in metres and in the lab's own axes.

        Raises:
            RecordingError: If it is damaged, or its markers do not give the legs.
            NothingToScore: If nobody was tracked, or several people walk and none was chosen.
        """
        format = load_format(reading)
        with np.errstate(all="ignore"):  # gaps are NaN, and garbage overflows
            return to_skeleton(read_points(path, format.fps), format, reading.person)


def read_points(path: Path, fps: float | None = None) -> Points:
    """Every labelled point of a C3D or TRC file as it is stored, a lab's own angles included.

    Args:
        path: The file.
        fps: The frame rate, for a file that states none.

    Raises:
        RecordingError: If it is damaged, has no rate, or is over the size limit.
    """
    read = read_c3d if path.suffix.lower() == ".c3d" else read_trc
    return read(path, fps)
