"""Gait analysis: from one skeleton to its events, strides, measures and angle curves."""

import math
from collections import Counter
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gaitzoo.core.errors import NothingToScore
from gaitzoo.gait.angles import OPTIONAL_JOINTS, joint_angles
from gaitzoo.gait.body_axes import FORWARD
from gaitzoo.gait.cleaning import CleaningSettings, clean_stretches
from gaitzoo.gait.events import Event, Timers, find_events
from gaitzoo.gait.events.timing import FPS, shipped_timer
from gaitzoo.gait.footfalls import footfalls
from gaitzoo.gait.guesses import GuessSettings, is_guessed, request, second_guesses
from gaitzoo.gait.heading import OrientedStretch, orient
from gaitzoo.gait.measures import IN_LEGS, LENGTHS, Summary, summarise
from gaitzoo.gait.scale import leg_in_metres
from gaitzoo.gait.strides import Strides, find_strides, stride_times
from gaitzoo.gait.swaps import mend_swaps, without_spikes
from gaitzoo.gait.unknowns import reasons_if_unknown, ruled_out
from gaitzoo.gait.walking import QUALITY, walking_spells
from gaitzoo.recordings import Array, Skeleton, count
from gaitzoo.recordings.joints import SIDES

# A longer gap could hide an event, and a shorter stretch holds no step.
CLEANING = CleaningSettings(longest_filled_gap=0.25, shortest_stretch=0.5)
PHASES = np.linspace(0, 1, 101)  # of the gait cycle, at which angle curves are given
LEAST_ORDERLY = 0.5  # the share of strikes that must end a step. In a clean walk, all do.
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


class _Measured(NamedTuple):
    """Some strides: the columns of their table, their curves, and whether the floor moves."""

    table: dict[str, Array]
    curves: dict[str, Array]
    floor_moves: Array


def analyse(
    skeleton: Skeleton, height: float | None = None, timers: Timers = shipped_timer
) -> Analysis:
    """Measure a walk.

    Args:
        skeleton: Hips, knees and ankles at least, in 3D or seen from the side. What was repaired,
            left out or assumed goes in its notes.
        height: The walker's, in metres. It gives the scale where the skeleton has none.
        timers: Other event networks than the shipped ones.

    Raises:
        NothingToScore: If it holds no step of a walk. The message says why.
        RecordingError: If a hip, a knee or an ankle is absent.
    """
    _check_guesses(skeleton)
    walks = oriented_walks(skeleton)
    left_out: Counter[str] = Counter()
    found = [find_events(walk, skeleton.from_markers, timers) for walk in walks]
    spells = [walking_spells(*each, left_out) for each in zip(walks, found, strict=True)]
    seen = [_inside(*each) for each in zip(walks, spells, strict=True)]
    strides = [find_strides(own) for own in seen]
    if all(np.isnan(own.start).all() for own in strides):
        # A trial that was cut to one cycle may have lost a strike by a frame or two.
        strides = [find_strides(own) for own in spells]
    events = [event for own in seen for spell in own for event in spell]
    parts = [
        _measure(walk, own, skeleton.from_markers)
        for walk, own in zip(walks, strides, strict=True)
        if len(own.end)
    ]
    _check_steps(sum(len(own.end) for own in strides), seen, left_out)
    for reason, frames in left_out.items():
        count(skeleton.notes, f"seconds left out as {reason.split(':')[0]}", round(frames / FPS))

    table, curves = (
        _joined([part.table for part in parts]),
        _joined([part.curves for part in parts]),
    )
    leg = leg_in_metres(skeleton, walks[0].stretch.leg_length, height) or np.nan
    table |= {name: leg * table[name + IN_LEGS] for name in LENGTHS}
    table |= {name: np.full(len(table["end"]), np.nan) for name in ruled_out(skeleton)}
    if skeleton.guessed_aspect:
        curves = {name: np.full_like(angles, np.nan) for name, angles in curves.items()}
    floor_moves = np.concatenate([part.floor_moves for part in parts])
    summaries = summarise(table, reasons_if_unknown(skeleton, table, floor_moves))
    return Analysis(events, table, curves, summaries, walks, skeleton.guessed_fps)


def oriented_walks(skeleton: Skeleton, fps: float = FPS) -> list[OrientedStretch]:
    """A skeleton's unbroken stretches, cleaned and with the walker's axes."""
    if not skeleton.from_markers:
        skeleton = mend_swaps(skeleton)
    stretches = clean_stretches(skeleton, OPTIONAL_JOINTS, fps, CLEANING, OPTIONAL_JOINTS)
    if skeleton.from_markers:
        return [orient(stretch, level_axes=True) for stretch in stretches]
    return [orient(without_spikes(stretch)) for stretch in stretches]


def _check_guesses(skeleton: Skeleton) -> None:
    """Refuse what is no walk at its guessed rate or aspect: its events would be wrong."""
    if is_guessed(skeleton):
        misfit = second_guesses(skeleton, GuessSettings(), CLEANING, QUALITY.least_swing).misfit
        if misfit:
            raise NothingToScore(f"{misfit}: {request(skeleton)}")


def _inside(walk: OrientedStretch, spells: list[list[Event]]) -> list[list[Event]]:
    """The events that the recording itself holds."""
    first, last = walk.stretch.times[[0, -1]]
    return [[event for event in spell if first <= event.time <= last] for spell in spells]


def _check_steps(steps: int, spells: list[list[list[Event]]], left_out: Counter[str]) -> None:
    """Refuse a recording with no step, or with so few among its strikes that they are chance."""
    strikes = [sum(each.event == "strike" for each in spell) for own in spells for spell in own]
    possible = sum(max(number - 1, 0) for number in strikes)
    if steps < LEAST_ORDERLY * possible:
        raise NothingToScore(
            "not a steady walk: the feet do not strike and come off in turn, "
            "as in running or where the tracker loses the legs"
        )
    if not steps:
        reason, frames = max(left_out.items(), key=lambda item: item[1])
        raise NothingToScore(reason if frames else "too short: it holds no whole step")


def _measure(walk: OrientedStretch, strides: Strides, from_markers: bool) -> _Measured:
    curves = _curves(walk, strides)
    lengths, floor_moves = footfalls(walk, strides, from_markers)
    table = {
        "side": np.array(SIDES)[strides.sides],
        "start": strides.start,
        "end": strides.end,
        "turning": _are_turning(walk, strides),
        **stride_times(strides),
        **{name + IN_LEGS: values for name, values in lengths.items()},
        **{f"{joint}_range": np.ptp(curves[joint], axis=1) for joint in ("hip", "knee", "ankle")},
        "trunk_lean": curves["trunk"].mean(1),
        "arm_swing": np.ptp(curves["arm"], axis=1),
    }
    return _Measured(table, curves, floor_moves)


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


def _joined(tables: list[dict[str, Array]]) -> dict[str, Array]:
    return {name: np.concatenate([table[name] for table in tables]) for name in tables[0]}
