"""Aligned frames, and the energy images made from them. Images are float32 from 0 to 1."""

import math
from collections.abc import Sequence
from itertools import pairwise
from tempfile import TemporaryFile

import cv2
import numpy as np

from gaitzoo.recordings import Array

IN_MEMORY_BYTES = 2**28  # three minutes of frames at the usual size
MOST_WARPED = 1.5  # a plain warp that shrinks a mask by more would skip pixels
KNEE_LEVEL = 0.65  # of the way down a body: below the hands, and a little above the knees
MOST_ITERATIONS = 200  # of the fusion weights, which settle in a few dozen
SETTLED = 1e-6  # a change in them that no pixel would show


def align(masks: Sequence[Array], size: int) -> Array:
    """Scale each body to the full height of a square, and centre it on its upper half.

    Args:
        masks: Each cropped to its body.
        size: The square's side, in pixels.

    Returns:
        (T, size, size) uint8. A very long walk's frames are kept in a temporary file.
    """
    shape = (len(masks), size, size)
    on_disk = math.prod(shape) > IN_MEMORY_BYTES
    frames = np.memmap(TemporaryFile(), shape=shape) if on_disk else np.zeros(shape, np.uint8)  # noqa: SIM115
    for frame, mask in zip(frames, masks, strict=True):
        if len(mask) > MOST_WARPED * size:
            width = max(1, round(mask.shape[1] * size / len(mask)))
            mask = cv2.resize(mask, (width, size), interpolation=cv2.INTER_AREA)
        scale = size / len(mask)
        columns = cv2.reduce(mask[: len(mask) // 2 + 1], 0, cv2.REDUCE_SUM, dtype=cv2.CV_32F)[0]
        centre = columns @ np.arange(len(columns)) / max(columns.sum(), 1)
        move = np.array([[scale, 0, (size - 1) / 2 - scale * centre], [0, scale, (scale - 1) / 2]])
        cv2.warpAffine(mask, move, (size, size), frame)
    return frames


def leg_spread(frames: Array) -> Array:
    """How far apart the legs are in each aligned frame, as a share of the height.

    The paper takes the bounding box's width, which one stray pixel, an arm or a bag can set.
    """
    size = frames.shape[1]
    columns = frames[:, round(KNEE_LEVEL * size) :].sum(1, dtype=np.float32) + 1e-6
    columns /= columns.sum(1, keepdims=True)
    across = np.linspace(0, 1, size)
    return np.sqrt(np.maximum(columns @ across**2 - (columns @ across) ** 2, 0))


def gei(frames: Array) -> Array:
    """Gait energy image (GEI): the mean frame."""
    return frames.sum(0, dtype=np.float32) / np.float32(255 * len(frames))


def geni(mean: Array) -> Array:
    """Gait entropy image (GEnI): each pixel's binary entropy, stretched to the full range."""
    entropy = -sum(p * np.log2(np.maximum(p, 1e-12)) for p in (mean, 1 - mean))
    return (entropy - np.min(entropy)) / max(np.ptp(entropy), 1e-12)


def aei(frames: Array) -> Array:
    """Active energy image (AEI): the mean absolute difference of neighbouring frames."""
    total = np.zeros(frames.shape[1:], np.float32)
    for before, after in pairwise(frames):
        cv2.accumulate(cv2.absdiff(before, after), total)
    return total / np.float32(255 * max(len(frames) - 1, 1))


def fusion_weights(images: Array) -> Array:
    """The weights of the GEI, GEnI and AEI in a fused energy image (FEI).

    The paper's descent, `w += rate * G @ (1 - w); w /= w.sum()` with G their Gram matrix, stops
    where G @ (1 - w) is parallel to w, whatever the rate. Iterating on that needs no rate.
    """
    flat = images.reshape(len(images), -1).astype(np.float64)
    gram = flat @ flat.T + 1e-12
    weights = np.full(len(images), 1 / len(images))
    for _ in range(MOST_ITERATIONS):
        pull = gram @ (1 - weights)
        step = (pull / pull.sum() - weights) / 2
        weights += step
        if np.abs(step).max() < SETTLED:
            break
    return weights


def energy_image(frames: Array, kind: str) -> Array:
    """Blend aligned frames into a template.

    Args:
        frames: (T, H, W) uint8, usually of one gait cycle.
        kind: `gei`, `geni`, `aei` or `fei`; or `stack`, for the first three as channels.

    Returns:
        (H, W, C), from 0 to 1.
    """
    mean = gei(frames)
    if kind == "gei":
        return mean[..., None]
    images = np.stack([mean, geni(mean), aei(frames)]).astype(np.float32)
    if kind == "fei":
        return np.tensordot(fusion_weights(images).astype(np.float32), images, 1)[..., None]
    if kind == "stack":  # the AEI is faint, and its level follows the frame rate
        images[2] /= max(images[2].max(), 1e-6)
        return np.moveaxis(images, 0, -1)
    return images[("gei", "geni", "aei").index(kind), ..., None]
