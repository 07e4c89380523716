"""Gait events: the moments at which each foot strikes the floor and comes off it.

A rule says which events there are (`candidates`), and a small network says when (`timing`).
"""

from collections.abc import Callable
from dataclasses import replace
from typing import Literal, NamedTuple

import numpy as np

from gaitzoo.gait.body_axes import FORWARD
from gaitzoo.gait.events.candidates import Candidates, find_candidates
from gaitzoo.gait.events.timing import FPS, PARTS, EventTimer, shipped_timer, side_view
from gaitzoo.gait.heading import OrientedStretch, orient
from gaitzoo.gait.signals import interpolate, resampled
from gaitzoo.gait.stretches import Stretch
from gaitzoo.gait.swaps import without_spikes
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

# Seconds beyond either end of a recording, up to which the networks are trained to time an event.
BEYOND_THE_END = 0.08
SLOWEST_STRIDE = 1.5  # seconds. The networks were trained on few walks that are slower.

Timers = Callable[[str], EventTimer]  # gives the network for "markers" or for "joints"


class Event(NamedTuple):
    """A foot's strike or off, in seconds from the recording's first frame."""

    side: str
    event: Literal["strike", "off"]
    time: float


def find_events(
    walk: OrientedStretch, from_markers: bool = False, timers: Timers = shipped_timer
) -> list[Event]:
    """Find both feet's strikes and offs from the movement alone.

    Args:
        walk: The movement, at `timing.FPS`.
        from_markers: Whether it is motion capture, whose heels and toes are used if it has them.
        timers: Other networks than the shipped ones, such as a fold's.

    Returns:
        The events, in time order. Some may lie up to BEYOND_THE_END outside the stretch.
    """
    found = find_candidates(walk.joints("ankle")[..., FORWARD], FPS, from_markers)
    frames = np.full(len(found.frames), np.nan)
    # Near a lost heel or toe the markers' network gives NaN, and the other one takes over.
    for kind in ("markers", "joints") if from_markers else ("joints",):
        untimed = np.isnan(frames)
        if untimed.any():
            frames[untimed] = _timed(timers(kind), side_view(walk, PARTS[kind]), found)[untimed]

    first, last = walk.stretch.times[[0, -1]].tolist()
    times = (first + frames / FPS).tolist()
    events = [
        Event(SIDES[side], "strike" if is_strike else "off", time)
        for time, side, is_strike in zip(times, found.sides, found.are_strikes, strict=True)
        if first - BEYOND_THE_END <= time <= last + BEYOND_THE_END
    ]
    return sorted(events, key=lambda event: event.time)


def _timed(timer: EventTimer, legs: Array, found: Candidates) -> Array:
    """The candidates' events, in fractional frames. A very slow walk is shown speeded up."""
    strides = [np.diff(found.frames[found.are_strikes & (found.sides == side)]) for side in (0, 1)]
    usual = np.median(np.concatenate(strides)) if any(map(len, strides)) else 0
    pace = max(float(usual) / (SLOWEST_STRIDE * FPS), 1)
    if pace > 1:
        legs = interpolate(np.arange(len(legs)), legs, np.arange(0, len(legs), pace))
        found = found._replace(frames=(found.frames / pace).astype(int))
    return pace * timer.frames(legs, found)


def strikes_in(stretch: Stretch) -> list[Event]:
    """The strikes in a stretch at any frame rate, from its hips, knees and ankles alone."""
    times = stretch.times
    positions = resampled(times, stretch.positions, times[0], times[-1], FPS)
    walk = orient(without_spikes(replace(stretch, positions=positions, fps=FPS)))
    return [event for event in find_events(walk) if event.event == "strike"]
