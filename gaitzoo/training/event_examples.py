"""Examples for the event networks: a few marked walks, varied into other bodies and sensors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gaitzoo.core.settings import Settings
from gaitzoo.gait.body_axes import FORWARD
from gaitzoo.gait.events import Event
from gaitzoo.gait.events.candidates import Candidates, find_candidates
from gaitzoo.gait.events.timing import FPS, PARTS, side_view, windows_around
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.gait.signals import interpolate, resampled, smoothed
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

Range = tuple[float, float]

CLIP_SECONDS = 6.0  # of each copy at most, so that one long treadmill trial does not outweigh a lab
LEAST_CLIP_SECONDS = 0.6
# Seconds from a candidate to a mark of its own event. At a clip's end, the event may be far beyond.
MATCHING, MATCHING_BEYOND = 0.3, 0.6
FAR_BEYOND = 6  # frames past an end, from which any answer that is as far out is right
SPOILT = 0.01  # the share of a blurred frame that may come from a lost marker
ANKLE = PARTS["joints"].index("ankle")


class MarkedWalk(NamedTuple):
    """Motion capture, best at 100 Hz or more, and any of its events. The rest need no mark."""

    walk: OrientedStretch
    events: Sequence[Event]


class Examples(NamedTuple):
    """Windows, and the least and the most frames from the middle of each to its event."""

    windows: Array
    are_strikes: Array
    earliest: Array
    latest: Array


class Variation(Settings):
    """How each copy of a walk differs from it. Lengths are in leg lengths.

    Attributes:
        slowing: What its times are multiplied by.
        scale: What its size is multiplied by, as a misjudged leg length would.
        foreshortening: Likewise for its steps, as when the camera is not square to the walk.
        tilt: The standard deviation of the vertical's error, in degrees.
        placement: The standard deviation of where a marker or a joint sits on its segment.
        blur: The most that it is smoothed, as labs and trackers do: a Gaussian's width in seconds.
        rates: The frame rates at which it may be sampled.
        jitter: The most noise of a joint, both from frame to frame and over a tenth of a second.
        shake: The most noise of the whole picture.
        steady: The share of copies with neither jitter nor shake.
        cut: The share of ends that are moved to near an event.
    """

    slowing: Range = (0.8, 1.5)
    scale: Range = (0.92, 1.08)
    foreshortening: Range = (0.85, 1.08)
    tilt: float = 2.0
    placement: float = 0.015
    blur: float = 0.03
    rates: tuple[float, ...] = (50, 60, 100, 120)
    jitter: float = 0.002
    shake: float = 0.0
    steady: float = 0.4
    cut: float = 0.4


def make_examples(
    marked: MarkedWalk, kind: str, variation: Variation, copies: int, rng: np.random.Generator
) -> list[Examples]:
    """The examples in each of several varied copies of a walk, for the network of one of PARTS."""
    legs, times = side_view(marked.walk, PARTS[kind]), marked.walk.stretch.times
    marks = np.array([event.time for event in marked.events])
    inside = marks[(marks > times[0]) & (marks < times[-1])]
    if not inside.size:
        return []
    examples = []
    for _ in range(copies):
        start, end = _clip(times, inside, variation, rng)
        slowing = np.exp(rng.uniform(*np.log(variation.slowing)))
        clock = (times - start) * slowing
        sensed = _sensed(
            clock, _other_body(legs, variation, rng), (end - start) * slowing, variation, rng
        )
        events = [event._replace(time=(event.time - start) * slowing) for event in marked.events]
        examples.append(_examples(sensed, events))
    return examples


def _clip(times: Array, marks: Array, variation: Variation, rng: np.random.Generator) -> Range:
    """A span around one of the marks. Either end may be just before or after another."""
    middle = rng.choice(marks)
    start, end = middle - CLIP_SECONDS / 2, middle + CLIP_SECONDS / 2
    if rng.random() < variation.cut:
        start = max(start, rng.choice(marks[marks <= middle]) + rng.normal(0, MATCHING / 2))
    if rng.random() < variation.cut:
        end = min(end, rng.choice(marks[marks >= middle]) + rng.normal(0, MATCHING / 2))
    start, end = max(start, times[0]), min(end, times[-1])
    return (
        (start, end)
        if end - start > LEAST_CLIP_SECONDS
        else (times[0], min(times[-1], times[0] + CLIP_SECONDS))
    )


def _other_body(legs: Array, variation: Variation, rng: np.random.Generator) -> Array:
    """The side view with its joints elsewhere on their segments, at another size and tilt."""
    points = legs[..., 0] + 1j * legs[..., 1]  # complex, so that turning is multiplying
    hip, knee, ankle, *foot = np.moveaxis(points, -1, 0)
    segments = [np.full_like(hip, 1), knee - hip, ankle - knee]
    if foot:
        segments += [foot[1] - foot[0]] * 2
    directions = np.exp(1j * np.angle(np.stack(segments, axis=-1)))
    offsets = rng.normal(0, variation.placement, (len(segments), 2)) @ [1, 1j]
    points = (points + offsets * directions) * rng.uniform(*variation.scale)
    points = points.real * rng.uniform(*variation.foreshortening) + 1j * points.imag
    points = points * np.exp(1j * np.radians(rng.normal(0, variation.tilt)))
    return np.stack([points.real, points.imag], axis=-1)


def _sensed(
    clock: Array, legs: Array, seconds: float, variation: Variation, rng: np.random.Generator
) -> Array:
    """The legs from time 0, as a sensor of some rate and noise gives them, brought to FPS."""
    rate = rng.choice(variation.rates)
    frames = np.arange(0, seconds, 1 / rate)
    lost = np.isnan(legs)
    blur = rng.uniform(0, variation.blur) / (clock[1] - clock[0])
    blurred = smoothed(np.where(lost, 0, legs), blur)
    # A lost marker spoils the frames that it is blurred into.
    legs = np.where(smoothed(lost, blur) > SPOILT, np.nan, blurred) if lost.any() else blurred
    legs = interpolate(clock, legs, frames)
    if rng.random() >= variation.steady:
        for most, shape in (variation.jitter, legs.shape), (variation.shake, (len(legs), 1, 1, 2)):
            quick, slow = rng.normal(size=shape), smoothed(rng.normal(size=shape), rate / 10)
            legs = legs + most * (rng.random() * quick + rng.random() * slow / slow.std())
    return resampled(frames, legs, 0, frames[-1], FPS)


def _examples(legs: Array, events: Sequence[Event]) -> Examples:
    """An example for each of the rule's candidates whose event has a mark."""
    reach = legs[:, :, ANKLE, FORWARD] - legs[:, :, 0, FORWARD].mean(1, keepdims=True)
    found = find_candidates(np.nan_to_num(reach), FPS)
    marks, last = _marked_frames(found, events), len(legs) - 1
    is_beyond = (marks < 0) | (marks > last)
    matched = abs(marks - found.frames) < FPS * np.where(is_beyond, MATCHING_BEYOND, MATCHING)
    earliest = np.where(marks < -FAR_BEYOND, -np.inf, np.minimum(marks, last + FAR_BEYOND))
    latest = np.where(marks > last + FAR_BEYOND, np.inf, np.maximum(marks, -FAR_BEYOND))
    windows = windows_around(legs, found.frames, found.sides)
    kept = matched & np.isfinite(windows).all((1, 2))
    return Examples(
        windows[kept].astype(np.float16),
        found.are_strikes[kept],
        (earliest - found.frames)[kept].astype(np.float32),
        (latest - found.frames)[kept].astype(np.float32),
    )


def _marked_frames(found: Candidates, events: Sequence[Event]) -> Array:
    """For each candidate, the nearest mark of its side and kind. Infinite if there is none."""
    marks = np.array([event.time for event in events]) * FPS
    sides = np.array([SIDES.index(event.side) for event in events])
    are_strikes = np.array([event.event == "strike" for event in events])
    alike = (found.sides[:, None] == sides) & (found.are_strikes[:, None] == are_strikes)
    own = np.where(alike, marks, np.inf)
    return own[np.arange(len(own)), abs(own - found.frames[:, None]).argmin(1)]
