"""Joint angles in the plane of the walk, in degrees."""

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.gait.stretches import CHEST
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import both

# What the angles use besides hips, knees and ankles. Each is NaN where a recording lacks it.
OPTIONAL_JOINTS = ("chest", "sacrum", *both("shoulder", "elbow", "heel", "foot", "toe", "asis"))


def joint_angles(walk: OrientedStretch) -> dict[str, Array]:
    """Each of hip, knee, ankle, trunk and arm (frames, 2), left then right. NaN where unknown."""
    thigh = _from_down(walk.joints("knee") - walk.joints("hip"))
    shank = _from_down(walk.joints("ankle") - walk.joints("knee"))
    foot = _from_down(walk.joints("foot") - walk.joints("ankle"))
    trunk = -_from_down(-walk.poses[:, [CHEST, CHEST]])
    arm = _from_down(walk.joints("elbow") - walk.joints("shoulder")) + trunk
    ankle = foot - shank - 90
    return {"hip": thigh, "knee": thigh - shank, "ankle": ankle, "trunk": trunk, "arm": arm}


def _from_down(segments: Array) -> Array:
    """How far segments (..., D) are swung forward from straight down."""
    return np.degrees(np.arctan2(segments[..., FORWARD], -segments[..., UP]))
