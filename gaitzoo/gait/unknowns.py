"""Why a recording cannot support a measure."""

from collections.abc import Mapping

import numpy as np

from gaitzoo.gait.guesses import request
from gaitzoo.gait.measures import IN_LEGS, LENGTHS, STRIDE_MEASURES
from gaitzoo.recordings import Array, Skeleton

NO_CYCLE = "it holds no whole gait cycle"
NO_SCALE = "the file has no unit of length: give the walker's height with --height"
NO_WIDTH = "it cannot be seen from the side"
FLOOR_MOVES = "the floor seems to move, as with a camera that follows the walker or on a treadmill"
OBLIQUE = "the path runs at an angle to the picture: film it square from the side"
FROM_THE_FRONT = "the walk is filmed from the front, from behind or at an angle: film its side"

WIDTHS = ("step_width", "step_width" + IN_LEGS)
ALL_LENGTHS = (*LENGTHS, *(name + IN_LEGS for name in LENGTHS))
NEED_A_CLOCK = ("cadence", "stride_time", "step_time", "speed", "speed" + IN_LEGS)
# What each needs beyond hips, knees and ankles.
ANGLE_NEEDS = {"ankle_range": "the feet", "trunk_lean": "the shoulders", "arm_swing": "the arms"}
ANGLES = ("hip_range", "knee_range", *ANGLE_NEEDS)


def ruled_out(skeleton: Skeleton) -> dict[str, str]:
    """The measures that would rest on a guess about the file, each with what to do about it."""
    reasons: dict[str, str] = {}
    if skeleton.guessed_aspect:
        reason = f"the file does not give its picture's shape: {request(skeleton)}"
        reasons |= dict.fromkeys([*ALL_LENGTHS, *ANGLES], reason)
    if skeleton.guessed_fps:
        reasons |= dict.fromkeys(NEED_A_CLOCK, f"the file has no clock: {request(skeleton)}")
    return reasons


def reasons_if_unknown(
    skeleton: Skeleton, strides: Mapping[str, Array], hindrances: Mapping[str, str]
) -> dict[str, str]:
    """For each of STRIDE_MEASURES, what to say if no stride has it.

    Args:
        skeleton: The recording.
        strides: The table of its strides.
        hindrances: Why the view, the camera or a guess about the file keeps some from being known.
    """
    reasons = dict.fromkeys(STRIDE_MEASURES, NO_CYCLE)
    if not np.isnan(strides["start"]).all():
        reasons = dict.fromkeys(STRIDE_MEASURES, "no stride has all the events that it needs")
        for name, part in ANGLE_NEEDS.items():
            reasons[name] = f"{part} were not tracked through a whole stride"
        reasons["ankle_range"] += ", or moved as no ankle can"
    reasons |= hindrances
    for name in LENGTHS:
        if not np.isnan(strides[name + IN_LEGS]).all():
            reasons[name] = NO_SCALE
    if skeleton.positions.shape[-1] == 2 and reasons["step_width"] != FROM_THE_FRONT:
        reasons |= dict.fromkeys(WIDTHS, NO_WIDTH)
    return reasons
