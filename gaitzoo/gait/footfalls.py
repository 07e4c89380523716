"""Where the feet land: the lengths and widths of steps and strides, in leg lengths."""

from typing import NamedTuple

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.gait.signals import interpolate, norm, running_median, unit
from gaitzoo.gait.stretches import ANKLES
from gaitzoo.gait.strides import Strides
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import both

# The part of the other foot's swing in which a foot is flat: its heel has not yet begun to rise.
FOOT_FLAT = (0.1, 0.6)
# How fast that foot may move, forward and backward, as a share of its speed under the pelvis.
# A tracker's foot creeps forward with the body. Only a moving floor or camera carries it back.
STILL_FLOOR = (-0.6, 0.15)
CLOSING_SHARE = 0.6  # of a leg's usual step. A walk's last step that is shorter is the stop.
LEAST_LEAD = 0.2  # leg lengths. A foot that usually lands less far ahead has no shorter step.
NEIGHBOURING_STEPS = 2  # on either side, which vote with a step on whether the floor moves


class Footfalls(NamedTuple):
    """For each stride, its lengths (NaN if unknown) and whether the floor seemed to move."""

    lengths: dict[str, Array]
    floor_moves: Array


def footfalls(walk: OrientedStretch, strides: Strides, from_markers: bool) -> Footfalls:
    """Measure each stride from where the feet are as they strike (Huxham et al., 2006).

    Args:
        walk: The movement.
        strides: Its strides.
        from_markers: Whether the axes are a laboratory's, in which a floor that moves is a
            treadmill's belt. Elsewhere it may be the camera that moves, and nothing is measured.
    """
    planted_velocity, slip = _planted_foot(walk, strides, "foot" if from_markers else "ankle")
    moves = ~((slip > STILL_FLOOR[0]) & (slip < STILL_FLOOR[1]))
    mostly_moves = moves.mean() > 0.5
    feet = _level_path(walk, "heel" if from_markers else "ankle")
    if from_markers and mostly_moves:
        feet = feet - _belt_travel(walk, strides, planted_velocity)[:, None]
    # A camera may follow the walker for only a part of the way.
    floor_moves = (mostly_moves | (_median_of_neighbours(moves) > 0.5)) & (not from_markers)

    rows = np.arange(len(strides.sides))
    start = _at(walk, feet, strides.start)[rows, strides.sides]
    other = _at(walk, feet, strides.other_strike)[rows, 1 - strides.sides]
    end = _at(walk, feet, strides.end)[rows, strides.sides]
    frames = walk.frames_at(strides.other_strike)
    # The stride's own line is the direction of progression. A lone step has only the heading.
    ahead = np.where(np.isnan(start), walk.axes[frames, FORWARD], unit(end - start))
    step, size = end - other, np.where(floor_moves, np.nan, walk.sizes[frames])
    stride_length = norm(end - start) / size
    lengths = {
        "speed": stride_length / (strides.end - strides.start),
        "stride_length": stride_length,
        "step_length": (step * ahead).sum(-1) / size,
        "step_width": _step_width(walk, strides, step, ahead) / size,
    }
    return Footfalls(lengths, floor_moves)


def without_closing_steps(walk: OrientedStretch, strides: Strides) -> Strides:
    """Leave out the short step with which a walker comes to a stop. It is no part of their gait.

    It is told by how far the foot lands ahead of the other, which any camera shows.
    """
    rows = np.arange(len(strides.end))
    ankles = walk.joints("ankle")[walk.frames_at(strides.end), :, FORWARD]
    lead = ankles[rows, strides.sides] - ankles[rows, 1 - strides.sides]
    is_last = ~np.isin(strides.end, strides.other_strike)
    closes = np.zeros(len(rows), bool)
    for side in np.unique(strides.sides[~is_last]):
        own = strides.sides == side
        usual = np.median(lead[own & ~is_last])
        closes |= own & is_last & (lead < CLOSING_SHARE * usual) & (usual > LEAST_LEAD)
    return Strides(**{name: column[~closes] for name, column in vars(strides).items()})


def _step_width(walk: OrientedStretch, strides: Strides, step: Array, ahead: Array) -> Array:
    """How far outside the other foot each one lands. It is negative if the feet cross."""
    if step.shape[-1] == 2:
        return np.full(len(step), np.nan)
    across = step - (step * ahead).sum(-1, keepdims=True) * ahead
    to_left = (across * walk.axes[walk.frames_at(strides.other_strike), -1]).sum(-1)
    width = np.copysign(norm(across), np.where(strides.sides == 0, to_left, -to_left))
    return np.where(np.isnan(strides.start), np.nan, width)


def _level_path(walk: OrientedStretch, part: str) -> Array:
    """(frames, 2, D): a part of each foot, dropped onto the floor. The ankles, if it is lost."""
    stretch = walk.stretch
    feet = stretch.positions[:, stretch.indices(both(part))]
    if np.isnan(feet).any():
        feet = stretch.positions[:, ANKLES]
    up = walk.axes[0, UP]
    return feet - (feet @ up)[..., None] * up


def _at(walk: OrientedStretch, values: Array, times: Array) -> Array:
    """The values of each frame at some times, and NaN at a time that is NaN."""
    found = interpolate(walk.stretch.times, values, np.nan_to_num(times))
    found[np.isnan(times)] = np.nan
    return found


def _planted_foot(walk: OrientedStretch, strides: Strides, part: str) -> tuple[Array, Array]:
    """The velocity (strides, D) of the foot that stands while each stride's foot swings.

    Also how fast it moves as a share of its speed under the pelvis: 0 on a floor, and 1 on a belt.
    """
    early, late = (strides.off + share * (strides.end - strides.off) for share in FOOT_FLAT)
    feet, rows = _level_path(walk, part), np.arange(len(early))
    moved = (_at(walk, feet, late) - _at(walk, feet, early))[rows, 1 - strides.sides]
    pelvis_moved = _at(walk, walk.stretch.path, late) - _at(walk, walk.stretch.path, early)
    ahead = walk.axes[walk.frames_at(late), FORWARD]
    passed = ((pelvis_moved - moved) * ahead).sum(-1).clip(1e-9)
    slip = -(moved * ahead).sum(-1) / passed
    return moved / (late - early)[:, None], slip


def _belt_travel(walk: OrientedStretch, strides: Strides, planted_velocity: Array) -> Array:
    """(frames, D): how far the belt has run. Its speed may change, but slowly."""
    velocity = interpolate(strides.end, _median_of_neighbours(planted_velocity), walk.stretch.times)
    return np.cumsum(velocity, axis=0) / walk.stretch.fps


def _median_of_neighbours(values: Array) -> Array:
    return running_median(values.astype(float), NEIGHBOURING_STEPS)
