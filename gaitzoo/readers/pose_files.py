"""Skeletons from trackers' own files: Azure Kinect JSON, NTU, OpenPose and AlphaPose."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from pydantic_core import from_json

from gaitzoo.errors import NothingToScore, RecordingError
from gaitzoo.files import natural_order, read_text
from gaitzoo.garbage import uncollected
from gaitzoo.joints import LAYOUTS, joint_named
from gaitzoo.readers.images import check_length
from gaitzoo.readers.numbers import finished, frame_times
from gaitzoo.readers.options import Reading
from gaitzoo.readers.people import follow_one, identify
from gaitzoo.readers.table_format import load_format, with_format
from gaitzoo.recordings import Array, Notes, Skeleton, count

LEAST_CONFIDENCE = 0.05


@contextmanager
def _expecting(what: str) -> Iterator[None]:
    try:
        yield
    except (
        AttributeError,
        LookupError,
        RecursionError,
        StopIteration,
        TypeError,
        ValueError,
    ) as error:
        raise RecordingError(f"it is cut short, or is not {what} ({error!r:.80})") from None


@uncollected()
def read_json(path: Path, reading: Reading) -> Skeleton:
    with _expecting("Azure Kinect or AlphaPose JSON"):
        content = from_json(read_text(path))
        if isinstance(content, list):
            return _alphapose(content, reading)
        if "people" in content:
            raise RecordingError("it is one frame from OpenPose: give the folder of frames")
        return _azure(content, reading)


def _azure(content: dict[str, Any], reading: Reading) -> Skeleton:
    bodies = [(frame, body) for frame in content["frames"] for body in frame["bodies"]]
    notes = Notes()
    count(notes, "frames with nobody in view", sum(not f["bodies"] for f in content["frames"]))
    poses = _poses([body["joint_positions"] for _, body in bodies], len(content["joint_names"]))
    kept = follow_one(poses, np.array([body["body_id"] for _, body in bodies]), notes)
    clock = np.array([frame["timestamp_usec"] for frame, _ in bodies], float)[kept]
    joints = [joint_named(name) or name for name in content["joint_names"]]
    return Skeleton(poses[kept], joints, frame_times(clock, len(kept), "us", reading, notes), notes)


@uncollected()
def read_ntu(path: Path, reading: Reading) -> Skeleton:
    frames, people, poses = [], [], []
    with _expecting("an NTU skeleton"):
        lines = (line.split() for line in read_text(path).splitlines() if line.strip())
        for frame in range(int(next(lines)[0])):
            for _ in range(int(next(lines)[0])):
                frames.append(frame)
                people.append(next(lines)[0])  # as text: the id is too long for a float
                poses.append([next(lines)[:3] for _ in range(int(next(lines)[0]))])
        return _walker(
            _poses(poses, 25), np.array(frames), np.array(people), LAYOUTS["kinect-v2"], reading
        )


@uncollected()
def read_openpose(paths: Sequence[Path], reading: Reading) -> Skeleton:
    check_length(len(paths))
    with _expecting("a folder of OpenPose JSON"):
        found = [
            (frame, person["pose_keypoints_2d"])
            for frame, path in zip(_frame_numbers([p.stem for p in paths]), paths, strict=True)
            for person in from_json(read_text(path))["people"]
        ]
        return _from_keypoints(found, "body-25", reading)


def _alphapose(entries: list[dict[str, Any]], reading: Reading) -> Skeleton:
    names = sorted({str(entry["image_id"]) for entry in entries}, key=natural_order)
    frames = dict(zip(names, _frame_numbers(names), strict=True))
    found = [(frames[str(entry["image_id"])], entry["keypoints"]) for entry in entries]
    return _from_keypoints(sorted(found, key=lambda each: each[0]), "coco-17", reading)


def _frame_numbers(names: Sequence[str]) -> list[int]:
    """The last number in each name, so that a frame with no entry still takes its time."""
    numbers = [
        int((re.findall(r"\d+", name.rpartition(".")[0] or name) or [0])[-1]) for name in names
    ]
    return numbers if numbers == sorted(set(numbers)) else list(range(len(names)))


def _from_keypoints(found: list[tuple[int, Any]], usual: str, reading: Reading) -> Skeleton:
    joints = [joint or "" for joint in load_format(reading.format).joints] or LAYOUTS[usual]
    if found and len(found[0][1]) != 3 * len(joints):
        raise RecordingError(
            f"it has {len(found[0][1]) // 3} joints where {usual} has {len(joints)}: "
            "list them under 'layout' in a --format file"
        )
    keypoints = _poses([points for _, points in found], len(joints))
    poses = np.where(keypoints[..., 2:] >= LEAST_CONFIDENCE, keypoints[..., :2], np.nan)
    frames = np.array([frame for frame, _ in found])
    return _walker(poses, frames, identify(poses, frames), joints, reading)


def _poses(values: list[Any], joints: int) -> Array:
    if not values:
        raise NothingToScore("empty scene: nobody was tracked")
    return np.array(values, float).reshape(len(values), joints, 3)


def _walker(
    poses: Array, frames: Array, people: Array, joints: Sequence[str], reading: Reading
) -> Skeleton:
    reading = with_format(reading, load_format(reading.format))
    notes = Notes()
    kept = follow_one(poses, people, notes)
    second = frame_times(None, 2, None, reading, notes)[1]
    return finished(Skeleton(poses[kept], joints, frames[kept] * second, notes), reading)
