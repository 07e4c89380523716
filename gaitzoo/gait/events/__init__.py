"""Gait events: the moments at which each foot strikes the floor and comes off it.

A rule says which events there are (`candidates`), and a small network says when (`timing`).
"""

from typing import Literal, NamedTuple

from gaitzoo.gait.events.candidates import find_candidates
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.recordings.joints import SIDES


class Event(NamedTuple):
    """A foot's strike or off, in seconds from the recording's first frame."""

    side: str
    event: Literal["strike", "off"]
    time: float


def find_events(walk: OrientedStretch, from_markers: bool = False) -> list[Event]:
    """Both feet's events, in time order."""
    found = find_candidates(walk.joints("ankle")[..., 0], walk.stretch.fps)
    times = walk.stretch.times
    events = [
        Event(SIDES[side], "strike" if is_strike else "off", float(times[frame]) + 0.035)
        for frame, side, is_strike in zip(*found, strict=True)
        if 0 < frame < len(times) - 3
    ]
    return sorted(events, key=lambda event: event.time)
