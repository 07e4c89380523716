"""Files and folders to recordings.

Each format is a `Reader` (see `base`), named by an entry point in pyproject.toml. A new one for
joints goes in `skeletons`, one for markers in `mocap`, and one for pictures, video or sound in
`media`. One that only a single data set uses goes beside that data set, in `gaitzoo.data.datasets`.
"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from gaitzoo.core.errors import GaitzooError, RecordingError, first_few
from gaitzoo.core.files import children
from gaitzoo.readers.arrays import from_array
from gaitzoo.readers.base import Reader
from gaitzoo.readers.choosing import reader_for, readers
from gaitzoo.readers.dataframes import is_dataframe, write_dataframe
from gaitzoo.readers.media.archives import in_archive, read_archived
from gaitzoo.readers.media.video import read_media
from gaitzoo.readers.options import Reading, with_silhouette_source
from gaitzoo.recordings import Pictures, Recording

__all__ = ["Reader", "Reading", "from_array", "from_frame", "is_dataframe", "read"]


def read(path: str | Path, reading: Reading | None = None) -> Recording:
    """Read one recording, of whatever kind it is.

    Args:
        path: A file, a folder of frames or of OpenPose's JSON, or a folder inside a tar archive.
        reading: What the user says about how to read it.

    Returns:
        A skeleton, pictures, energy images or sound.

    Raises:
        RecordingError: If it cannot be read. The message gives the cause.
        NothingToScore: If it can, but holds no one person to follow.
    """
    reading = reading or Reading()
    recording = _read(Path(path), reading)
    if isinstance(recording, Pictures) and not recording.are_masks:
        recording.detector = reading.detector
        recording.background = _background(reading.background) if reading.background else None
    return with_silhouette_source(recording, reading)


def from_frame(dataframe: Any, reading: Reading | None = None) -> Recording:
    """Read a pandas DataFrame as the same table would be read from a CSV file.

    It passes through such a file, in a private temporary folder, so every reader of tables takes
    it, a plugin's too.

    Args:
        dataframe: A table of poses. Its index may hold the times or the frame numbers, and its
            columns may have levels, as DeepLabCut's do.
        reading: What the user says about how to read it.

    Raises:
        RecordingError: If it does not say where the joints are.
        NothingToScore: If it holds no one person to follow.
    """
    reading = reading or Reading()
    with TemporaryDirectory(prefix="gaitzoo-") as folder:
        path = Path(folder, "DataFrame.csv")
        write_dataframe(dataframe, path, reading)
        return read(path, reading)


def _background(path: Path) -> Pictures:
    scene = _read(path, Reading(pictures="colour")) if path.exists() else None
    if not isinstance(scene, Pictures):
        raise GaitzooError(f"The background {path} is not a video or a picture that exists.")
    return scene


def _read(path: Path, reading: Reading) -> Recording:
    if in_archive(path):
        return read_archived(path, reading)
    if not path.exists():
        raise RecordingError("no such file or folder")
    reader = reader_for(path)
    if reader is None:
        return _read_unrecognised(path, reading)
    try:
        return reader.read(path, reading)
    except GaitzooError, OSError:
        raise
    except Exception as error:
        if type(reader).__module__.startswith("gaitzoo."):
            raise  # a fault of ours, whose traceback is wanted
        # A plugin that trips on one file must not end the work on the others.
        raise RecordingError(f"{type(reader).__name__} failed on it: {error!r:.120}") from error


def _read_unrecognised(path: Path, reading: Reading) -> Recording:
    """Try a file as video or sound: PyAV opens far more containers than could be listed."""
    if path.is_dir():
        found = first_few(file.name for file in children(path)) or "nothing"
        raise RecordingError(
            f"expected frames such as 001.png, 002.png, or OpenPose's JSON files, but found {found}"
        )
    suffix = path.suffix.lower()
    try:
        return read_media(path, reading)
    except RecordingError as error:
        known = readers()
        kind = f"'{suffix}' files" if suffix else "files with no suffix"
        cause = f"{kind} are read only as video or sound, and {error}"
        if suffix in known.suffixes:
            cause = f"no reader of {kind} recognises it"
        sentences = [cause, f"These are read: {' '.join(known.suffixes)}", *known.failures]
        raise RecordingError(". ".join(sentences)) from None
