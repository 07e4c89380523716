"""A skeleton drawn from the side, so that silhouette models can take it."""

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP
from gaitzoo.gait.bouts import find_bouts, in_pieces
from gaitzoo.gait.cleaning import REACH
from gaitzoo.recordings import Silhouettes, Skeleton
from gaitzoo.vision.drawing import DRAWN_JOINTS, OPTIONAL_JOINTS, crop, draw

FPS = 20
LEG_PIXELS = 48
STOOP = 0.14  # trackers put the shoulders and head behind the middle of the outline


def side_view(skeleton: Skeleton, *, sticks: bool) -> Silhouettes:
    joints = DRAWN_JOINTS + tuple(joint for joint in OPTIONAL_JOINTS if joint in skeleton.joints)
    side = round(2 * REACH * LEG_PIXELS)
    bouts, doubt = find_bouts(skeleton, joints, FPS)
    pieces = in_pieces(bouts)
    masks = []
    for piece in pieces:
        ahead, up = piece.track[..., FORWARD], piece.track[..., UP]
        ahead = ahead + STOOP * up.clip(0) ** 2
        points = np.stack([ahead, -up], axis=-1) * LEG_PIXELS + side / 2
        masks += crop(draw(points, joints, (side, side), LEG_PIXELS, sticks=sticks))[0]
    times = np.concatenate([piece.times for piece in pieces])
    return Silhouettes(masks, times, np.zeros((len(masks), 2), int), skeleton.notes, doubt)
