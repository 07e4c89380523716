"""Skeletons drawn as silhouettes or stick figures, for the demo walker and for real data alike."""

from collections.abc import Sequence

import cv2
import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES, both

DRAWN_JOINTS = ("pelvis", "chest", *both("shoulder", "elbow", "wrist", "hip", "knee", "ankle"))
OPTIONAL_JOINTS = ("head", *both("foot"))

# From, to, and the radius at each end in leg lengths.
_LIMBS = (
    ("pelvis", "chest", 0.17, 0.155),
    ("chest", "head", 0.085, 0.07),
    ("head", "head", 0.135, 0.135),
    *(
        (f"{side}_{start}", f"{side}_{end}", wide, narrow)
        for side in SIDES
        for start, end, wide, narrow in (
            ("shoulder", "elbow", 0.07, 0.06),
            ("elbow", "wrist", 0.06, 0.045),
            ("hip", "knee", 0.13, 0.085),
            ("knee", "ankle", 0.085, 0.06),
            ("ankle", "foot", 0.06, 0.04),
        )
    ),
)
_SUBPIXEL_BITS = 4
_STICK_RADIUS = 0.025  # leg lengths
_HEAD_ABOVE_CHEST = 0.5  # trunk lengths, if no head was tracked
_ARC_POINTS = 6  # on each rounded end of a limb


def draw(
    points: Array,
    joints: Sequence[str],
    shape: tuple[int, int],
    leg: float,
    *,
    sticks: bool = False,
    girth: float = 1.0,
) -> Array:
    """Draw a body around each pose.

    Args:
        points: (T, J, 2): each joint's pixel, from the left and from the top.
        joints: Their names: the DRAWN_JOINTS, and any of the OPTIONAL_JOINTS.
        shape: The picture's height and width.
        leg: The length of a leg, in pixels.
        sticks: Whether to draw thin lines in place of limbs.
        girth: How thick the limbs are, as a multiple of the usual.

    Returns:
        Masks (T, H, W) of 0 and 255.
    """
    at = {joint: points[:, index] for index, joint in enumerate(joints)}
    at.setdefault("head", at["chest"] + _HEAD_ABOVE_CHEST * (at["chest"] - at["pelvis"]))
    limbs = [limb for limb in _LIMBS if limb[1] in at]
    ends = np.array([[at[limb[0]], at[limb[1]]] for limb in limbs]).transpose(2, 0, 1, 3)
    radii = np.array([limb[2:] for limb in limbs]) * girth
    radii = np.full_like(radii, _STICK_RADIUS) if sticks else radii
    outlines = (_capsules(ends, radii * leg) * 2**_SUBPIXEL_BITS).round().astype(np.int32)
    masks = np.zeros((len(points), *shape), np.uint8)
    for mask, frame in zip(masks, outlines, strict=True):
        for outline in frame:
            cv2.fillConvexPoly(mask, outline, (255,), cv2.LINE_8, _SUBPIXEL_BITS)
    return masks


def _capsules(ends: Array, radii: Array) -> Array:
    """Outlines (T, limbs, corners, 2): half a circle about each end of each limb."""
    ends = ends[..., 0] + 1j * ends[..., 1]
    along = np.exp(1j * np.angle(ends[..., 1] - ends[..., 0]))[..., None]
    arc = np.exp(1j * np.linspace(-np.pi / 2, np.pi / 2, _ARC_POINTS))
    halves = [
        ends[..., e, None] + sign * radii[:, e, None] * along * arc
        for e, sign in enumerate((-1, 1))
    ]
    outline = np.concatenate(halves, axis=-1)
    return np.stack([outline.real, outline.imag], axis=-1)


def crop(masks: Array) -> tuple[list[Array], Array]:
    """Each mask cut to its body, and the left and top of each cut."""
    boxes = np.array([cv2.boundingRect(mask) for mask in masks])
    crops = [m[y : y + h, x : x + w] for m, (x, y, w, h) in zip(masks, boxes, strict=True)]
    return crops, boxes[:, :2]
