"""Motion capture: C3D and TRC files of markers, read as a skeleton of joint centres in metres.

A file is read into `Points` (`c3d_points`, `trc_points`). `marker_names` says which landmark of
the body each label is, `landmarks` finds one walker's, and `centres` makes joints of them.
"""

from pathlib import Path

from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.format_file import load_format
from gaitzoo.readers.mocap.c3d_points import read_c3d
from gaitzoo.readers.mocap.centres import to_skeleton
from gaitzoo.readers.mocap.points import Points
from gaitzoo.readers.mocap.trc_points import read_trc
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
        return to_skeleton(read_points(path), load_format(reading), reading)


def read_points(path: Path) -> Points:
    """Every labelled point of a C3D or TRC file as it is stored, a lab's own angles included.

    Raises:
        RecordingError: If it is damaged, or over the size limit.
    """
    return read_c3d(path) if path.suffix.lower() == ".c3d" else read_trc(path)
