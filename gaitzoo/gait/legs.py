"""A quick look at one person's track: whether they walk, and how long a step takes.

It tells a walker from a bystander and one clock unit from another. Whether a walk is fit to be
scored is for the quality flags to say.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitzoo.gait.cycles import lead_changes
from gaitzoo.gait.signals import running_median
from gaitzoo.gait.stretches import leg_lengths
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import both
from gaitzoo.recordings.positions import seen_only

LEG_JOINTS = both("hip", "knee", "ankle")
LEAST_POSES = 10  # fewer show nothing of a walk
WIDEST_STEP = 2  # leg lengths: ankles that are farther apart were misplaced
EXTREMES = (0.05, 0.95)  # the quantiles that stand for the least and the most, glitches aside
SMOOTHING = 0.15  # seconds: a fraction of a step, and longer than a tracker's glitch
SHORTEST_WALK = 1.0  # seconds: a track that is briefer is a ghost
# How far one ankle must pass the other, in leg lengths.
CLEAR_STEP, SHUFFLED_STEP = 0.12, 0.02
STEPS_IN_TRAVEL = 3  # one whole cycle, after the first foot gets ahead
STEPS_IN_PLACE = 4  # so many clear, even steps are a walk with no travel, as on a treadmill
UNEVEN = 0.35  # the most that strides in place may differ from their median
# Legs spend much of a step in passing. Those that a tracker swaps from side to side do not.
LEAST_PASSING = 0.1
LEAST_TRAVEL = 1.0  # leg lengths
LEAST_GROWTH = 1.3  # of the legs in a picture, as someone walks toward the camera or away


@dataclass
class Legs:
    """One person's legs, in leg lengths. Frames that lack any of their joints are left out."""

    times: Array
    swing: Array  # how far the left ankle is ahead of the right, about its median
    path: Array  # of the pelvis
    sizes: Array  # of the legs in each frame
    length: float  # in the file's own unit


def legs_of(poses: Array, joints: Sequence[str], times: Array) -> Legs | None:
    """The legs in one person's poses (T, J, D), or None if too little of them was tracked."""
    if not set(LEG_JOINTS) <= set(joints):
        return None
    legs = seen_only(poses[:, [joints.index(joint) for joint in LEG_JOINTS]])
    hips, knees, ankles = np.split(legs, 3, axis=1)
    sizes = leg_lengths(hips, knees, ankles).mean(1)
    whole = np.isfinite(sizes) & (sizes > 0) & np.isfinite(times)
    if np.count_nonzero(whole) < LEAST_POSES:
        return None
    times, sizes, hips, ankles = times[whole], sizes[whole], hips[whole], ankles[whole]
    length = float(np.median(sizes))
    apart = ((ankles[:, 0] - ankles[:, 1]) / sizes[:, None]).clip(-WIDEST_STEP, WIDEST_STEP)
    apart -= np.median(apart, axis=0)
    widest_axis = np.linalg.eigh(apart.T @ apart)[1][:, -1]
    return Legs(times, apart @ widest_axis, hips.mean(1) / length, sizes / length, length)


def step_times(legs: Legs, least: float = CLEAR_STEP) -> Array:
    """When one ankle gets `least` ahead, after the other was."""
    return lead_changes(legs.times, _smoothed(legs.swing, legs.times), least)


def walks(legs: Legs) -> bool:
    """Whether someone travels on legs that move, or steps evenly in one place. Needs seconds."""
    if len(legs.times) * _interval(legs.times) < SHORTEST_WALK:
        return False
    travel = np.linalg.norm(np.ptp(_smoothed(legs.path, legs.times), axis=0))
    far, near = np.quantile(legs.sizes, EXTREMES)
    approaches = legs.path.shape[1] == 2 and near / far >= LEAST_GROWTH
    if travel >= LEAST_TRAVEL or approaches:
        return len(step_times(legs, SHUFFLED_STEP)) >= STEPS_IN_TRAVEL
    return _steps_in_place(legs)


def _steps_in_place(legs: Legs) -> bool:
    steps = step_times(legs)
    if len(steps) < STEPS_IN_PLACE:
        return False
    strides = steps[2:] - steps[:-2]
    is_even = np.median(abs(strides / np.median(strides) - 1)) <= UNEVEN
    low, high = np.quantile(legs.swing, EXTREMES)
    passing = abs(legs.swing - (low + high) / 2) < (high - low) / 4  # the middle half of the swing
    return bool(is_even and passing.mean() >= LEAST_PASSING)


def _interval(times: Array) -> float:
    """The usual time from one frame to the next."""
    steps = np.diff(times)
    return float(np.median(steps[steps > 0])) if (steps > 0).any() else 0.0


def _smoothed(values: Array, times: Array) -> Array:
    """A running median along the first axis."""
    frames = SMOOTHING / (_interval(times) or SMOOTHING)
    return running_median(values, int(np.clip(frames / 2, 1, LEAST_POSES)))
