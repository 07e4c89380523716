"""From gait events to strides, and the times within each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitzoo.gait.events import Event
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

LONGEST_STEP = 3.0  # seconds: slower than 20 steps a minute is standing
MOST_OVER_USUAL = 2.0  # times a leg's usual step: one that takes longer holds a pause


@dataclass(frozen=True)
class Strides:
    """A stride for each strike: the one that it ends. Each array has a value for each, in seconds.

    A time is NaN where the recording does not hold that event, as before a walk's first strikes.
    In a walk they come in the order listed.

    Attributes:
        sides: 0 for a stride of the left foot, and 1 for the right.
        start: The foot's strike before.
        other_off: The other foot's off.
        other_strike: The other foot's strike, which starts this foot's step.
        off: The foot's own off.
        end: Its strike.
    """

    sides: Array
    start: Array
    other_off: Array
    other_strike: Array
    off: Array
    end: Array


def find_strides(events: Sequence[Event]) -> Strides:
    """The strides among one stretch's events, which are in time order.

    A strike that follows the other foot's has a step. It has a whole stride if that one has too.
    """
    strikes = [event for event in events if event.event == "strike"]
    times = np.array([strike.time for strike in strikes])
    sides = np.array([SIDES.index(strike.side) for strike in strikes], int)
    step_times = np.diff(times, prepend=np.nan)
    has_step = (np.diff(sides, prepend=sides[:1]) != 0) & (step_times < LONGEST_STEP)
    for side in np.unique(sides[has_step]):
        own = has_step & (sides == side)
        has_step[own] = step_times[own] < MOST_OVER_USUAL * np.median(step_times[own])

    other_strike = np.where(has_step, np.roll(times, 1), np.nan)
    start = np.where(has_step, np.roll(other_strike, 1), np.nan)
    off = _first_off(events, sides, np.fmin(start, other_strike), times)
    other_off = _first_off(events, 1 - sides, start, other_strike)
    columns = (sides, start, other_off, other_strike, off, times)
    return Strides(*(column[has_step] for column in columns))


def stride_times(strides: Strides) -> dict[str, Array]:
    """Each stride's cadence, times, and phases in percent of its cycle."""
    cycle = strides.end - strides.start
    stance = 100 * (strides.off - strides.start) / cycle
    loading = strides.other_off - strides.start
    pre_swing = (strides.off - strides.other_strike).clip(0)
    return {
        "cadence": 2 * 60 / cycle,
        "stride_time": cycle,
        "step_time": strides.end - strides.other_strike,
        "stance": stance,
        "swing": 100 - stance,
        "double_support": 100 * (loading + pre_swing) / cycle,
    }


def _first_off(events: Sequence[Event], sides: Array, after: Array, before: Array) -> Array:
    """When each of `sides` first comes off between two times. NaN if it does not."""
    found = np.full(len(sides), np.nan)
    for index, side in enumerate(SIDES):
        offs = [event.time for event in events if (event.side, event.event) == (side, "off")]
        own = sides == index
        found[own] = np.array([*offs, np.nan])[np.searchsorted(offs, after[own])]
    return np.where(found < before, found, np.nan)
