"""Files and folders to recordings."""

from collections.abc import Callable
from pathlib import Path

from gaitzoo.core.errors import GaitzooError, RecordingError
from gaitzoo.core.files import children
from gaitzoo.readers.archives import in_archive, read_archived
from gaitzoo.readers.array_files import ARRAY_SUFFIXES, read_array_file
from gaitzoo.readers.images import IMAGE_SUFFIXES, read_images
from gaitzoo.readers.options import Reading
from gaitzoo.readers.pose_files import read_json, read_ntu, read_openpose
from gaitzoo.readers.skeleton_tables import read_skeleton_table
from gaitzoo.readers.sound import SOUND_SUFFIXES, read_sound
from gaitzoo.readers.tables import TABLE_SUFFIXES
from gaitzoo.readers.video import VIDEO_SUFFIXES, read_media, read_video
from gaitzoo.recordings import Pictures, Recording

_READERS: dict[str, Callable[[Path, Reading], Recording]] = {
    **dict.fromkeys(TABLE_SUFFIXES, read_skeleton_table),
    **dict.fromkeys(VIDEO_SUFFIXES, read_video),
    **dict.fromkeys(SOUND_SUFFIXES, read_sound),
    **dict.fromkeys(ARRAY_SUFFIXES, read_array_file),
    ".json": read_json,
    ".skeleton": read_ntu,
}
SUFFIXES = (*IMAGE_SUFFIXES, *_READERS)
_MOTION_CAPTURE = (".c3d", ".trc")
_MOST_LISTED = 5


def read(path: Path, reading: Reading | None = None) -> Recording:
    """Read one recording, of whatever kind it is.

    Args:
        path: A file, a folder of frames or of OpenPose's JSON, or a folder inside a tar archive.
        reading: What the user says about how to read it.

    Raises:
        RecordingError: If it cannot be read. The message gives the cause.
        NothingToScore: If it can, but holds no one person to follow.
    """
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
    return _READERS.get(suffix, _read_unknown)(path, reading)


def _read_unknown(path: Path, reading: Reading) -> Recording:
    """PyAV opens far more containers than could be listed."""
    suffix = path.suffix.lower()
    if suffix in _MOTION_CAPTURE:
        raise RecordingError(
            f"motion-capture files ({suffix}) are not read: export the joint centres as a table, "
            "with columns such as left_knee_x"
        )
    try:
        return read_media(path, reading)
    except RecordingError as error:
        kind = f"'{suffix}' files" if suffix else "files with no suffix"
        raise RecordingError(
            f"{kind} are read only as video or sound, and {error}. "
            f"These are read: {' '.join(SUFFIXES)}"
        ) from None


def _read_folder(folder: Path, reading: Reading) -> Recording:
    files = children(folder)
    if poses := _pose_files(files):
        return read_openpose(poses, reading)
    if images := _with_suffix(files, IMAGE_SUFFIXES):
        return read_images(images, reading)
    # OpenPose is often told to write into a folder of its own, beside the video.
    inner = {path.name: _pose_files(children(path)) for path in files if path.is_dir()}
    with_poses = [name for name, poses in inner.items() if poses]
    if len(with_poses) == 1:
        return read_openpose(inner[with_poses[0]], reading)
    if with_poses:
        names = ", ".join(with_poses[:_MOST_LISTED])
        raise RecordingError(
            f"it holds {len(with_poses)} folders of poses ({names}): give each one"
        )
    found = ", ".join(file.name for file in files[:_MOST_LISTED]) or "nothing"
    raise RecordingError(
        f"expected frames such as 001.png, 002.png, or OpenPose's JSON files, but found {found}"
    )


def _pose_files(files: list[Path]) -> list[Path]:
    """The JSON files, if they are a recording. OpenPose can save a picture beside each."""
    poses = _with_suffix(files, (".json",))
    return poses if len(poses) >= max(len(_with_suffix(files, IMAGE_SUFFIXES)), 2) else []


def _with_suffix(files: list[Path], suffixes: tuple[str, ...]) -> list[Path]:
    return [file for file in files if file.suffix.lower() in suffixes]
