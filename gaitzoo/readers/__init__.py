"""Files and folders to recordings."""

from collections.abc import Callable
from pathlib import Path

from gaitzoo.errors import GaitzooError, RecordingError
from gaitzoo.files import children
from gaitzoo.readers.archives import in_archive, read_archived
from gaitzoo.readers.images import IMAGE_SUFFIXES, read_images
from gaitzoo.readers.options import Reading
from gaitzoo.readers.pose_files import read_json, read_ntu, read_openpose
from gaitzoo.readers.skeleton_tables import read_skeleton_table
from gaitzoo.readers.sound import SOUND_SUFFIXES, read_sound
from gaitzoo.readers.tables import TABLE_SUFFIXES
from gaitzoo.readers.video import VIDEO_SUFFIXES, read_video
from gaitzoo.recordings import Pictures, Recording

_READERS: dict[str, Callable[[Path, Reading], Recording]] = {
    **dict.fromkeys(TABLE_SUFFIXES, read_skeleton_table),
    **dict.fromkeys(VIDEO_SUFFIXES, read_video),
    **dict.fromkeys(SOUND_SUFFIXES, read_sound),
    ".json": read_json,
    ".skeleton": read_ntu,
}
SUFFIXES = (*IMAGE_SUFFIXES, *_READERS)


def read(path: Path, reading: Reading | None = None) -> Recording:
    """Read one recording, of whatever kind it is."""
    reading = reading or Reading()
    recording = _read(path, reading)
    if isinstance(recording, Pictures) and not recording.are_masks:
        recording.detector = reading.detector
        recording.background = _background(reading.background) if reading.background else None
    return recording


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
    if path.is_dir():
        return _read_folder(path, reading)
    if (suffix := path.suffix.lower()) in IMAGE_SUFFIXES:
        return read_images([path], reading)
    if suffix not in _READERS:
        raise RecordingError(f"'{suffix}' files are not read. These are: {' '.join(SUFFIXES)}")
    return _READERS[suffix](path, reading)


def _read_folder(folder: Path, reading: Reading) -> Recording:
    files = children(folder)
    images = [file for file in files if file.suffix.lower() in IMAGE_SUFFIXES]
    poses = [file for file in files if file.suffix.lower() == ".json"]
    if len(poses) >= max(len(images), 2):  # OpenPose can save a picture beside each pose
        return read_openpose(poses, reading)
    if images:
        return read_images(images, reading)
    found = ", ".join(file.name for file in files[:5]) or "nothing"
    raise RecordingError(f"expected frames such as 001.png, 002.png, but found {found}")
