"""The simulator's walker as a gait lab would record them: Plug-in Gait's markers, in a C3D file."""

import warnings
from pathlib import Path

import numpy as np

from gaitzoo.recordings import Array, Skeleton

# In metres, for an adult of middling size.
PELVIS_WIDTH, PELVIS_DEPTH, BACK_WIDTH = 0.24, 0.17, 0.1
HIPS_TO_FRONT = (0.05, 0.08, 0)  # from between the hip joints to between the front markers
KNEE_RADIUS, ANKLE_RADIUS = 0.055, 0.04
HEEL_BEHIND, HEEL_BELOW = 0.05, 0.04  # the ankle, along the foot and square to it
FORWARD, _, RIGHT = np.eye(3)


def markers_of(walk: Skeleton) -> dict[str, Array]:
    """Each marker's path (T, 3) by its label, for a walk along x with y up and z to the right."""
    joints = dict(zip(walk.joints, walk.positions.swapaxes(0, 1), strict=True))
    front = (joints["left_hip"] + joints["right_hip"]) / 2 + HIPS_TO_FRONT
    markers: dict[str, Array] = {}
    for side, outward in (("left", -RIGHT), ("right", RIGHT)):
        ankle, toe = joints[f"{side}_ankle"], joints[f"{side}_foot"]
        along = (toe - ankle) / np.linalg.norm(toe - ankle, axis=1, keepdims=True)
        own = {
            "ASI": front + PELVIS_WIDTH / 2 * outward,
            "PSI": front - PELVIS_DEPTH * FORWARD + BACK_WIDTH / 2 * outward,
            "KNE": joints[f"{side}_knee"] + KNEE_RADIUS * outward,
            "ANK": ankle + ANKLE_RADIUS * outward,
            "HEE": ankle - HEEL_BEHIND * along - HEEL_BELOW * np.cross(RIGHT, along),
            "TOE": toe,
            "SHO": joints[f"{side}_shoulder"],
        }
        markers |= {side[0].upper() + name: path for name, path in own.items()}
    return markers


def write_c3d(path: Path, walk: Skeleton, fps: float) -> None:
    """Save a walk's markers, in millimetres."""
    import c3d

    markers = markers_of(walk)
    points = np.zeros((len(walk.times), len(markers), 5), np.float32)
    points[..., :3] = 1000 * np.stack(list(markers.values()), axis=1)
    writer = c3d.Writer(point_rate=fps)
    writer.add_frames([(frame, np.zeros((0, 0))) for frame in points])
    writer.set_point_labels(list(markers))
    with path.open("wb") as file, warnings.catch_warnings(action="ignore"):  # of no force plates
        writer.write(file)
