"""A skeleton drawn from the side or from the front, so that silhouette models can take it."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, LEFT, UP, in_body_axes
from gaitzoo.gait.stretches import Stretch
from gaitzoo.recordings import Silhouettes, Skeleton
from gaitzoo.vision.drawing import DRAWN_JOINTS, OPTIONAL_JOINTS, crop, draw

View = Literal["side", "front"]

FPS = 20  # enough frames in a cycle for a smooth template
LEG_PIXELS = 48
CANVAS = 4 * LEG_PIXELS  # no joint is over two leg lengths from the pelvis
STOOP = 0.14  # trackers put the shoulders and head behind the middle of the outline


def drawn_joints(skeleton: Skeleton) -> tuple[str, ...]:
    """The joints that a drawing needs, and the optional ones that this skeleton has."""
    return DRAWN_JOINTS + tuple(joint for joint in OPTIONAL_JOINTS if joint in skeleton.joints)


def draw_view(
    pieces: Sequence[Stretch], joints: Sequence[str], view: View, *, sticks: bool
) -> Silhouettes:
    """Draw a walk in place, without perspective, at one size whatever the walker's.

    Args:
        pieces: Straight pieces of the walk, in time order.
        joints: Those to draw, from `drawn_joints`.
        view: From the `side`, the walker faces right. From the `front`, which needs 3D joints,
            their left is on the picture's right.
        sticks: Whether to draw a stick figure in place of a body.

    Returns:
        A silhouette for each frame.
    """
    masks = []
    for piece in pieces:
        poses = in_body_axes(piece, joints)
        up = poses[..., UP]
        if view == "side":
            across = poses[..., FORWARD] + STOOP * up.clip(0) ** 2
        else:
            across = poses[..., LEFT]
        points = np.stack([across, -up], axis=-1) * LEG_PIXELS + CANVAS / 2
        bodies, _ = crop(draw(points, joints, (CANVAS, CANVAS), LEG_PIXELS, sticks=sticks))
        masks += bodies
    times = np.concatenate([piece.times for piece in pieces])
    return Silhouettes(masks, times, corners=np.zeros((len(masks), 2), int))
