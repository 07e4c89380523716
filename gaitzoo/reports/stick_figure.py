"""The part of a walk that the gait report plays, and each foot's stance and swing during it."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from gaitzoo.gait.analysis import Analysis
from gaitzoo.gait.body_axes import UP
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.gait.signals import smoothed
from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES
from gaitzoo.reports.gait_charts import round_numbers

LONGEST_CLIP = 15.0  # seconds: a dozen strides, and 100 kB of page however long the walk is
LEAD_IN = 2.0  # seconds that are shown before the first step ends
CLIP_FPS = 30  # the page draws between frames
UNITS_IN_A_LEG = 500  # positions are whole numbers of these, each under 2 mm
FLOOR_SECONDS = 0.05  # of smoothing, so that a jittering foot does not shake the whole body

# Each is drawn through those of its joints that a frame has.
_LIMBS = ("hip knee ankle", "ankle heel foot ankle", "shoulder elbow wrist")
_TRUNK = ("left_hip right_hip", "pelvis chest", "left_shoulder right_shoulder")


class Span(NamedTuple):
    """A foot's stance or swing, with its start and its length in percent of the clip."""

    side: str
    phase: str
    start: float
    length: float


class Clip(NamedTuple):
    """A few seconds of a walk.

    Attributes:
        figure: What `templates/measure.js` draws, as JSON can hold it.
        spans: The stances and swings that have an event at both ends.
        ticks: Labels on the time axis, each with its place in percent of the clip.
        is_whole: Whether all that was tracked is in it.
    """

    figure: dict[str, Any]
    spans: list[Span]
    ticks: list[tuple[str, float]]
    is_whole: bool


def clip(analysis: Analysis) -> Clip:
    """The start of the walking, in the unbroken stretch that has the most steps."""
    walk = max(analysis.walks, key=lambda walk: len(_steps_in(walk, analysis)))
    times = walk.stretch.times
    first_step = min(_steps_in(walk, analysis), default=times[0])
    start = max(times[0], first_step - LEAD_IN)
    shown = np.flatnonzero((times >= start) & (times <= start + LONGEST_CLIP))
    is_whole = len(analysis.walks) == 1 and len(shown) == len(times)
    shown = shown[:: max(1, round(walk.stretch.fps / CLIP_FPS))]
    first, last = float(times[shown[0]]), float(times[shown[-1]])

    # Where the frame rate is a guess, the clock counts frames, so that no time passes for known.
    per_second = analysis.guessed_fps or 1
    clock = {"from": first * per_second, "to": last * per_second}
    figure = _figure(walk, shown) | {
        "seconds": last - first,
        "clock": clock | {"inFrames": bool(analysis.guessed_fps)},
    }
    ticks = [
        (
            f"{tick}" if analysis.guessed_fps else f"{tick} s",
            _percent(tick / per_second, first, last),
        )
        for tick in round_numbers(clock["from"], clock["to"], steps=(1, 2, 5, 10, 20, 50, 100, 500))
        if clock["from"] <= tick <= clock["to"]
    ]
    return Clip(figure, _spans(analysis, walk, first, last), ticks, is_whole)


def _steps_in(walk: OrientedStretch, analysis: Analysis) -> Array:
    """When each step of a stretch ends."""
    ends, stretch = analysis.strides["end"], walk.stretch
    return ends[(ends >= stretch.start) & (ends <= stretch.start + stretch.seconds)]


def _figure(walk: OrientedStretch, frames: Array) -> dict[str, Any]:
    """Lines through joints, and each frame's joints: ahead of the pelvis, above the floor, left."""
    poses = walk.poses[frames]
    is_seen: Any = np.isfinite(poses).all(-1).any(0)
    seen = [joint for joint, known in zip(walk.stretch.joints, is_seen, strict=True) if known]
    chains = [("trunk", chain.split()) for chain in _TRUNK]
    for side in SIDES:  # the walker faces right, so the right side is the nearer, and is drawn last
        chains += [(side, [f"{side}_{part}" for part in limb.split()]) for limb in _LIMBS]
    joints = [joint for joint in seen if any(joint in chain for _, chain in chains)]

    poses = poses[:, walk.stretch.indices(joints)]
    # In a walk, one foot is always on the floor.
    floor = smoothed(np.nanmin(poses[..., UP], axis=1), FLOOR_SECONDS * CLIP_FPS)
    poses[..., UP] -= floor[:, None]
    rounded = np.nan_to_num(poses * UNITS_IN_A_LEG).round().astype(int)
    known: Any = np.isfinite(poses).all(-1)
    return {
        "joints": joints,
        "lines": [
            {"part": part, "joints": [joints.index(joint) for joint in chain if joint in joints]}
            for part, chain in chains
        ],
        "unitsInALeg": UNITS_IN_A_LEG,
        "dimensions": poses.shape[-1],
        "frames": [
            [point if is_known else None for point, is_known in zip(*frame, strict=True)]
            for frame in zip(rounded.tolist(), known.tolist(), strict=True)
        ],
    }


def _spans(analysis: Analysis, walk: OrientedStretch, first: float, last: float) -> list[Span]:
    stretch = walk.stretch
    events = [each for each in analysis.events if 0 <= each.time - stretch.start <= stretch.seconds]
    spans = []
    for side in SIDES:
        for before, after in pairwise(each for each in events if each.side == side):
            start, end = max(before.time, first), min(after.time, last)
            if before.event != after.event and start < end:
                phase = "stance" if before.event == "strike" else "swing"
                left, right = _percent(start, first, last), _percent(end, first, last)
                spans.append(Span(side, phase, left, round(right - left, 2)))
    return spans


def _percent(time: float, first: float, last: float) -> float:
    return round(100 * (time - first) / (last - first), 2)
