"""The measures and the angle curves of each stride, as a table."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitzoo.gait.angles import joint_angles
from gaitzoo.gait.body_axes import FORWARD
from gaitzoo.gait.footfalls import footfalls
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.gait.measures import IN_LEGS, STRIDE_MEASURES
from gaitzoo.gait.strides import Strides, cycle_times, stride_times
from gaitzoo.gait.unknowns import ALL_LENGTHS, ANGLES, FLOOR_MOVES, FROM_THE_FRONT, OBLIQUE
from gaitzoo.gait.views import is_oblique, strides_from_the_front
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

PHASES = np.linspace(0, 1, 101)  # of the gait cycle, at which angle curves are given
CURVES = ("hip", "knee", "ankle", "trunk", "arm")
SHARPEST_STRAIGHT = 25  # degrees by which the heading may change in a stride that is no turn


class StrideTable(NamedTuple):
    """Some strides. `Analysis` describes the columns and the curves.

    Attributes:
        reasons: For the measures that the view or the camera keeps from some of them, why.
    """

    columns: dict[str, Array]
    curves: dict[str, Array]
    reasons: dict[str, str]

    @property
    def rows(self) -> int:
        """How many strides it holds, lone steps included."""
        return len(self.columns["end"])

    def without(self, reasons: dict[str, str]) -> StrideTable:
        """With some measures unknown, for these reasons. The curves go with the angles."""
        columns = self.columns | {name: np.full(self.rows, np.nan) for name in reasons}
        curves = _no_curves(self.rows) if set(ANGLES) <= set(reasons) else self.curves
        return StrideTable(columns, curves, self.reasons | reasons)


def measure_strides(walk: OrientedStretch, strides: Strides, from_markers: bool) -> StrideTable:
    """Measure one or more strides of a walk in 3D, or seen from the side."""
    curves = _curves(walk, strides)
    lengths, floor_moves = footfalls(walk, strides, from_markers)
    columns = {
        **_places(strides.sides, strides.start, strides.end),
        "turning": _are_turning(walk, strides),
        **stride_times(strides),
        **{name + IN_LEGS: values for name, values in lengths.items()},
        **{f"{joint}_range": np.ptp(curves[joint], axis=1) for joint in ("hip", "knee", "ankle")},
        "trunk_lean": curves["trunk"].mean(1),
        "arm_swing": np.ptp(curves["arm"], axis=1),
    }
    reasons = dict.fromkeys(ALL_LENGTHS, FLOOR_MOVES) if floor_moves.any() else {}
    table = StrideTable(columns, curves, reasons)
    if is_oblique(walk, strides):
        return table.without(dict.fromkeys([*ALL_LENGTHS, *ANGLES], OBLIQUE))
    return table


def measure_from_the_front(walk: OrientedStretch) -> StrideTable:
    """Time the strides, if there are any, of a walk toward the camera or away."""
    sides, start, end = strides_from_the_front(walk)
    timed = cycle_times(end - start)
    unseen = {name: FROM_THE_FRONT for name in STRIDE_MEASURES if name not in timed}
    return StrideTable(_places(sides, start, end) | timed, {}, {}).without(unseen)


def joined(tables: Sequence[StrideTable]) -> StrideTable:
    """The strides of one or more tables, in order."""
    columns, curves = (
        {name: np.concatenate([each[name] for each in parts]) for name in parts[0]}
        for parts in ([table.columns for table in tables], [table.curves for table in tables])
    )
    reasons = {name: reason for table in tables for name, reason in table.reasons.items()}
    return StrideTable(columns, curves, reasons)


def _places(sides: Array, start: Array, end: Array) -> dict[str, Array]:
    """The columns of strides of which nothing is known yet but their sides and times."""
    place = {"side": np.array(SIDES)[sides], "start": start, "end": end}
    unknown = {name: np.full(len(end), np.nan) for name in STRIDE_MEASURES}
    return place | {"turning": np.zeros(len(end), bool)} | unknown


def _no_curves(rows: int) -> dict[str, Array]:
    return {name: np.full((rows, len(PHASES)), np.nan) for name in CURVES}


def _curves(walk: OrientedStretch, strides: Strides) -> dict[str, Array]:
    """Each angle of each stride's own side, over its cycle."""
    times = strides.start[:, None] + PHASES * (strides.end - strides.start)[:, None]
    on_left = (strides.sides == 0)[:, None]
    curves = {}
    for name, angles in joint_angles(walk).items():
        left, right = (np.interp(times, walk.stretch.times, own) for own in angles.T)
        curves[name] = np.where(on_left, left, right)
    return curves


def _are_turning(walk: OrientedStretch, strides: Strides) -> Array:
    ends = np.fmin(strides.start, strides.other_strike), strides.end
    before, after = (walk.axes[walk.frames_at(times), FORWARD] for times in ends)
    return (before * after).sum(-1) < math.cos(math.radians(SHARPEST_STRAIGHT))
