"""Simulated walks, written out as trackers write them."""

import json
from pathlib import Path

import numpy as np
import yaml
from helpers import skeleton

from gaitzoo.readers import Reading, read
from gaitzoo.recordings.joints import LAYOUTS

WALK = skeleton()
JOINTS = LAYOUTS["kinect-v2"]
COCO = LAYOUTS["coco-17"]
_NEAREST = {"smalltoe": "foot", "toe": "foot", "heel": "ankle", "clavicle": "shoulder"}
_NEAREST |= dict.fromkeys(["pinky", "index"], "hand")


def arranged(joints, positions=WALK.positions):
    """A walk with other joints. Those that Kinect v2 lacks sit at the nearest that it has."""

    def place(joint):
        side, _, part = joint.partition("_")
        nearest = f"{side}_{_NEAREST[part]}" if part in _NEAREST else joint
        return JOINTS.index(nearest if nearest in JOINTS else "head")

    return positions[:, [place(joint) for joint in joints]]


def pixels(joints=COCO, positions=WALK.positions):
    """Seen from the side, in a picture of 1920 by 1080."""
    return arranged(joints, positions)[..., :2] * [300, -300] + [200, 900]


def with_confidence(poses, confidence=0.9):
    return np.concatenate([poses, np.broadcast_to(confidence, poses.shape[:2])[..., None]], axis=2)


def text_of(rows, separator=","):
    return "".join(separator.join(map(str, row)) + "\n" for row in rows)


def table(poses, joints=JOINTS, parts="xyz", before=None, order=slice(None)):
    """A table with named columns. `before` maps the first columns' names to their cells."""
    before = before or {}
    header = [*before, *(f"{joint}_{part}" for joint in joints for part in parts)]
    rows = [
        [*(cells[row] for cells in before.values()), *poses[row].ravel().tolist()]
        for row in np.arange(len(poses))[order]
    ]
    return text_of([header, *rows])


def load(content, name="walk.csv", format=None, **options):
    if not isinstance(content, str | bytes):
        content, name = json.dumps(content), "walk.json"
    Path(name).write_bytes(content if isinstance(content, bytes) else content.encode())
    if format:
        Path("format.yaml").write_text(format if isinstance(format, str) else yaml.dump(format))
    return read(Path(name), Reading(format="format.yaml" if format else None, **options))


def openpose_folder(folder, frames, video="walk"):
    """`frames` holds a list of people's (J, 2) poses for each frame."""
    folder.mkdir(parents=True, exist_ok=True)
    for number, poses in enumerate(frames):
        points = [with_confidence(pose[None]).ravel().tolist() for pose in poses]
        content = {"people": [{"pose_keypoints_2d": each} for each in points]}
        (folder / f"{video}_{number:012}_keypoints.json").write_text(json.dumps(content))
    return folder


def assert_walk(found, poses, joints=JOINTS, times=WALK.times):
    assert list(found.joints) == list(joints)
    np.testing.assert_allclose(found.positions, poses, atol=1e-6)
    np.testing.assert_allclose(found.times - found.times[0], times - times[0], atol=2e-3)
