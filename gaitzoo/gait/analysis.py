"""Gait analysis: from one skeleton to its events, strides, measures and angle curves."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from gaitzoo.core.errors import NothingToScore
from gaitzoo.gait.alternation import with_legs_mended
from gaitzoo.gait.angles import OPTIONAL_JOINTS
from gaitzoo.gait.cleaning import CleaningSettings, clean_stretches
from gaitzoo.gait.events import Event, Timers, find_events
from gaitzoo.gait.events.timing import FPS, shipped_timer
from gaitzoo.gait.footfalls import without_closing_steps
from gaitzoo.gait.guesses import GuessSettings, is_guessed, request, second_guesses
from gaitzoo.gait.heading import OrientedStretch, orient
from gaitzoo.gait.measures import IN_LEGS, LENGTHS, Summary, summarise
from gaitzoo.gait.quality import FRONTAL
from gaitzoo.gait.scale import leg_in_metres
from gaitzoo.gait.stride_table import joined, measure_from_the_front, measure_strides
from gaitzoo.gait.strides import Strides, find_strides
from gaitzoo.gait.swaps import without_spikes
from gaitzoo.gait.unknowns import reasons_if_unknown, ruled_out
from gaitzoo.gait.walking import QUALITY, walking_spells
from gaitzoo.recordings import Array, Skeleton, count

# A longer gap could hide an event, and a shorter stretch holds no step.
CLEANING = CleaningSettings(longest_filled_gap=0.25, shortest_stretch=0.5)
LONGEST_SWING = 1.2  # seconds: three times a usual one, since a leg swings like a pendulum
LEAST_ORDERLY = 0.5  # the share of strikes that must end a step. In a clean walk, all do.


@dataclass(frozen=True, eq=False)
class Analysis:
    """All that is measured in one recording.

    Attributes:
        events: Both feet's strikes and offs, in time order. A view from the front shows none.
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


def analyse(
    skeleton: Skeleton, height: float | None = None, timers: Timers = shipped_timer
) -> Analysis:
    """Measure a walk.

    Args:
        skeleton: Hips, knees and ankles at least, in 3D or in a picture. What was repaired,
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
        whole = sum(np.isfinite(own.start).sum() for own in strides)
        count(skeleton.notes, "strides that end just outside the file, and are less exact", whole)
    events = [event for own in seen for spell in own for event in spell]
    tables = [
        measure_strides(walk, without_closing_steps(walk, own), skeleton.from_markers)
        for walk, own in zip(walks, strides, strict=True)
        if len(own.end)
    ]
    steps = sum(len(own.end) for own in strides)

    is_mostly_frontal = left_out[FRONTAL] > sum(len(walk.stretch) for walk in walks) / 2
    from_the_front = [measure_from_the_front(walk) for walk in walks if is_mostly_frontal]
    if sum(table.rows for table in from_the_front) > steps:
        events, tables = [], from_the_front
    else:
        _check_steps(steps, seen, left_out)
        _check_pace(strides)
        for reason, frames in left_out.items():
            cause = reason.partition(":")[0]
            count(skeleton.notes, f"seconds left out as {cause}", round(frames / FPS))

    table = joined(tables).without(ruled_out(skeleton))
    columns = table.columns
    if not np.isnan(columns["step_length" + IN_LEGS]).all():
        leg = leg_in_metres(skeleton, walks[0].stretch.leg_length, height) or np.nan
        columns |= {name: leg * columns[name + IN_LEGS] for name in LENGTHS}
    summaries = summarise(columns, reasons_if_unknown(skeleton, columns, table.reasons))
    return Analysis(events, columns, table.curves, summaries, walks, skeleton.guessed_fps)


def oriented_walks(skeleton: Skeleton, fps: float = FPS) -> list[OrientedStretch]:
    """A skeleton's unbroken stretches, cleaned and with the walker's axes."""
    skeleton = with_legs_mended(skeleton)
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


def _check_pace(strides: list[Strides]) -> None:
    """Refuse slow motion, in which every time would be wrong. A slow walker's swing is brief."""
    swing = float(np.median(np.concatenate([own.end - own.off for own in strides])))
    if swing > LONGEST_SWING:
        raise NothingToScore(
            f"each foot is in the air for {swing:.1f} s, as in slow motion: "
            "give the rate at which it was filmed with --fps"
        )
