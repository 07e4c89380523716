"""A skeleton drawn from the side, so that silhouette models can take it."""

import numpy as np

from gaitzoo.errors import NothingToScore
from gaitzoo.recordings import Silhouettes, Skeleton
from gaitzoo.transforms.body_frame import LEFT, body_axes, doubts, turn_to
from gaitzoo.transforms.drawing import DRAWN_JOINTS, OPTIONAL_JOINTS, crop, draw
from gaitzoo.transforms.tracks import FRAME_JOINTS, REACH, clean_stretches

FPS = 20
PIECE_SECONDS = 5  # a long walk is turned side-on a piece at a time
LEG_PIXELS = 48


def side_view(skeleton: Skeleton, *, sticks: bool) -> Silhouettes:
    joints = DRAWN_JOINTS + tuple(joint for joint in OPTIONAL_JOINTS if joint in skeleton.joints)
    side = round(2 * REACH * LEG_PIXELS)
    masks, times, start, reason = [], [], 0.0, ""
    for stretch in clean_stretches(skeleton, joints, FPS):
        for piece in np.array_split(stretch, max(1, round(len(stretch) / FPS / PIECE_SECONDS))):
            turned = turn_to(piece[None], body_axes(piece[None]))
            if not (reason := str(doubts(turned, FPS)[0])):
                points = turned[0, :, len(FRAME_JOINTS) :, :LEFT] * [LEG_PIXELS, -LEG_PIXELS]
                masks += crop(
                    draw(points + side / 2, joints, (side, side), LEG_PIXELS, sticks=sticks)
                )[0]
                times.append(start + np.arange(len(piece)) / FPS)
            start += len(piece) / FPS
        start += 1  # no cycle may span a gap
    if not masks:
        raise NothingToScore(reason)
    return Silhouettes(masks, np.concatenate(times), np.zeros((len(masks), 2), int), skeleton.notes)
