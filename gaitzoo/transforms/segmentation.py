"""From pictures to one walker's silhouettes."""

from collections.abc import Iterator

import cv2

from gaitzoo.errors import RecordingError
from gaitzoo.readers.picture_kinds import grey
from gaitzoo.recordings import Array, Frame, Pictures, Silhouettes
from gaitzoo.transforms.background import Background, check_camera, rgb, spread_sample
from gaitzoo.transforms.detector import confiner
from gaitzoo.transforms.following import follow_walker

SAMPLED_FRAMES = 12


def find_walker(pictures: Pictures) -> Silhouettes:
    masks = _given_masks(pictures) if pictures.are_masks else _moving_parts(pictures)
    return follow_walker(masks, pictures.notes)


def _given_masks(pictures: Pictures) -> Iterator[Frame]:
    return ((time, binarise(frame)) for time, frame in pictures.frames())


def _moving_parts(pictures: Pictures) -> Iterator[Frame]:
    """Two passes: one to see the scene, and one to subtract it."""
    samples = _sample(pictures)
    check_camera([frame for _, frame in samples])
    empty = _sample(pictures.background) if pictures.background else samples
    (height, width), (own_height, own_width) = samples[0][1].shape[:2], empty[0][1].shape[:2]
    if abs(own_width / own_height - width / height) > 0.02:
        raise RecordingError("its frames and the background differ in shape")
    background = Background(
        [cv2.resize(f, (width, height), interpolation=cv2.INTER_AREA) for _, f in empty]
    )
    masks = ((time, background.subtract(rgb(frame))) for time, frame in pictures.frames())
    if not pictures.detector:
        return masks
    confine = confiner(pictures.detector, [(t, f, background.subtract(f)) for t, f in samples])
    return ((time, confine(time, mask)) for time, mask in masks)


def _sample(pictures: Pictures) -> list[Frame]:
    samples = spread_sample(pictures.key_frames(), SAMPLED_FRAMES)
    if len(samples) < SAMPLED_FRAMES:
        samples = spread_sample(pictures.frames(), SAMPLED_FRAMES)
    if not samples:
        raise RecordingError("it holds no frames")
    if len({frame.shape[:2] for _, frame in samples}) > 1:
        raise RecordingError("its frames differ in size")
    return [(time, rgb(frame)) for time, frame in samples]


def binarise(frame: Array) -> Array:
    """0 and 255, with the walker white whichever way round the mask was saved."""
    frame = grey(frame)
    mask = cv2.threshold(frame, max(int(frame.max()) // 2, 32), 255, cv2.THRESH_BINARY)[1]
    return cv2.bitwise_not(mask) if cv2.countNonZero(mask) > 0.8 * mask.size else mask
