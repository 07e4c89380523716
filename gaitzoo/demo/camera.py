"""The walker as a fixed camera would see it."""

from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import numpy as np

from gaitzoo.demo.walker import Person, Walk
from gaitzoo.recordings import Array
from gaitzoo.vision.drawing import DRAWN_JOINTS, OPTIONAL_JOINTS, draw

FLOOR = 0.88  # of the way down the picture


def silhouettes(
    person: Person,
    walk: Walk,
    shape: tuple[int, int] = (240, 320),
    *,
    view: float = 90,
    sticks: bool = False,
    bag: bool = False,
) -> Array:
    """(T, H, W) masks. `view` is in degrees: 0 from the front, 90 from the side, 270 its mirror."""
    joints = DRAWN_JOINTS + OPTIONAL_JOINTS
    positions = walk.skeleton.select(joints)
    angle = np.radians(view)
    across = positions[..., 0] * np.sin(angle) - positions[..., 2] * np.cos(angle)
    across = across - (across.min() + across.max()) / 2
    per_metre = min(shape[0] / 2.3, shape[1] / (np.ptp(across) + 0.5))
    points = np.stack([across, -positions[..., 1]], axis=-1) * per_metre
    points += [shape[1] / 2, FLOOR * shape[0]]
    leg = person.leg * per_metre
    masks = draw(points, joints, shape, leg, sticks=sticks, girth=person.girth)
    for mask, pelvis in zip(masks, points[:, 0], strict=True) if bag else ():
        cv2.circle(
            mask, (pelvis - [0.12 * leg, 0]).round().astype(int), round(0.15 * leg), (255,), -1
        )
    return masks


def tracked(walk: Walk, rng: np.random.Generator) -> Array:
    """(T, 25, 3): the joints as a depth sensor reports them, with its jitter."""
    positions = walk.skeleton.positions
    return positions + [1, 0, 2] + rng.normal(0, 0.008, positions.shape)


def filmed(masks: Array, clothes: Array, rng: np.random.Generator) -> Iterator[Array]:
    """RGB frames of a walker in a room, with a shadow on the floor and sensor noise.

    `clothes` is two colours, for above the waist and below.
    """
    height, width = masks.shape[1:]
    floor = round(FLOOR * height)
    tiles = np.random.default_rng(0).uniform(150, 200, (12, 16, 1)) * [1, 0.97, 0.88]
    room = cv2.resize(tiles.astype(np.float32), (width, height), interpolation=cv2.INTER_NEAREST)
    dress = clothes[(np.arange(height) > 0.52 * height).astype(int)][:, None].astype(np.float32)
    flatten = np.array([[1, -0.35, 0.35 * floor], [0, -0.08, 1.08 * floor - 2]])
    grain = rng.normal(0, 3, (height + 32, width, 3)).astype(np.float32)
    for mask in masks:
        shadow = cv2.blur(cv2.warpAffine(mask, flatten, (width, height)), (5, 3))[..., None]
        frame = np.where(mask[..., None], dress, room * (1 - shadow * np.float32(0.35 / 255)))
        yield cv2.convertScaleAbs(frame + grain[rng.integers(32) :][:height])


def write_video(path: Path, frames: Iterable[Array], fps: int, codec: str = "mpeg4") -> None:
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
