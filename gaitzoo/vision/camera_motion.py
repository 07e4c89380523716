"""Telling a moving camera from people who move before a fixed one."""

from itertools import pairwise
from typing import Any

import cv2
import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.vision.background import NoBackground

MOST_CORNERS = 80
CORNER_QUALITY = 0.02  # of the strongest corner's
CORNER_SPACING = 0.04  # of the picture's width, as are the next three
LEAST_MOVE = 0.003
WIDE = 0.6  # how far apart moving corners must lie to be the scene's
PERSON_WIDTH = 0.2
MOST_PEOPLE = 2  # whose corners are set aside: before a plain wall there may be no others
MOVING_CORNERS = 0.75  # the share of a frame's corners that move when the camera does
OFF_PEOPLE = 0.1  # and the least share that move and are on nobody
MOVING_FRAMES = 0.25  # the share of the frames in which the camera must move
PATCH = 11  # pixels around a corner
SAME_PATCH = 0.8  # the correlation of a patch with itself in another frame


def check_camera(frames: list[Array]) -> None:
    """Check that the scene stays put.

    Args:
        frames: RGB frames from all through a clip.

    Raises:
        NoBackground: If the scene's corners move, and not only those on people.
    """
    greys = [cv2.cvtColor(frame, cv2.COLOR_RGB2GRAY) for frame in frames]
    moves = [_scene_moves(before, after) for before, after in pairwise(greys)]
    if moves and np.mean(moves) > MOVING_FRAMES:
        raise NoBackground("moving camera: film from a tripod, or give masks or poses instead")


def _scene_moves(before: Array, after: Array) -> bool:
    width = before.shape[1]
    corners = cv2.goodFeaturesToTrack(before, MOST_CORNERS, CORNER_QUALITY, CORNER_SPACING * width)
    if corners is None:
        return False
    moving = _moved(before, after, corners) & ~_stayed(before, after, corners)
    if moving.mean() <= MOVING_CORNERS:
        return False
    across = corners[moving, 0, 0] / width
    return bool(np.ptp(across) > WIDE and len(_off_people(across)) > OFF_PEOPLE * len(corners))


def _moved(before: Array, after: Array, corners: Array, nearby: bool = False) -> Array:
    """By Lucas and Kanade's optical flow: from coarse to fine, or only within a `nearby` patch."""
    search: dict[str, Any] = {"winSize": (PATCH, PATCH), "maxLevel": 0} if nearby else {}
    found = cv2.calcOpticalFlowPyrLK(before, after, corners, corners.copy(), **search)[0]
    return np.linalg.norm((found - corners)[:, 0], axis=1) > LEAST_MOVE * before.shape[1]


def _stayed(before: Array, after: Array, corners: Array) -> Array:
    """Which corners look the same in the same place.

    At coarse scales a walker outweighs a faint scene, and drags its corners along in the flow.
    """
    likeness = []
    for corner in corners[:, 0].tolist():
        old, new = (cv2.getRectSubPix(grey, (PATCH, PATCH), corner) for grey in (before, after))
        likeness.append(cv2.matchTemplate(old, new, cv2.TM_CCOEFF_NORMED).item())
    return (np.array(likeness) > SAME_PATCH) & ~_moved(before, after, corners, nearby=True)


def _off_people(across: Array) -> Array:
    """The corners' places, less those in the busiest upright strips, where people may be."""
    for _ in range(MOST_PEOPLE):
        if len(across):
            offsets = across - across[:, None]
            strips = (offsets >= 0) & (offsets < PERSON_WIDTH)
            across = across[~strips[strips.sum(axis=1).argmax()]]
    return across
