"""BVH motion capture: a tree of bones, then a line of angles for each frame."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np

import gaitzoo

# Bones by their usual names, as MotionBuilder and Mixamo write them, and the joint each starts at.
LIMBS = {"arm": "shoulder", "forearm": "elbow", "hand": "wrist"}
LIMBS |= {"upleg": "hip", "leg": "knee", "foot": "ankle", "toebase": "foot"}
JOINTS = {"hips": "spine_base", "neck": "neck", "head": "head"} | {
    side + bone: f"{side}_{joint}" for side in ("left", "right") for bone, joint in LIMBS.items()
}


class Bvh(gaitzoo.Reader):
    """Joint positions from a .bvh file, by forward kinematics."""

    suffixes = (".bvh",)

    def read(self, path: Path, reading: gaitzoo.Reading) -> gaitzoo.Skeleton:
        """Read the file's one body. It states its own frame rate."""
        try:
            hierarchy, motion = path.read_text(encoding="utf-8-sig").split("MOTION")
            _, frames, _, _, frame_time, *numbers = motion.split()  # Frames: N Frame Time: T
            channels = np.array(numbers, float).reshape(int(frames), -1)
            times = np.arange(len(channels)) * float(frame_time)
            paths = joint_paths(iter(hierarchy.split()), channels)
        except (IndexError, StopIteration, ValueError) as error:
            raise gaitzoo.RecordingError(f"it is cut short, or is not BVH ({error})") from None
        if not {"left_hip", "right_hip"} <= paths.keys():
            raise gaitzoo.RecordingError("its bones lack the usual names, such as LeftUpLeg")
        return gaitzoo.Skeleton(np.stack(list(paths.values()), axis=1), list(paths), times)


def joint_paths(words: Iterator[str], channels: np.ndarray) -> dict[str, np.ndarray]:
    """Each known joint's positions (T, 3), from the hierarchy's words and the channels (T, C)."""
    columns, paths, name = iter(channels.T), {}, ""
    chain = [np.tile(np.eye(4), (len(channels), 1, 1))]  # each open bone's place in the world
    for word in words:
        if word in ("ROOT", "JOINT", "End"):
            name = next(words).lower().rpartition(":")[2]  # as in mixamorig:Hips
        elif word == "OFFSET":
            local = np.tile(np.eye(4), (len(channels), 1, 1))
            local[:, :3, 3] = [float(next(words)) for _ in "xyz"]
            chain.append(chain[-1] @ local)
        elif word == "CHANNELS":
            for _ in range(int(next(words))):
                channel, values = next(words).lower(), next(columns)
                axis = "xyz".index(channel[0])
                if channel.endswith("position"):
                    local[:, axis, 3] = values
                else:
                    local = local @ rotations(axis, values)
            chain[-1] = chain[-2] @ local
            if name in JOINTS:
                paths[JOINTS[name]] = chain[-1][:, :3, 3]
        elif word == "}":
            chain.pop()
    return paths


def rotations(axis: int, degrees: np.ndarray) -> np.ndarray:
    """Matrices (T, 4, 4) that turn about one axis."""
    first, second = (axis + 1) % 3, (axis + 2) % 3
    cosine, sine = np.cos(np.radians(degrees)), np.sin(np.radians(degrees))
    matrices = np.tile(np.eye(4), (len(degrees), 1, 1))
    matrices[:, first, first] = matrices[:, second, second] = cosine
    matrices[:, first, second], matrices[:, second, first] = -sine, sine
    return matrices
