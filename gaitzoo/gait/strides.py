"""From gait events to strides, and the times within each."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitzoo.gait.events import Event
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

STEP_SECONDS = (0.15, 3.0)  # the short step of a limp takes longer; a slower one is standing
# Times its leg's usual step. Beyond these a step holds a pause, or is a tracker's slip.
AROUND_USUAL = (0.6, 1.6)


@dataclass(frozen=True)
class Strides:
    """A stride for each strike: the one that it ends. Each array has a value for each, in seconds.

    They come in the order listed. The first two are NaN where only the step is known, as at the
    start of a walk.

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


def find_strides(spells: Sequence[Sequence[Event]]) -> Strides:
    """The strides among the events of some unbroken spells of walking, all in time order.

    A step is the other foot's strike, then a foot's off and its strike, with no event between.
    Two steps that follow each other are a whole stride.
    """
    steps = [
        (SIDES.index(strike.side), other.time, off.time, strike.time)
        for spell in spells
        for other, off, strike in zip(spell, spell[1:], spell[2:], strict=False)
        if (other.event, off.event, strike.event) == ("strike", "off", "strike")
        and other.side != off.side == strike.side
    ]
    sides, other_strike, _, end = np.array(steps).reshape(-1, 4).T
    usual = are_usual(sides, end - other_strike)
    sides, other_strike, off, end = np.array(steps).reshape(-1, 4)[usual].T
    follows_a_step = other_strike == np.r_[np.nan, end[:-1]]
    start = np.where(follows_a_step, np.roll(other_strike, 1), np.nan)
    other_off = np.where(follows_a_step, np.roll(off, 1), np.nan)
    return Strides(sides.astype(int), start, other_off, other_strike, off, end)


def stride_times(strides: Strides) -> dict[str, Array]:
    """Each stride's cadence, times, and phases in percent of its cycle."""
    cycle = strides.end - strides.start
    stance = 100 * (strides.off - strides.start) / cycle
    loading = strides.other_off - strides.start
    pre_swing = strides.off - strides.other_strike
    return {
        **cycle_times(cycle),
        "step_time": strides.end - strides.other_strike,
        "stance": stance,
        "swing": 100 - stance,
        "double_support": 100 * (loading + pre_swing) / cycle,
    }


def cycle_times(seconds: Array) -> dict[str, Array]:
    """The cadence and the stride time of cycles that take so long."""
    return {"cadence": 2 * 60 / seconds, "stride_time": seconds}


def are_usual(sides: Array, seconds: Array) -> Array:
    """Which steps take about as long as their leg's others."""
    usual = (seconds > STEP_SECONDS[0]) & (seconds < STEP_SECONDS[1])
    for side in np.unique(sides[usual]):
        own = usual & (sides == side)
        shares = seconds[own] / np.median(seconds[own])
        usual[own] = (shares > AROUND_USUAL[0]) & (shares < AROUND_USUAL[1])
    return usual
