"""A skeleton drawn from the side, so that silhouette models can take it."""

from collections.abc import Sequence

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP, in_body_axes
from gaitzoo.gait.stretches import Stretch
from gaitzoo.recordings import Silhouettes, Skeleton
from gaitzoo.vision.drawing import DRAWN_JOINTS, OPTIONAL_JOINTS, crop, draw

FPS = 20  # enough frames in a cycle for a smooth template
LEG_PIXELS = 48
CANVAS = 4 * LEG_PIXELS  # no joint is over two leg lengths from the pelvis
STOOP = 0.14  # trackers put the shoulders and head behind the middle of the outline


def drawn_joints(skeleton: Skeleton) -> tuple[str, ...]:
    """The joints that a drawing needs, and the optional ones that this skeleton has."""
    return DRAWN_JOINTS + tuple(joint for joint in OPTIONAL_JOINTS if joint in skeleton.joints)


def side_view(pieces: Sequence[Stretch], joints: Sequence[str], *, sticks: bool) -> Silhouettes:
    """Draw a walk in place, facing right, at one size whatever the walker's.

    Args:
        pieces: Straight pieces of the walk, in time order.
        joints: Those to draw, from `drawn_joints`.
        sticks: Whether to draw a stick figure in place of a body.

    Returns:
        A silhouette for each frame.
    """
    masks = []
    for piece in pieces:
        poses = in_body_axes(piece, joints)
        up = poses[..., UP]
        ahead = poses[..., FORWARD] + STOOP * up.clip(0) ** 2
        points = np.stack([ahead, -up], axis=-1) * LEG_PIXELS + CANVAS / 2
        masks += crop(draw(points, joints, (CANVAS, CANVAS), LEG_PIXELS, sticks=sticks))[0]
    times = np.concatenate([piece.times for piece in pieces])
    return Silhouettes(masks, times, corners=np.zeros((len(masks), 2), int))
