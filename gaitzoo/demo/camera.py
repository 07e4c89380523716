"""The walker as a fixed camera would see it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gaitzoo.demo.walker import Person, Walk
from gaitzoo.recordings import Array
from gaitzoo.vision.drawing import DRAWN_JOINTS, OPTIONAL_JOINTS, draw

FLOOR, WAIST = 0.88, 0.52  # of the way down the picture
# In metres:
VIEW_HEIGHT = 2.3  # that the picture shows, at least
VIEW_MARGIN = 0.5  # beside the walk
SENSOR_OFFSET = (1, 0, 2)  # of the walk's start from a depth sensor
SENSOR_JITTER = 0.008
BAG_BEHIND, BAG_RADIUS = 0.12, 0.15  # in leg lengths
SHADOW_DARKNESS = 0.35
GRAIN = 3  # grey levels of sensor noise
GRAIN_ROWS = 32  # spare rows of noise: each frame takes its own from a random offset


def silhouettes(
    person: Person,
    walk: Walk,
    shape: tuple[int, int] = (240, 320),
    *,
    view: float = 90,
    sticks: bool = False,
    bag: bool = False,
) -> Array:
    """Draw a walk as masks (T, H, W).

    Args:
        person: Whose build to draw.
        walk: Their movement.
        shape: The picture's height and width.
        view: In degrees: 0 from the front, 90 from the side, and 270 from the other side.
        sticks: Draw a stick figure.
        bag: Add a bag at the hip.
    """
    joints = DRAWN_JOINTS + OPTIONAL_JOINTS
    positions = walk.skeleton.select(joints)
    angle = np.radians(view)
    across = positions[..., 0] * np.sin(angle) - positions[..., 2] * np.cos(angle)
    across = across - (across.min() + across.max()) / 2
    per_metre = min(shape[0] / VIEW_HEIGHT, shape[1] / (np.ptp(across) + VIEW_MARGIN))
    points = np.stack([across, -positions[..., 1]], axis=-1) * per_metre
    points += [shape[1] / 2, FLOOR * shape[0]]
    leg = person.leg * per_metre
    masks = draw(points, joints, shape, leg, sticks=sticks, girth=person.girth)
    if bag:
        centres = (points[:, 0] - [BAG_BEHIND * leg, 0]).round().astype(int)
        for mask, centre in zip(masks, centres, strict=True):
            cv2.circle(mask, centre, round(BAG_RADIUS * leg), (255,), cv2.FILLED)
    return masks


def tracked(walk: Walk, rng: np.random.Generator) -> Array:
    """(T, 25, 3): the joints as a depth sensor reports them, with its jitter."""
    positions = walk.skeleton.positions
    return positions + SENSOR_OFFSET + rng.normal(0, SENSOR_JITTER, positions.shape)


def filmed(masks: Array, clothes: Array, rng: np.random.Generator) -> Iterator[Array]:
    """RGB frames of a walker in a room, with a shadow on the floor and sensor noise.

    `clothes` is two colours, for above the waist and below.
    """
    height, width = masks.shape[1:]
    floor = round(FLOOR * height)
    tiles = np.random.default_rng(0).uniform(150, 200, (12, 16, 1)) * [1, 0.97, 0.88]
    room = cv2.resize(tiles.astype(np.float32), (width, height), interpolation=cv2.INTER_NEAREST)
    dress = clothes[(np.arange(height) > WAIST * height).astype(int)][:, None].astype(np.float32)
    # The shadow is the mask, sheared and squashed onto the floor.
    flatten = np.array([[1, -0.35, 0.35 * floor], [0, -0.08, 1.08 * floor - 2]])
    grain = rng.normal(0, GRAIN, (height + GRAIN_ROWS, width, 3)).astype(np.float32)
    for mask in masks:
        shadow = cv2.blur(cv2.warpAffine(mask, flatten, (width, height)), (5, 3))[..., None]
        frame = np.where(
            mask[..., None], dress, room * (1 - shadow * np.float32(SHADOW_DARKNESS / 255))
        )
        yield cv2.convertScaleAbs(frame + grain[rng.integers(GRAIN_ROWS) :][:height])


def write_video(path: Path, frames: Iterable[Array], fps: int, codec: str = "mpeg4") -> None:
    """Encode RGB frames, at a bit rate that keeps the walker's outline sharp."""
    import av

    with av.open(str(path), "w") as media:
        stream: Any = media.add_stream(codec, fps)
        encoder = stream.codec_context
        for index, frame in enumerate(frames):
            if not index:
                encoder.height, encoder.width = frame.shape[:2]
                encoder.bit_rate = frame.size * fps // 8
            media.mux(stream.encode(av.VideoFrame.from_ndarray(frame, "rgb24")))
        media.mux(stream.encode())
