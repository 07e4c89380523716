"""Gait analysis: from one skeleton to its events, strides, measures and angle curves."""

import math
from dataclasses import dataclass

import numpy as np

from gaitzoo.core.errors import NothingToScore
from gaitzoo.gait.angles import OPTIONAL_JOINTS, joint_angles
from gaitzoo.gait.body_axes import FORWARD
from gaitzoo.gait.cleaning import CleaningSettings, clean_stretches
from gaitzoo.gait.events import Event, find_events
from gaitzoo.gait.footfalls import footfalls
from gaitzoo.gait.heading import OrientedStretch, orient
from gaitzoo.gait.measures import IN_LEGS, LENGTHS, STRIDE_MEASURES, Summary, summarise
from gaitzoo.gait.strides import Strides, find_strides, stride_times
from gaitzoo.recordings import Array, Skeleton
from gaitzoo.recordings.joints import SIDES

FPS = 60
CLEANING = CleaningSettings(longest_filled_gap=0.25, shortest_stretch=0.5)
PHASES = np.linspace(0, 1, 101)  # of the gait cycle, at which angle curves are given
SHARPEST_STRAIGHT = 25  # degrees by which the heading may change in a stride that is no turn


@dataclass(frozen=True, eq=False)
class Analysis:
    """All that is measured in one recording.

    Attributes:
        events: Both feet's strikes and offs, in time order.
        strides: A table as columns, with a row for each strike that ends a step: `side`, `start`
            and `end` (seconds), `turning`, and each of STRIDE_MEASURES. NaN is unknown: a walk's
            first step has no `start`, and so no cycle.
        curves: Angles (strides, 101) in degrees, at each percent of those strides, for "hip",
            "knee", "ankle", "trunk" and "arm". NaN is unknown.
        summaries: Each of MEASURES over the whole walk, or the reason why it is unknown.
        walks: The cleaned movement that all this was measured in.
        guessed_fps: The frame rate behind every time here, if it was only guessed. Those times
            are then no more than frame numbers over it, and no measure in seconds is given.
    """

    events: list[Event]
    strides: dict[str, Array]
    curves: dict[str, Array]
    summaries: dict[str, Summary]
    walks: list[OrientedStretch]
    guessed_fps: float | None


def analyse(skeleton: Skeleton, height: float | None = None) -> Analysis:
    """Measure a walk.

    Args:
        skeleton: Hips, knees and ankles at least, in 3D or seen from the side. What was repaired,
            left out or assumed goes in its notes.
        height: The walker's, in metres. It gives the scale where the skeleton has none.

    Raises:
        NothingToScore: If it holds no step. The message says why.
        RecordingError: If a hip, a knee or an ankle is absent.
    """
    from_markers = getattr(skeleton, "from_markers", False)
    stretches = clean_stretches(skeleton, OPTIONAL_JOINTS, FPS, CLEANING, OPTIONAL_JOINTS)
    walks = [orient(stretch, level_axes=from_markers) for stretch in stretches]
    events, tables, curves = [], [], []
    for walk in walks:
        own_events = find_events(walk, from_markers)
        events += own_events
        strides = find_strides(own_events)
        if len(strides.end):
            curves.append(_curves(walk, strides))
            tables.append(_table(walk, strides, curves[-1], from_markers))
    if not tables:
        raise NothingToScore("too short: no whole step")
    table = _joined(tables)
    for name in LENGTHS:
        table[name] = table[name + IN_LEGS] * (
            walks[0].stretch.leg_length if skeleton.positions.shape[-1] == 3 else np.nan
        )
    reasons = dict.fromkeys(STRIDE_MEASURES, "unknown")
    return Analysis(
        events, table, _joined(curves), summarise(table, reasons), walks, skeleton.guessed_fps
    )


def _curves(walk: OrientedStretch, strides: Strides) -> dict[str, Array]:
    """Each angle of each stride's own side, over its cycle."""
    times = strides.start[:, None] + PHASES * (strides.end - strides.start)[:, None]
    on_left = (strides.sides == 0)[:, None]
    return {
        name: np.where(on_left, *(np.interp(times, walk.stretch.times, side) for side in angles.T))
        for name, angles in joint_angles(walk).items()
    }


def _table(
    walk: OrientedStretch, strides: Strides, curves: dict[str, Array], from_markers: bool
) -> dict[str, Array]:
    first, last = np.fmin(strides.start, strides.other_strike), strides.end
    before, after = (walk.axes[walk.frames_at(times), FORWARD] for times in (first, last))
    lengths = footfalls(walk, strides, from_markers).lengths
    return {
        "side": np.array(SIDES)[strides.sides],
        "start": strides.start,
        "end": strides.end,
        "turning": (before * after).sum(-1) < math.cos(math.radians(SHARPEST_STRAIGHT)),
        **stride_times(strides),
        **{name + IN_LEGS: values for name, values in lengths.items()},
        **{f"{joint}_range": np.ptp(curves[joint], axis=1) for joint in ("hip", "knee", "ankle")},
        "trunk_lean": curves["trunk"].mean(1),
        "arm_swing": np.ptp(curves["arm"], axis=1),
    }


def _joined(tables: list[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
