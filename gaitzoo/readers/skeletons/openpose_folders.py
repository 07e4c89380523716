"""Folders in which OpenPose has written a JSON file for each frame."""

import re
from pathlib import Path

from gaitzoo.core.collector import uncollected
from gaitzoo.core.errors import RecordingError, first_few
from gaitzoo.core.files import children, with_suffix
from gaitzoo.readers.base import SPECIFIC, Reader
from gaitzoo.readers.format_file import load_format
from gaitzoo.readers.media.images import IMAGE_SUFFIXES, check_length, pictures_in
from gaitzoo.readers.media.video import VIDEO_SUFFIXES
from gaitzoo.readers.options import Reading
from gaitzoo.readers.skeletons.pose_json import frame_numbers, openpose_poses, parse_json
from gaitzoo.readers.skeletons.poses import expecting, to_skeleton
from gaitzoo.recordings import Skeleton

LEAST_FRAMES = 2  # a lone JSON file is a folder's settings, or a whole recording
MOST_VIDEOS = 2  # of one walk: the original, and the one that OpenPose draws on


class OpenPoseFolder(Reader):
    """A folder of OpenPose's JSON files, or the folder above it, which often holds the video."""

    reads_folders = True
    priority = SPECIFIC

    def recognises(self, path: Path) -> bool:
        """Whether it holds JSON files, itself or one level down, rather than pictures."""
        return bool(_pose_folders(path))

    def is_recording(self, path: Path) -> bool:
        """Whether it holds one video's frames, with at most that video and its pictures."""
        folders = _pose_folders(path)
        if len(folders) > 1:
            return False
        (files,) = folders.values()
        if files[0].parent != path and not _are_of_one_video(children(path), files[0].parent):
            return False
        return _is_a_frame(files[0])

    @uncollected()
    def read(self, path: Path, reading: Reading) -> Skeleton:
        """Read one walker from the frames, in natural order.

        Raises:
            RecordingError: If they are not OpenPose's, or are the frames of several videos.
            NothingToScore: If nobody was tracked, or several people walk and none was chosen.
        """
        folders = _pose_folders(path)
        if len(folders) > 1:
            raise RecordingError(
                f"it holds {len(folders)} folders of poses ({first_few(folders)}): give each one"
            )
        (files,) = folders.values()
        check_length(len(files))
        format = load_format(reading)
        if not _is_a_frame(files[0]):
            raise RecordingError(
                f"{files[0].name} is not a frame from OpenPose. If each JSON file here is a "
                "whole recording, give the files and not their folder"
            )
        with expecting("a folder of OpenPose JSON"):
            numbers = frame_numbers([file.stem for file in files])
            poses = openpose_poses([parse_json(file) for file in files], numbers, format)
        return to_skeleton(poses, format, reading)


def _pose_folders(folder: Path) -> dict[str, list[Path]]:
    """The JSON files of this folder or else of each inner one, by their folder's name."""
    inside = children(folder)
    if own := _pose_files(inside):
        return {folder.name: own}
    if with_suffix(inside, IMAGE_SUFFIXES):
        return {}
    inner = {path.name: _pose_files(children(path)) for path in inside if path.is_dir()}
    return {name: files for name, files in inner.items() if files}


def _pose_files(paths: list[Path]) -> list[Path]:
    """The JSON files, if they are a recording. OpenPose can save a picture beside each."""
    files = with_suffix(paths, (".json",))
    if len(files) < LEAST_FRAMES or len(files) < len(with_suffix(paths, IMAGE_SUFFIXES)):
        return []
    # A file with no number, such as the settings of the run, is no frame.
    return [file for file in files if re.search(r"\d", file.stem)] or files


def _are_of_one_video(paths: list[Path], poses: Path) -> bool:
    """Whether what lies beside a folder of poses may all have come from the same video."""
    folders = [path for path in paths if path.is_dir() and path != poses]
    has_other_poses = with_suffix(paths, (".csv", ".xlsx", ".npy", ".npz"))
    videos = with_suffix(paths, VIDEO_SUFFIXES)
    return len(videos) <= MOST_VIDEOS and not has_other_poses and all(map(pictures_in, folders))


def _is_a_frame(file: Path) -> bool:
    content = parse_json(file)
    return isinstance(content, dict) and "people" in content
