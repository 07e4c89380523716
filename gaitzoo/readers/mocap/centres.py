"""Joint centres from markers on the skin."""

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.readers.format_file import TableFormat
from gaitzoo.readers.mocap.marker_names import landmark_of
from gaitzoo.readers.mocap.points import Points
from gaitzoo.readers.options import Reading
from gaitzoo.recordings import Array, Skeleton
from gaitzoo.recordings.joints import SIDES, both

INWARD = {"hip": 0.08, "knee": 0.055, "ankle": 0.04}  # metres from the lateral marker


def to_skeleton(points: Points, format: TableFormat, reading: Reading) -> Skeleton:
    """One walker's joint centres, in metres."""
    named = sorted(
        (found, c) for c, label in enumerate(points.labels) if (found := landmark_of(label))
    )
    paths = points.paths([column for _, column in named])
    marks: dict[str, Array] = {}
    for place, ((landmark, _), _) in enumerate(named):
        path = paths[:, place]
        seen = path[np.isfinite(path[:, 0])]
        if landmark not in marks and len(seen) > len(path) / 4 and np.ptp(seen, axis=0).any():
            marks[landmark] = path
    size = np.nanmedian(np.nanmax(paths, 1) - np.nanmin(paths, 1), axis=0).max()
    marks = {name: path * (0.001 if size > 300 else 1) for name, path in marks.items()}
    if {*both("psis")} <= {*marks}:
        marks["sacrum"] = (marks["left_psis"] + marks["right_psis"]) / 2
    pair = next(p for p in ("asis", "hip_centre", "trochanter") if {*both(p)} <= {*marks})
    leftward = _unit(marks[f"left_{pair}"] - marks[f"right_{pair}"])
    for side, sign in zip(SIDES, (1, -1), strict=True):
        if f"{side}_hip_centre" not in marks and {*both("asis"), "sacrum"} <= {*marks}:
            marks[f"{side}_hip_centre"] = _harrington(marks, sign)
        for joint, inward in INWARD.items():
            name = f"{side}_{joint}"
            lateral = marks.get(f"{side}_trochanter" if joint == "hip" else f"{name}_lateral")
            if f"{name}_centre" in marks:
                marks[name] = marks[f"{name}_centre"]
            elif lateral is not None:
                marks[name] = lateral - sign * inward * leftward
            else:
                raise RecordingError(f"it has no {side} {joint} marker")
    parts = both("hip", "knee", "ankle", "heel", "foot", "shoulder", "elbow", "wrist", "asis")
    joints = [joint for joint in (*parts, "sacrum", "head") if joint in marks]
    positions = np.stack([marks[joint] for joint in joints], axis=1)
    return Skeleton(positions, joints, points.times, points.notes, from_markers=True)


def _unit(vectors: Array) -> Array:
    return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


def _harrington(marks: dict[str, Array], sign: int) -> Array:
    across = marks["left_asis"] - marks["right_asis"]
    middle = (marks["left_asis"] + marks["right_asis"]) / 2
    along = middle - marks["sacrum"]
    width, depth = (np.nanmedian(np.linalg.norm(line, axis=1)) for line in (across, along))
    left, up = _unit(across), _unit(np.cross(along, across))
    back, down, out = 0.24 * depth + 0.0099, 0.30 * width + 0.0109, 0.33 * width + 0.0073
    return middle - back * np.cross(left, up) - down * up + sign * out * left
