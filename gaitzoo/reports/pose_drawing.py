"""A skeleton and its gait events, drawn on the frames that it was found in."""

import base64
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

import cv2
import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.gait.events import Event
from gaitzoo.recordings import Array, Pictures, Skeleton
from gaitzoo.recordings.joints import SIDES
from gaitzoo.vision.poses import frames_for_poses

Colour = tuple[int, int, int]  # red, green and blue

# The sides' colours are those of templates/measure.css.
COLOURS: dict[str, Colour] = {"left": (0x1F, 0x66, 0xC1), "right": (0xD1, 0x52, 0x0F)}
WHITE, GREY = (255, 255, 255), (0x5B, 0x66, 0x75)

_LIMB_BONES = ("shoulder elbow", "elbow wrist", "shoulder hip", "hip knee", "knee ankle")
_FOOT_BONES = ("ankle heel", "heel foot", "ankle foot")
BONES: list[tuple[list[str], Colour]] = [
    *(([f"{side}_{part}" for side in SIDES], GREY) for part in ("shoulder", "hip")),
    *(
        ([f"{side}_{part}" for part in bone.split()], COLOURS[side])
        for side in SIDES
        for bone in _LIMB_BONES + _FOOT_BONES
    ),
]

LINES_IN_A_SIDE = 200  # a bone is this many times thinner than the picture's shorter side
# In widths of a line:
TEXT_HEIGHT, TEXT_MARGIN, EVENT_RADIUS = 6, 2, 5
FONT = cv2.FONT_HERSHEY_SIMPLEX

STILL_PIXELS = 800  # the longer side of a report's picture
STILL_WITHIN = 15.0  # seconds of the walker's arrival, since all that is before it is decoded


class Still(NamedTuple):
    """A frame for a page: a `data:` URL, and its seconds from the first frame."""

    url: str
    time: float


def draw_pose(picture: Array, skeleton: Skeleton, frame: int) -> None:
    """Draw one frame's bones, and the key to their colours, on its RGB picture of any size."""
    points, width = _points(picture, skeleton, frame), _line_width(picture)
    bones = [(ends, colour) for ends, colour in BONES if set(ends) <= points.keys()]
    for (start, end), _ in bones:  # a white edge shows them on clothes of any colour
        cv2.line(picture, points[start], points[end], WHITE, width + 2, cv2.LINE_AA)
    for (start, end), colour in bones:
        cv2.line(picture, points[start], points[end], colour, width, cv2.LINE_AA)
    left = margin = TEXT_MARGIN * width
    for side in SIDES:
        left = _label(picture, side.title(), (left, margin), COLOURS[side]) + margin


def draw_event(picture: Array, skeleton: Skeleton, frame: int, event: Event) -> None:
    """Mark the foot with a disc for a strike or a ring for an off, and name the event."""
    ankle = _points(picture, skeleton, frame).get(f"{event.side}_ankle")
    if ankle is None:
        return
    width, colour = _line_width(picture), COLOURS[event.side]
    radius = EVENT_RADIUS * width
    cv2.circle(picture, ankle, radius, WHITE, width + 2, cv2.LINE_AA)
    thickness = cv2.FILLED if event.event == "strike" else width
    cv2.circle(picture, ankle, radius, colour, thickness, cv2.LINE_AA)
    # Under the key, where it hides no leg. Each side has its line, as their events overlap.
    margin = TEXT_MARGIN * width
    line = (1 + SIDES.index(event.side)) * (TEXT_HEIGHT + 3 * TEXT_MARGIN) * width
    _label(picture, f"{event.side.title()} {event.event}", (margin, margin + line), colour)


def pictures_behind(skeleton: Skeleton) -> Pictures:
    """The frames that a skeleton was found in, read again. It has a row for each of them."""
    assert skeleton.footage
    pictures = skeleton.footage.read()
    assert isinstance(pictures, Pictures)
    return pictures


def still_of(skeleton: Skeleton | None) -> Still | None:
    """A frame that shows who was followed; None if there is no video, or it is no longer there."""
    if skeleton is None or skeleton.footage is None:
        return None
    frame = _clearest_frame(skeleton)
    try:
        small_pictures = replace(pictures_behind(skeleton), sharp_frames=None)
        time, picture = next(islice(frames_for_poses(small_pictures), frame, None))
    except RecordingError, OSError, StopIteration:
        return None
    scale = STILL_PIXELS / max(picture.shape[:2])
    method = cv2.INTER_CUBIC if scale > 1 else cv2.INTER_AREA
    picture = cv2.resize(picture, None, fx=scale, fy=scale, interpolation=method)
    draw_pose(picture, skeleton, frame)
    jpeg = cv2.imencode(".jpg", cv2.cvtColor(picture, cv2.COLOR_RGB2BGR))[1].tobytes()
    return Still("data:image/jpeg;base64," + base64.b64encode(jpeg).decode(), time)


def _clearest_frame(skeleton: Skeleton) -> int:
    assert skeleton.confidence is not None
    is_seen = np.isfinite(skeleton.positions[..., 0]).any(1)
    is_early = skeleton.times <= skeleton.times[is_seen.argmax()] + STILL_WITHIN
    return int(np.where(is_seen & is_early, skeleton.confidence.mean(1), -1).argmax())


def _points(picture: Array, skeleton: Skeleton, frame: int) -> dict[str, list[int]]:
    """Each joint that was found, in this picture's pixels."""
    assert skeleton.footage
    pose = skeleton.positions[frame] * np.divide(picture.shape[1::-1], skeleton.footage.size)
    return {
        joint: point.round().astype(int).tolist()
        for joint, point in zip(skeleton.joints, pose, strict=True)
        if np.isfinite(point).all()
    }


def _line_width(picture: Array) -> int:
    return max(2, round(min(picture.shape[:2]) / LINES_IN_A_SIDE))


def _label(picture: Array, text: str, corner: tuple[int, int], colour: Colour) -> int:
    """Write white text on a box with this left and top, and return the box's right."""
    width = _line_width(picture)
    height, margin, stroke = TEXT_HEIGHT * width, TEXT_MARGIN * width, width // 2
    scale = cv2.getFontScaleFromHeight(FONT, height, stroke)
    (length, _), _ = cv2.getTextSize(text, FONT, scale, stroke)
    left, top = corner
    right = left + length + 2 * margin
    cv2.rectangle(picture, corner, (right, top + height + 2 * margin), colour, cv2.FILLED)
    baseline = (left + margin, top + margin + height)
    cv2.putText(picture, text, baseline, FONT, scale, WHITE, stroke, cv2.LINE_AA)
    return right
