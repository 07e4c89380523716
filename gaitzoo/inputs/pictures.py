"""Inputs for networks that look at pictures: (H, W, C) uint8."""

from dataclasses import dataclass
from itertools import groupby
from typing import Any, Literal

import cv2
import numpy as np
from pydantic import Field

from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.gait.cycles import find_cycles
from gaitzoo.inputs.base import Input, Samples
from gaitzoo.inputs.domain import Domain
from gaitzoo.recordings import (
    Array,
    EnergyImages,
    Pictures,
    Recording,
    Silhouettes,
    Skeleton,
    count,
)
from gaitzoo.vision.background import rgb
from gaitzoo.vision.segmentation import find_walker
from gaitzoo.vision.side_view import side_view
from gaitzoo.vision.templates import align, energy_image, stride_curve

LEAST_FRAMES = 5
SHORTEST_WALK = 0.7  # seconds
# One template of a long walk would blend whatever gaits it holds, so it gets one for each piece.
LONG_WALK, PIECE_SECONDS = 12.0, 5.0

# The standard deviation of the legs' spread, in heights, below which steps cannot be counted: for
# a broad and upright body, which faces the camera, and for any other.
LEAST_FRONTAL_SPREAD, LEAST_SPREAD = 0.025, 0.004
BROAD_CHEST = 0.21  # of the height
MOST_LOPSIDED = 0.45  # the share of the upper body that its mirror image does not cover
LEAST_GROWTH = 1.2  # of a walker's height in the picture: a stride's bounce is far less
MOST_CROSSING = 0.75  # heights: less than one stride seen from the side
LEAST_CROSSING = 0.1  # heights in a cycle: more than a body in place wavers
# Shares of the body's area:
MOST_FLICKER = 0.7  # that changes from one frame to the next
LEAST_MOVEMENT = 0.02  # that differs from the usual outline


@dataclass
class Stepping:
    """A walk on its way to templates, as `inspect` shows it."""

    frames: Array
    times: Array
    curve: Array
    cycles: list[tuple[float, float]]
    quality_flag: str | None
    frontal: bool
    across: Array  # the body's place from the left of the picture, in its heights


class _Square(Input):
    dtype = "uint8"
    size: int = Field(224, ge=32, le=1024)

    def mirror(self, samples: Any) -> Any:
        return samples[:, :, list(range(self.size))[::-1]]


class ColourFrames(_Square):
    """Frames in which the walker is wholly in view. They show clothes as much as gait."""

    takes = "video or colour frames"
    demo = "casia-b"

    kind: str = "frames"
    crop: bool = True  # to the walker; the paper keeps the whole frame
    most: int = Field(12, ge=1)  # frames of one walk, evenly spaced

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size, self.size, 3)

    def samples(self, recording: Recording) -> Samples:
        if not isinstance(recording, Pictures):
            raise self.refuse(recording)
        body = find_walker(recording)
        chosen = np.linspace(0, len(body.masks) - 1, self.most).round().astype(int)
        wanted = {float(body.times[index]): index for index in chosen}
        pictures = []
        for time, frame in recording.frames():
            if time in wanted:
                (x, y), (height, width) = body.corners[wanted[time]], body.masks[wanted[time]].shape
                shown = square(frame[y : y + height, x : x + width]) if self.crop else frame
                pictures.append(resize(rgb(shown), self.size))
        return Samples(np.stack(pictures))


class Templates(_Square):
    """Energy images: one for each gait cycle, or one for the whole walk."""

    takes = "silhouettes, video, energy images or skeletons"
    demo = "gait-ist"

    kind: str = "templates"
    template: Literal["fei", "gei", "geni", "aei", "stack"] = "fei"
    span: Literal["cycle", "walk"] = "cycle"
    overlap: bool = False  # start a cycle at every step
    drawing: Literal["silhouette", "sticks"] = "silhouette"  # of skeletons; sticks give the SEI

    @property
    def shape(self) -> tuple[int, ...]:
        return (self.size, self.size, 3 if self.template == "stack" else 1)

    def samples(self, recording: Recording) -> Samples:
        if isinstance(recording, EnergyImages):
            return self._ready_made(recording)
        walk = self.stepping(recording)
        count(recording.notes, "no cycle found, so one template of the whole walk", not walk.cycles)
        spans = np.array(self._spans(walk))
        parts = [walk.frames[first:stop] for first, stop in np.searchsorted(walk.times, spans)]
        images = (energy_image(part, self.template) * 255 for part in parts)
        return Samples(
            np.stack([self._resized(image) for image in images]),
            walk.quality_flag or _doubt(walk),
            _domain(recording, walk),
            spans.clip(walk.times[0], walk.times[-1]),
        )

    def _spans(self, walk: Stepping) -> list[tuple[float, float]]:
        """The start and end of the frames that go into each template."""
        if not walk.cycles:
            return [(-np.inf, np.inf)]
        if self.span == "cycle":
            return walk.cycles
        return [piece for cycles in _passes(walk) for piece in _pieces(cycles)]

    def stepping(self, recording: Recording) -> Stepping:
        body = self._silhouettes(recording)
        if len(body.masks) < LEAST_FRAMES:
            raise NothingToScore(f"too short: under {LEAST_FRAMES} usable frames")
        # Enlarging the finished template gives the same picture as enlarging every frame.
        height = np.median([len(mask) for mask in body.masks])
        detail = np.clip(height, 32, self.size)
        frames = align(body.masks, int(detail))
        curve = stride_curve(frames)
        frontal = _faces_the_camera(frames) and curve.std() < LEAST_FRONTAL_SPREAD
        steps_show = not frontal and curve.std() >= LEAST_SPREAD
        cycles = find_cycles(body.times, curve, overlap=self.overlap) if steps_show else []
        across = body.corners[:, 0] / height
        frontal = frontal or _nears(body)
        return Stepping(frames, body.times, curve, cycles, body.quality_flag, frontal, across)

    def _silhouettes(self, recording: Recording) -> Silhouettes:
        if isinstance(recording, Pictures):
            return find_walker(recording)
        if isinstance(recording, Skeleton):
            return side_view(recording, sticks=self.drawing == "sticks")
        if isinstance(recording, Silhouettes):
            return recording
        raise self.refuse(recording)

    def _ready_made(self, recording: EnergyImages) -> Samples:
        if self.template == "stack":
            raise RecordingError("the 'stack' template needs frames, not ready energy images")
        images = [image for image in recording.images if image.any()]
        if not images:
            raise NothingToScore("empty scene: the picture is blank")
        count(recording.notes, f"ready energy images taken as {self.template.upper()}", len(images))
        templates = np.stack([self._resized(square(image)) for image in images])
        return Samples(templates, domain={"silhouettes": "filmed"})

    def _resized(self, image: Array) -> Array:
        return resize(image, self.size).round().astype(np.uint8).reshape(self.shape)


def square(image: Array) -> Array:
    """Pad with black, so that scaling keeps the body's proportions."""
    rows, columns = (max(image.shape[:2]) - length for length in image.shape[:2])
    edges = (rows // 2, rows - rows // 2, columns // 2, columns - columns // 2)
    return cv2.copyMakeBorder(image, *edges, cv2.BORDER_CONSTANT)


def resize(image: Array, size: int) -> Array:
    method = cv2.INTER_AREA if len(image) > size else cv2.INTER_LINEAR
    return cv2.resize(image, (size, size), interpolation=method)


def _passes(walk: Stepping) -> list[list[tuple[float, float]]]:
    """The cycles, divided where the walker comes back the other way."""

    def goes_left(cycle: tuple[float, float]) -> bool:
        start, end = np.interp(cycle, walk.times, walk.across)
        return bool(end - start < -LEAST_CROSSING)

    return [list(cycles) for _, cycles in groupby(walk.cycles, goes_left)]


def _pieces(cycles: list[tuple[float, float]]) -> list[tuple[float, float]]:
    """One span over all the cycles or, if that would be long, one for every few seconds."""
    if cycles[-1][1] - cycles[0][0] <= LONG_WALK:
        return [(cycles[0][0], cycles[-1][1])]
    pieces = [cycles[0]]
    for start, end in cycles[1:]:
        if end - pieces[-1][0] <= PIECE_SECONDS:
            pieces[-1] = (pieces[-1][0], end)
        else:
            pieces.append((start, end))
    return pieces


def _domain(recording: Recording, walk: Stepping) -> Domain:
    if isinstance(recording, Skeleton):
        poses = f"{recording.positions.shape[-1]}D"
        return {"silhouettes": "drawn", "view": "side", "poses": poses}
    return {"silhouettes": "filmed", "view": "front" if walk.frontal else "side"}


def _faces_the_camera(frames: Array) -> bool:
    """From the front, the upper body is broad and symmetric.

    A shuffle seen from the side parts the legs as little, but its chest is narrow, or it stoops.
    """
    size = frames.shape[1]
    upper = frames[:, : size // 2].mean(0) / 255
    below_head = upper[size // 5 :]
    lopsided = np.abs(upper - upper[:, ::-1]).sum() / upper.sum()
    return bool(below_head.mean() > BROAD_CHEST and lopsided < MOST_LOPSIDED)


def _nears(body: Silhouettes) -> bool:
    """Whether the walker grows or shrinks in the picture, and hardly crosses it."""
    frames = np.linspace(0, len(body.masks) - 1, 9).round().astype(int)
    heights, widths = np.array([body.masks[frame].shape for frame in frames]).T
    smallest, largest = np.quantile(heights, [0.1, 0.9])
    crossing = np.ptp(body.corners[frames, 0] + widths / 2) / largest
    return bool(largest > LEAST_GROWTH * smallest and crossing < MOST_CROSSING)


def _doubt(walk: Stepping) -> str | None:
    frames = walk.frames[:300, ::2, ::2] > 127
    area = frames.sum((1, 2)).mean() + 1e-9
    if walk.times[-1] - walk.times[0] < SHORTEST_WALK:
        return f"too short: under {SHORTEST_WALK} s of walking"
    if (frames[1:] != frames[:-1]).sum((1, 2)).mean() / area > MOST_FLICKER:
        return "noise: the silhouette keeps no shape from frame to frame"
    if (frames != (frames.mean(0) > 0.5)).sum((1, 2)).mean() / area < LEAST_MOVEMENT:
        return "standing still: the silhouette hardly changes"
    return None
