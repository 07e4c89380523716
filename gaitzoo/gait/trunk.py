"""A stand-in trunk for a recording of legs alone, since body axes and quality flags need one."""

from dataclasses import replace

import numpy as np

from gaitzoo.gait.signals import unit
from gaitzoo.gait.stretches import ANKLES, CHEST, HIPS, SHOULDERS, TRUNK_JOINTS, Stretch
from gaitzoo.recordings import Array

TRUNK_LENGTH = 0.6  # leg lengths
SHOULDER_WIDTH = 2.0  # hip widths


def with_trunk(stretch: Stretch, upward: Array | None = None) -> Stretch:
    """Stand a trunk upright on the pelvis, in the frames where the real one is lost.

    Args:
        stretch: Its chest and shoulders may be NaN.
        upward: (frames, D), one leg length straight up. By default, it points from the ankles'
            mean place to the pelvis.
    """
    positions = stretch.positions
    trunk = positions[:, stretch.indices(TRUNK_JOINTS)]
    lost = np.isnan(trunk).sum((1, 2)) > 0
    if not lost.any():
        return stretch
    if upward is None:
        upward = stretch.leg_length * unit(stretch.path.mean(0) - positions[:, ANKLES].mean((0, 1)))
    chest = stretch.path + TRUNK_LENGTH * upward
    shoulders = chest[:, None] + SHOULDER_WIDTH * (positions[:, HIPS] - stretch.path[:, None])
    positions = positions.copy()
    positions[lost, CHEST], positions[lost, SHOULDERS] = chest[lost], shoulders[lost]
    return replace(stretch, positions=positions, stand_in=lost)
