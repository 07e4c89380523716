"""Skeletons from the JSON of OpenPose, AlphaPose, MMPose and Azure Kinect."""

import re
from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import from_json

from gaitzoo.core.collector import uncollected
from gaitzoo.core.errors import NothingToScore, RecordingError, first_few
from gaitzoo.core.files import natural_order, read_start, read_text
from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.format_file import TableFormat, load_format
from gaitzoo.readers.options import Reading
from gaitzoo.readers.skeletons.clocks import LONGEST_SKIP, Clock, usual_step
from gaitzoo.readers.skeletons.headers import our_names
from gaitzoo.readers.skeletons.poses import (
    VALUES_A_JOINT,
    Poses,
    expecting,
    to_skeleton,
    unlabelled_poses,
)
from gaitzoo.readers.tables.numbers import without_suffix
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.joints import LAYOUTS

KEYS_WITHIN = 2**16  # bytes: MMPose and Azure Kinect describe their skeleton first
_TRACKERS_JSON = re.compile(
    rb'"(bodies|joint_names|instance_info|instances|image_id|people)"|\A\W*\[\s*(\[|\]\s*\Z)'
)
# A name, as what comes before its last number, the number, and what follows.
_NUMBERED = re.compile(r"(.*?)(\d+)(\D*)", re.DOTALL)


class PoseJson(Reader):
    """One JSON file from Azure Kinect, AlphaPose, MMPose or OpenPose, or nested lists of joints."""

    suffixes = (".json",)
    priority = GENERAL

    def is_recording(self, path: Path) -> bool:
        """Whether it starts as a tracker's file does. Settings and results do not."""
        return bool(_TRACKERS_JSON.search(read_start(path, KEYS_WITHIN)))

    @uncollected()
    def read(self, path: Path, reading: Reading) -> Skeleton:
        """Read one walker.

        Raises:
            RecordingError: If it is in none of those forms, or is damaged.
            NothingToScore: If nobody was tracked, or several people walk and none was chosen.
        """
        format = load_format(reading)
        return to_skeleton(_json_poses(parse_json(path), format), format, reading)


def parse_json(path: Path) -> Any:
    """A JSON file's contents, or RecordingError."""
    try:
        return from_json(read_text(path))
    except ValueError as error:
        raise RecordingError(f"{path.name} is cut short, or is not JSON ({error})") from None


def _json_poses(content: Any, format: TableFormat) -> Poses:
    if content == []:
        raise NothingToScore("empty scene: nobody was tracked")
    keys = content if isinstance(content, dict) else {}
    entry = content[0] if isinstance(content, list) else None
    entry_keys = entry if isinstance(entry, dict) else {}
    if "people" in keys:
        raise RecordingError("it is one frame from OpenPose: give the folder of frames")
    if "frames" in keys and "joint_names" in keys:
        with expecting("Azure Kinect JSON"):
            return _azure(content, format)
    if "instance_info" in keys or "instances" in entry_keys:
        with expecting("MMPose JSON"):
            return _mmpose(keys.get("instance_info", content), keys.get("meta_info", {}), format)
    if "image_id" in entry_keys:
        with expecting("AlphaPose JSON"):
            return _alphapose(content, format)
    if "people" in entry_keys:
        with expecting("OpenPose JSON"):
            return openpose_poses(content, range(len(content)), format)
    if isinstance(entry, list):
        with expecting("a list of frames, each a list of joints' coordinates"):
            if np.array(content, float).ndim == 3:
                return _keypoints(content, range(len(content)), format)
    found = first_few([*keys, *entry_keys]) or "none"
    raise RecordingError(
        f"this JSON is not in a known form (its keys: {found[:80]}). Those of OpenPose, AlphaPose, "
        "MMPose and Azure Kinect are read. Save the joints as an array (frames, joints, 2 or 3) "
        "in a .npy file, or pass that array in Python with layout="
    )


def _keypoints(found: Sequence[Any], frames: Sequence[float], format: TableFormat) -> Poses:
    """From each pose's joints: a list for each, or x, y and confidence in one long list."""
    if not found:
        raise NothingToScore("empty scene: nobody was tracked")
    values = np.array(found, float)
    if values.ndim == 2:
        values = values.reshape(len(values), -1, 3)
        poses = Poses(values[..., :2], confidence=values[..., 2])
    elif values.ndim == 3 and values.shape[2] in VALUES_A_JOINT:
        poses = unlabelled_poses(values, format)
    else:
        raise ValueError(f"its poses are shaped {values.shape[1:]}")
    poses.frames = Clock(np.array(frames, float), name="frame")
    return poses


def _ids(values: Sequence[Any]) -> Array | None:
    """The ids that a tracker gave, as text. Without tracking, it writes none, -1, or always 0."""
    ids = np.array([str(value).strip("[]").removesuffix(".0") for value in values])
    return None if set(ids) <= {"None", "-1"} else ids


def _own_names(names: Sequence[str], format: TableFormat) -> list[str] | None:
    """Our names for the joints that a file lists, unless a format file lists them instead."""
    return None if format.layout else our_names(names, format)


def _azure(content: dict[str, Any], format: TableFormat) -> Poses:
    bodies = [(frame, body) for frame in content["frames"] for body in frame["bodies"]]
    names = content["joint_names"]
    positions = np.array([body["joint_positions"] for _, body in bodies], float)
    poses = Poses(positions.reshape(len(bodies), len(names), 3), _own_names(names, format))
    poses.people = _ids([body["body_id"] for _, body in bodies])
    clock = np.array([frame["timestamp_usec"] for frame, _ in bodies], float)
    poses.clock = Clock(clock, format.time_unit or "us", "timestamp_usec")
    empty = sum(not frame["bodies"] for frame in content["frames"])
    count(poses.notes, "frames with nobody in view", empty)
    return poses


def _mmpose(frames: list[dict[str, Any]], about: dict[str, Any], format: TableFormat) -> Poses:
    found = [
        (frame.get("frame_id", place), person)
        for place, frame in enumerate(frames)
        for person in frame["instances"]
    ]
    people = [person for _, person in found]
    poses = _keypoints([each["keypoints"] for each in people], [at for at, _ in found], format)
    shape = poses.positions.shape[:2]
    if "keypoint_scores" in people[0]:
        scores = [person["keypoint_scores"] for person in people]
        poses.confidence = np.array(scores, float).reshape(shape)
    poses.people = _ids([person.get("track_id") for person in people])
    if names := about.get("keypoint_id2name"):
        poses.joints = _own_names([names[str(place)] for place in range(shape[1])], format)
    poses.usual_layout = "coco-17"
    return poses


def _alphapose(entries: list[dict[str, Any]], format: TableFormat) -> Poses:
    names = sorted({str(entry["image_id"]) for entry in entries}, key=natural_order)
    stems = [without_suffix(name) for name in names]
    numbers = dict(zip(names, frame_numbers(stems), strict=True))
    entries = sorted(entries, key=lambda entry: numbers[str(entry["image_id"])])
    frames = [numbers[str(entry["image_id"])] for entry in entries]
    poses = _keypoints([entry["keypoints"] for entry in entries], frames, format)
    ids = _ids([entry.get("idx", entry.get("track_id")) for entry in entries])
    poses.people = ids if ids is not None and len(set(ids)) > 1 else None
    is_halpe = poses.positions.shape[1] == len(LAYOUTS["halpe-26"])
    poses.usual_layout = "halpe-26" if is_halpe else "coco-17"
    return poses


def openpose_poses(
    frames: list[dict[str, Any]], numbers: Sequence[int], format: TableFormat
) -> Poses:
    """Everyone in OpenPose's frames, which have these numbers."""
    found = [
        (number, person.get("pose_keypoints") or person["pose_keypoints_2d"])
        for number, frame in zip(numbers, frames, strict=True)
        for person in frame["people"]
    ]
    poses = _keypoints([points for _, points in found], [number for number, _ in found], format)
    poses.usual_layout = "body-25"
    return poses


def frame_numbers(names: Sequence[str]) -> list[int]:
    """The last number in each name, so that a frame with no entry still takes its time.

    Raises:
        RecordingError: If the names are those of the frames of several videos.
    """
    videos = defaultdict(list)
    numbers = []
    for name in names:
        if parts := _NUMBERED.fullmatch(name):
            numbers.append(int(parts[2]))
            videos[parts[1]].append(numbers[-1])
    counted = [
        video.rstrip("_-. ") or "(no name)"
        for video, own in videos.items()
        if 0 < usual_step(np.array(own, float)) <= LONGEST_SKIP
    ]
    if len(counted) > 1:
        raise RecordingError(
            f"it holds the frames of {len(counted)} videos ({first_few(counted)}): "
            "keep each video's in a folder or a file of its own"
        )
    is_usable = len(videos) == 1 and len(set(numbers)) == len(names)
    return numbers if is_usable else list(range(len(names)))
