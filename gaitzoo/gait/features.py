"""Geometric features of a skeleton over a gait cycle, from the Gramian angular field paper."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, LEFT, UP
from gaitzoo.gait.cycles import Cycle
from gaitzoo.gait.signals import interpolate, norm
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES, both

JOINTS = ("pelvis", "chest", *both("shoulder", "elbow", "hip", "knee", "ankle"))

# A pair of features trades places in a mirror, a `sideways` one changes sign, and the rest stay.
KINEMATIC = (
    *both("ankle_ahead", "knee_angle", "ankle_out", "thigh_angle"),
    *("trunk_lean", "sideways_trunk_lean", "sideways_shoulder_tilt", "step_seconds"),
)
GEOMETRIC = (
    *both("ankle_height", "knee_out", "ankle_speed", "leg_length"),
    *("ankle_distance", "knee_distance", "elbow_distance"),
    *both("leg_area", "flank_area", "arm_area"),
    *("knees_area", "ankles_area", "elbows_area"),
    *("lower_pentagon_area", "lower_pentagon_perimeter"),
    *("upper_pentagon_area", "upper_pentagon_perimeter"),
)
FEATURES = KINEMATIC + GEOMETRIC
PENTAGONS = {
    "lower": ("pelvis", "left_knee", "left_ankle", "right_ankle", "right_knee"),
    "upper": ("chest", "left_shoulder", "left_elbow", "right_elbow", "right_shoulder"),
}


def cycle_features(poses: Array, fps: float, cycles: Sequence[Cycle], phases: int) -> Array:
    """Sample every feature through each cycle: over its left step, and then over its right.

    Args:
        poses: (T, JOINTS, 3) in leg lengths and body axes.
        fps: Their frames a second.
        cycles: In seconds from the first pose.
        phases: How many moments to sample, half of them in each step.

    Returns:
        (cycles, FEATURES, phases).
    """
    left_first = [sorted(cycle, key=lambda step: not step.left_leads) for cycle in cycles]
    starts = np.array([[step.start for step in steps] for steps in left_first])
    lengths = np.array([[step.end - step.start for step in steps] for steps in left_first])
    per_step = phases // 2
    shares = (np.arange(per_step) + 0.5) / per_step
    moments = starts[..., None] + lengths[..., None] * shares

    by_frame = frame_features(poses, fps) | {"step_seconds": np.zeros(len(poses))}
    table = np.stack([by_frame[name] for name in FEATURES], axis=1)
    sampled = interpolate(np.arange(len(poses)) / fps, table, moments.ravel())
    sampled = sampled.reshape(len(cycles), phases, len(FEATURES))
    sampled[..., FEATURES.index("step_seconds")] = np.repeat(lengths, per_step, axis=1)
    return sampled.transpose(0, 2, 1)


def knee_lead(poses: Array) -> Array:
    """How far the left knee is ahead of the right, in poses (T, JOINTS, 3) in body axes."""
    left, right = (poses[:, JOINTS.index(knee), FORWARD] for knee in both("knee"))
    return left - right


def frame_features(poses: Array, fps: float) -> dict[str, Array]:
    """Each feature but `step_seconds`, at each frame of poses (T, JOINTS, 3) in body axes."""
    at = dict(zip(JOINTS, poses.transpose(1, 0, 2), strict=True))
    chest = at["chest"]
    features = {
        "trunk_lean": np.arctan2(chest[:, FORWARD], chest[:, UP]),
        "sideways_trunk_lean": np.arctan2(chest[:, LEFT], chest[:, UP]),
        "sideways_shoulder_tilt": (at["left_shoulder"] - at["right_shoulder"])[:, UP],
    }
    for side in SIDES:
        features |= _one_side(at, side, fps)
    for part, apex in (("knee", "pelvis"), ("ankle", "pelvis"), ("elbow", "chest")):
        left, right = (at[joint] for joint in both(part))
        features[f"{part}_distance"] = norm(left - right)
        features[f"{part}s_area"] = triangle_area(at[apex], left, right)
    for half, (apex, *others) in PENTAGONS.items():
        corners = [at[joint] for joint in others]
        sides = np.diff([at[apex], *corners, at[apex]], axis=0)
        features[f"{half}_pentagon_perimeter"] = norm(sides).sum(0)
        triangles = [triangle_area(at[apex], *pair) for pair in pairwise(corners)]
        features[f"{half}_pentagon_area"] = np.sum(triangles, axis=0)
    return features


def triangle_area(a: Array, b: Array, c: Array) -> Array:
    """The area between three corners (..., D), by Lagrange's identity."""
    u, v = b - a, c - a
    return np.sqrt(np.maximum((norm(u) * norm(v)) ** 2 - (u * v).sum(-1) ** 2, 0)) / 2


def _one_side(at: dict[str, Array], side: str, fps: float) -> dict[str, Array]:
    parts = ("shoulder", "elbow", "hip", "knee", "ankle")
    shoulder, elbow, hip, knee, ankle = (at[f"{side}_{part}"] for part in parts)
    thigh, shin = knee - hip, ankle - knee
    outward = 1 if side == "left" else -1
    leg_area = triangle_area(hip, knee, ankle)
    features = {
        "ankle_ahead": ankle[:, FORWARD],
        "ankle_height": ankle[:, UP],
        "ankle_out": outward * ankle[:, LEFT],
        "ankle_speed": np.gradient(ankle[:, FORWARD]) * fps,
        "knee_out": outward * knee[:, LEFT],
        "knee_angle": np.arctan2(2 * leg_area, (thigh * shin).sum(1)),
        "thigh_angle": np.arctan2(thigh[:, FORWARD], -thigh[:, UP]),
        "leg_length": norm(ankle - hip),
        "leg_area": leg_area,
        "flank_area": triangle_area(shoulder, hip, knee),
        "arm_area": triangle_area(shoulder, elbow, hip),
    }
    return {f"{side}_{name}": values for name, values in features.items()}
