"""Telling what a sequence of pictures shows: masks, ready energy images or photographs."""

from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import Literal

import cv2
import numpy as np

from gaitzoo.recordings import Array

# "labels" and "cut-outs" are masks too: each part has a number, or the opacity is the mask.
Kind = Literal["masks", "labels", "cut-outs", "energy", "colour"]
Loader = Callable[[], Array | None]

VOTES = 3  # frames that are looked at, blank ones aside
SPARE_LOOKS = 16  # at other frames, if those are blank
LEAST_BACKDROP = 0.35  # the share of a mask or an energy image that the body leaves empty
LEAST_CLEAR = 0.2  # the transparent share of a cut-out; a photograph's round corners are less
BLACK = 8  # grey levels, allowing for compression
LEAST_SHADED = 0.01  # the share of a body in broad greys, beyond a mask's soft outline
GREY_MARGIN = 1 / 8  # of the brightest level: nearer than this to either end is black or white
BROAD = 4  # pixels: a mask's soft outline is thinner
MOST_LABELS = 32  # body parsers name up to 24 parts
LEAST_FLAT = 0.5  # the share of labelled pixels whose neighbours all have the same label
LEAST_TINT = 12  # mean grey levels between channels, beyond what compression adds to a grey picture
FULL_BOX = 0.9  # a body never fills this much of its box, as a photograph between black bars does
OPENCV_SHADOW = 127  # how OpenCV's background subtractors mark a shadow in a mask of 255


def grey(image: Array) -> Array:
    """The brightest channel, so that a mask counts whatever its colour."""
    return image if image.ndim == 2 else np.maximum.reduce(cv2.split(image)[:3])


def kind_of(loaders: Sequence[Loader]) -> Kind:
    """What most of a few frames look like. Blank frames alone are masks."""
    votes = [_kind(image) for image in islice(_not_blank(loaders), VOTES)]
    return max(votes, key=votes.count, default="masks")


def as_kind(image: Array, kind: Kind) -> Array:
    """One frame as grey or RGB. Labels and cut-outs become plain masks."""
    has_alpha = image.ndim == 3 and image.shape[2] == 4
    if kind == "cut-outs" and has_alpha:
        return np.ascontiguousarray(image[..., 3])
    if kind == "labels":
        labels = grey(image)
        return cv2.threshold(labels, int(labels.min()), 255, cv2.THRESH_BINARY)[1]
    return np.ascontiguousarray(image[..., :3]) if has_alpha else image


def _not_blank(loaders: Sequence[Loader]) -> Iterator[Array]:
    step = max(1, len(loaders) // VOTES)
    spread = loaders[step // 2 :: step]
    spare = loaders[:: max(1, len(loaders) // SPARE_LOOKS)]
    for load in dict.fromkeys([*spread, *spare]):
        image = load()
        if image is not None and (grey(image).any() or _is_cut_out(image)):
            yield image


def _kind(image: Array) -> Kind:
    """Masks have flat levels, energy images broad greys on black, and photographs the rest."""
    if _is_cut_out(image):
        return "cut-outs"
    levels = grey(image)
    if _is_labelled(levels):
        return "labels"
    if not _is_shaded(levels):
        return "masks"
    lit = levels >= BLACK
    on_black = 1 - lit.mean() > LEAST_BACKDROP
    if on_black and not _fills_its_box(lit) and not _is_tinted(image, lit):
        return "energy"
    return "colour"


def _is_cut_out(image: Array) -> bool:
    if image.ndim == 2 or image.shape[2] != 4:
        return False
    opaque = image[..., 3] > 0
    return bool(1 - opaque.mean() > LEAST_CLEAR) and not _fills_its_box(opaque)


def _is_labelled(levels: Array) -> bool:
    """Whether flat patches, of any values, lie on a backdrop labelled 0 or 1."""
    backdrop, top = levels.min(), levels.max()
    body = levels > backdrop
    if backdrop > 1 or not body.any() or 1 - body.mean() < LEAST_BACKDROP:
        return False
    lesser = body & (levels < top)  # an energy image is flat too, where it is brightest
    if not lesser.any():
        return True
    if top == 255 and (levels[lesser] == OPENCV_SHADOW).all():
        return False
    if np.count_nonzero(np.bincount(levels[body])) > MOST_LABELS:
        return False
    flat = cv2.morphologyEx(levels, cv2.MORPH_GRADIENT, np.ones((3, 3), np.uint8)) == 0
    return bool(flat[lesser].mean() > LEAST_FLAT) and not _fills_its_box(body)


def _is_shaded(levels: Array) -> bool:
    """Whether the body has broad patches of grey, as no mask does."""
    top = int(levels.max())
    margin = int(top * GREY_MARGIN)
    greys = (levels > margin) & (levels < top - margin)
    if top == 255 and (levels[greys] == OPENCV_SHADOW).all():
        return False
    patch = np.ones((BROAD, BROAD), np.uint8)
    broad = cv2.countNonZero(cv2.erode(greys.astype(np.uint8), patch))
    return bool(broad > LEAST_SHADED * np.count_nonzero(levels > margin))


def _fills_its_box(shape: Array) -> bool:
    _, _, width, height = cv2.boundingRect(shape.astype(np.uint8))
    return bool(np.count_nonzero(shape) > FULL_BOX * width * height)


def _is_tinted(image: Array, lit: Array) -> bool:
    if image.ndim == 2 or not lit.any():
        return False
    return bool(np.ptp(image[lit][:, :3], axis=1).mean() > LEAST_TINT)
