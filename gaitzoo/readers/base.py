"""What every file format implements."""

from abc import ABC, abstractmethod
from pathlib import Path
from typing import ClassVar

from gaitzoo.readers.options import Reading
from gaitzoo.recordings import Recording

# The built-ins' priorities. Both are below the default, so that a plugin is asked first.
SPECIFIC = -1  # one kind among the files of a suffix, such as GIST's among tables
GENERAL = -2  # all the rest


class Reader(ABC):
    """One file format: how to recognise its files, and how to read one into a recording.

    The readers that list a file's suffix are asked whether they recognise it, from the highest
    `priority` down, and the first that does reads it. If two of one priority do, it is refused.
    A process makes one instance, with no arguments, and may use it from several threads.

    Attributes:
        suffixes: How its files' names end, in lower case, such as `(".bvh",)`.
        reads_folders: Whether a folder can be one recording in this format.
        priority: The built-ins' are all below 0.
    """

    suffixes: ClassVar[tuple[str, ...]] = ()
    reads_folders: ClassVar[bool] = False
    priority: ClassVar[int] = 0

    def recognises(self, path: Path) -> bool:
        """Whether a folder, or a file with one of `suffixes`, is in this format.

        Override it to claim one kind of `.csv` or `.json` and leave the rest. It is asked of every
        such file, so it should look only at the start.
        """
        return True

    def is_recording(self, path: Path) -> bool:
        """Whether something that it recognises, met in a search of a folder, is a recording.

        Override it if other things share the format, as lists of participants do with poses.
        A path that the user names is read without asking this.
        """
        return True

    @abstractmethod
    def read(self, path: Path, reading: Reading) -> Recording:
        """Read one recording.

        Args:
            path: A file or folder that it recognises.
            reading: The user's options, such as `fps` and `person`.

        Raises:
            RecordingError: If it cannot be read. The message gives the cause.
            NothingToScore: If it can, but holds no one person to follow.
        """
