"""The `.skeleton` files of the NTU RGB+D set."""

from pathlib import Path

import numpy as np

from gaitzoo.core.collector import uncollected
from gaitzoo.core.files import read_text
from gaitzoo.readers.base import GENERAL, Reader
from gaitzoo.readers.format_file import load_format
from gaitzoo.readers.options import Reading
from gaitzoo.readers.skeletons.clocks import Clock
from gaitzoo.readers.skeletons.poses import Poses, expecting, to_skeleton
from gaitzoo.recordings import Skeleton
from gaitzoo.recordings.joints import LAYOUTS

JOINTS = LAYOUTS["kinect-v2"]
VALUES_A_JOINT = 12  # x, y and z come first, and the tracking state last


class NtuSkeleton(Reader):
    """Kinect v2 bodies as text: a count of frames, then of each one's bodies, then of joints."""

    suffixes = (".skeleton",)
    priority = GENERAL

    def read(self, path: Path, reading: Reading) -> Skeleton:
        """Read one walker.

        Raises:
            RecordingError: If it is damaged.
            NothingToScore: If nobody was tracked, or several people walk and none was chosen.
        """
        format = load_format(reading)
        with uncollected(), expecting("an NTU skeleton"):
            poses = _poses(read_text(path))
        poses.joints = None if format.layout else JOINTS
        return to_skeleton(poses, format, reading)


def _poses(text: str) -> Poses:
    lines = (line.split() for line in text.splitlines() if line.strip())

    def next_count() -> int:
        return int(next(lines)[0])

    frames, people, joints = [], [], []
    for frame in range(next_count()):
        for _body in range(next_count()):
            frames.append(frame)
            people.append(next(lines)[0])  # as text: the id is too long for a float
            for _joint in range(next_count()):
                cells = next(lines)
                state = cells[-1] if len(cells) == VALUES_A_JOINT else "nan"
                joints.append([*cells[:3], state])
    values = np.array(joints, float).reshape(len(frames), len(JOINTS), 4)
    return Poses(
        values[..., :3],
        confidence=values[..., 3],
        frames=Clock(np.array(frames, float), name="frame"),
        people=np.array(people),
    )
