"""The GAF paper's geometric features of a skeleton, over the phases of a gait cycle."""

from functools import cache
from typing import NamedTuple

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, LEFT, UP
from gaitzoo.gait.cleaning import Stretch, interpolate, norm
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
LEAST_STEP = 0.25  # seconds


def low_pass(track: Array, cutoff: float, fps: float) -> Array:
    """Sixth-order Butterworth, run both ways so that it delays nothing."""
    from scipy.signal import sosfiltfilt

    return sosfiltfilt(_butterworth(cutoff, fps), track, axis=0, padlen=min(20, len(track) - 1))


@cache
def _butterworth(cutoff: float, fps: float) -> Array:
    from scipy.signal import butter

    return butter(6, cutoff, fs=fps, output="sos")


def frame_features(track: Array, fps: float) -> dict[str, Array]:
    """Each feature at each frame of a track (T, JOINTS, 3) in body axes."""
    at = dict(zip(JOINTS, track.transpose(1, 0, 2), strict=True))
    pelvis, chest = at["pelvis"], at["chest"]
    values = {
        "trunk_lean": np.arctan2(chest[:, FORWARD], chest[:, UP]),
        "sideways_trunk_lean": np.arctan2(chest[:, LEFT], chest[:, UP]),
        "sideways_shoulder_tilt": (at["left_shoulder"] - at["right_shoulder"])[:, UP],
    }
    for side, outward in zip(SIDES, (1, -1), strict=True):
        shoulder, elbow, hip, knee, ankle = (
            at[joint] for joint in JOINTS if joint.startswith(side)
        )
        thigh, shin = knee - hip, ankle - knee
        own = {
            "ankle_ahead": ankle[:, FORWARD],
            "ankle_height": ankle[:, UP],
            "ankle_out": outward * ankle[:, LEFT],
            "ankle_speed": np.gradient(ankle[:, FORWARD]) * fps,
            "knee_out": outward * knee[:, LEFT],
            "knee_angle": np.arctan2(2 * triangle_area(hip, knee, ankle), (thigh * shin).sum(1)),
            "thigh_angle": np.arctan2(thigh[:, FORWARD], -thigh[:, UP]),
            "leg_length": norm(ankle - hip),
            "leg_area": triangle_area(hip, knee, ankle),
            "flank_area": triangle_area(shoulder, hip, knee),
            "arm_area": triangle_area(shoulder, elbow, hip),
        }
        values |= {f"{side}_{name}": value for name, value in own.items()}
    for part, apex in (("knee", pelvis), ("ankle", pelvis), ("elbow", chest)):
        left, right = (at[joint] for joint in both(part))
        values[f"{part}_distance"] = norm(left - right)
        values[f"{part}s_area"] = triangle_area(apex, left, right)
    for half, apex, near, far in (
        ("lower", pelvis, "knee", "ankle"),
        ("upper", chest, "shoulder", "elbow"),
    ):
        ring = [
            apex,
            at[f"left_{near}"],
            at[f"left_{far}"],
            at[f"right_{far}"],
            at[f"right_{near}"],
        ]
        values[f"{half}_pentagon_perimeter"] = norm(np.diff([*ring, apex], axis=0)).sum(0)
        values[f"{half}_pentagon_area"] = sum(
            triangle_area(apex, *ring[k : k + 2]) for k in (1, 2, 3)
        )
    return values


def triangle_area(a: Array, b: Array, c: Array) -> Array:
    u, v = b - a, c - a
    return np.sqrt(np.maximum((norm(u) * norm(v)) ** 2 - (u * v).sum(-1) ** 2, 0)) / 2


def steps(track: Array, fps: float) -> list[tuple[float, float, bool]]:
    """Each step's first and last frame, and whether the left leg leads.

    A step runs between the moments at which the knees are nearest, as they pass each other.
    """
    left, right = (track[:, JOINTS.index(knee), FORWARD] for knee in both("knee"))
    lead = low_pass(left - right - np.mean(left - right), 2.0, fps)
    before = np.flatnonzero(np.diff(lead > 0))
    passes = before + lead[before] / (lead[before] - lead[before + 1])
    found = zip(passes, passes[1:], lead[before + 1] > 0, strict=False)
    return [step for step in found if step[1] - step[0] >= LEAST_STEP * fps]


class Cycles(NamedTuple):
    """The gait cycles of a stretch, each a left step and then a right one."""

    features: Array  # (cycles, FEATURES, phases)
    spans: Array  # (cycles, 2): each one's start and end in seconds
    are_whole: bool  # if not, there is one sample, of the stretch's two halves


def cycle_features(stretch: Stretch, phases: int) -> Cycles:
    """The features of each cycle in a stretch of JOINTS in body axes, at `phases` moments."""
    track, fps = stretch.track, stretch.fps
    found = steps(track, fps)
    pairs = [
        (a, b) if a[2] else (b, a) for a, b in zip(found, found[1:], strict=False) if a[2] != b[2]
    ]
    middle = (len(track) - 1) / 2
    spans = np.array([[a[:2], b[:2]] for a, b in pairs] or [[(0, middle), (middle, 2 * middle)]])
    start, length = spans[..., :1], spans[..., 1:] - spans[..., :1]
    half = phases // 2
    frames = start + length * (np.arange(half) + 0.5) / half
    values = frame_features(track, fps) | {"step_seconds": np.zeros(len(track))}
    table = np.stack([values[name] for name in FEATURES], axis=1)
    cycles = interpolate(np.arange(len(track)), table, frames.ravel()).reshape(
        len(spans), phases, -1
    )
    cycles[..., FEATURES.index("step_seconds")] = np.repeat(length[..., 0] / fps, half, axis=1)
    seconds = stretch.start + np.stack([spans.min((1, 2)), spans.max((1, 2))], axis=1) / fps
    return Cycles(cycles.transpose(0, 2, 1), seconds, bool(pairs))
