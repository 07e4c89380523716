"""The events that belong to a walk, apart from what only moves the feet back and forth."""

from collections import Counter

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP
from gaitzoo.gait.bouts import BoutSettings, walking_frames
from gaitzoo.gait.events import Event
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.gait.quality import QualitySettings
from gaitzoo.gait.signals import runs
from gaitzoo.gait.trunk import with_trunk
from gaitzoo.recordings import Array

# Looser than a model's: one step is worth measuring, and a child's short legs move fast.
QUALITY = QualitySettings(least_passes=1, most_speed=3.5)
BOUTS = BoutSettings()
ABOUT_TURN_SECONDS = 0.75  # on either side of one in a picture, the walker is not seen side-on
TURNING = "turning: the walker is not seen from the side"


def walking_spells(
    walk: OrientedStretch, events: list[Event], left_out: Counter[str]
) -> list[list[Event]]:
    """Divide a stretch's events among its spells of walking, and drop the rest.

    Args:
        walk: The movement.
        events: All that were found in it.
        left_out: Where the other frames are counted, by reason.
    """
    upright = with_trunk(walk.stretch, walk.sizes[:, None] * walk.axes[:, UP])
    walking, flag = walking_frames(upright, BOUTS, QUALITY)
    left_out[flag] += int((~walking).sum())
    turning = _about_turns(walk) & walking
    left_out[TURNING] += int(turning.sum())
    frames = walk.frames_at(np.array([event.time for event in events]))
    spells = np.searchsorted(frames, runs(walking & ~turning)).reshape(-1, 2)
    return [events[first:stop] for first, stop in spells]


def _about_turns(walk: OrientedStretch) -> Array:
    """The frames near a jump of the heading from one way to the other. In 3D, it turns smoothly."""
    forward = walk.axes[:, FORWARD]
    reach = round(ABOUT_TURN_SECONDS * walk.stretch.fps)
    near = np.zeros(len(forward), bool)
    for frame in np.flatnonzero((forward[1:] * forward[:-1]).sum(1) < 0):
        near[max(frame - reach, 0) : frame + reach] = True
    return near
