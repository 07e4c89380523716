"""When an event happens, between frames: a small network looks at the legs around each candidate.

It runs in NumPy. `nets/event_timer.py` is the same network in torch, and
`training/event_timing.py` is its recipe.
"""

from collections.abc import Mapping, Sequence
from functools import cache
from itertools import count, takewhile

import numpy as np
from safetensors.numpy import load_file

from gaitzoo.gait.body_axes import LEFT
from gaitzoo.gait.events.candidates import Candidates
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.gait.signals import smoothed
from gaitzoo.recordings import Array
from gaitzoo.weights import EVENT_TIMERS

FPS = 60  # of what the network sees
# What each network looks at. A tracker's heels and toes are too unsteady to be worth using.
PARTS = {"joints": ("hip", "knee", "ankle"), "markers": ("hip", "knee", "ankle", "heel", "foot")}
DILATIONS = (1, 2, 4, 8)  # so each frame's vote rests on a quarter of a second on either side
VOTING_FRAMES = 12  # on either side of a candidate: the rule errs by less than this 0.2 s
REACH = VOTING_FRAMES + sum(DILATIONS)
SHIFT_FRAMES = 6  # the unit in which a frame says how far off the event is
PACE_SECONDS = 0.5  # the pelvis's mean over so long is the pace, which a treadmill takes away
BATCH = 1024  # windows at a time, so that an hour's walk takes little memory


def side_view(walk: OrientedStretch, parts: Sequence[str]) -> Array:
    """(frames, 2 legs, parts, 2): ahead and up, in leg lengths, for a viewer who keeps pace.

    It is the same overground and on a treadmill, at any heading, in 2D and in 3D.
    """
    legs = np.stack([walk.joints(part) for part in parts], axis=2)[..., :LEFT]
    velocity = walk.pelvis_velocity[:, :LEFT]
    surge = velocity - smoothed(velocity, PACE_SECONDS * walk.stretch.fps)
    path = (np.cumsum(surge, axis=0) - surge / 2) / walk.stretch.fps
    return legs + path[:, None, None]


def windows_around(legs: Array, frames: Array, sides: Array) -> Array:
    """The network's input for some candidates.

    Args:
        legs: From `side_view`, at FPS.
        frames: Each candidate's frame.
        sides: Each candidate's leg.

    Returns:
        (candidates, 2 * REACH + 1, channels): where each joint is about the pelvis and how fast it
        moves, for that leg and then the other; and 1 for the frames that the recording holds.
    """
    pelvis = legs[:, :, 0].mean(1)[:, None, None]
    features = np.concatenate([legs - pelvis, np.gradient(legs, axis=0) * FPS], axis=-1)
    wanted = frames[:, None] + np.arange(-REACH, REACH + 1)
    held = wanted.clip(0, len(legs) - 1)
    own_leg_first = np.stack([sides, 1 - sides], axis=1)
    windows = features[held[..., None], own_leg_first[:, None]].reshape(*held.shape, -1)
    return np.concatenate([windows, (wanted == held)[..., None]], axis=-1, dtype=np.float32)


class EventTimer:
    """Several networks of one shape, whose answers are averaged.

    Args:
        tensors: Each network's state, under names that start with its number.
    """

    def __init__(self, tensors: Mapping[str, Array]) -> None:
        self.tensors = tensors
        self.members = list(takewhile(lambda number: f"{number}.mean" in tensors, count()))

    def frames(self, legs: Array, found: Candidates) -> Array:
        """When each candidate's event is, in fractional frames. It may lie beyond either end."""
        frames = found.frames.astype(float)
        for first in range(0, len(frames), BATCH):
            batch = slice(first, first + BATCH)
            windows = windows_around(legs, found.frames[batch], found.sides[batch])
            shifts = [
                self._shifts(each, windows, found.are_strikes[batch]) for each in self.members
            ]
            frames[batch] += np.mean(shifts, axis=0)
        return frames

    def _shifts(self, member: int, windows: Array, are_strikes: Array) -> Array:
        """One network's frames from each window's middle to its event."""

        def linear(name: str, values: Array) -> Array:
            weight, bias = (self.tensors[f"{member}.{name}.{kind}"] for kind in ("weight", "bias"))
            flat = values.reshape(-1, values.shape[-1]) @ weight.T + bias
            return flat.reshape(*values.shape[:-1], -1)

        scaled = (windows - self.tensors[f"{member}.mean"]) / self.tensors[f"{member}.spread"]
        x = linear("stem", scaled).clip(0)
        for index, step in enumerate(DILATIONS):
            before, now, after = x[:, : -2 * step], x[:, step:-step], x[:, 2 * step :]
            x = now + linear(f"layers.{index}", np.concatenate([before, now, after], -1)).clip(0)
        for_offs, for_strikes = np.split(linear("head", x), 2, axis=-1)
        votes = np.where(are_strikes[:, None, None], for_strikes, for_offs)
        weights = np.exp(votes[..., 0] - votes[..., 0].max(1, keepdims=True))
        places = np.arange(-VOTING_FRAMES, VOTING_FRAMES + 1) + SHIFT_FRAMES * votes[..., 1]
        return np.average(places, axis=1, weights=weights)


@cache
def shipped_timer(kind: str) -> EventTimer:
    """The trained network for one of PARTS."""
    return EventTimer(load_file(EVENT_TIMERS / f"{kind}.safetensors"))
