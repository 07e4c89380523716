"""What a picture shows of a walk that is not seen square from the side."""

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP
from gaitzoo.gait.cycles import stride_frames
from gaitzoo.gait.heading import OrientedStretch
from gaitzoo.gait.signals import norm, smoothed, zero_crossings
from gaitzoo.gait.strides import Strides, are_usual
from gaitzoo.recordings import Array

# The share by which a walker grows in the picture over each leg length of travel. At 4 m from the
# camera this is a path 20 degrees from square, which shortens every length by 6%.
MOST_GROWTH = 0.075
LEAST_TRAVEL = 1.0  # leg lengths: over less, growth cannot be told from a tracker's error

# From the front, the legs rise and fall in turn in the picture.
LEAST_RHYTHM = 0.5  # the share of that movement that must lie near one frequency
LEAST_SWING = 0.02  # leg lengths, as a root mean square: above the sway of standing
STRIDE_SECONDS = (0.6, 3.0)
LEAST_STRIDES = 2  # in less time, any sway fits some rhythm
SMOOTHING_SHARE = 0.1  # of a stride: a Gaussian this wide leaves one rise and fall in each
DRIFT_SHARE = 0.5  # of a stride: and one this wide leaves only the drift of perspective
LEAST_SHRINKING = 1.1  # of the legs in the picture, in a walk away from the camera
LEAST_UPRIGHT = 0.35  # leg lengths from the hips down to the knees. Sitting gives less.


def is_oblique(walk: OrientedStretch, strides: Strides) -> bool:
    """Whether the path of a walk in a picture runs too far toward the camera, or away from it."""
    if walk.axes.shape[-1] == 3:
        return False
    first, last = walk.frames_at(strides.other_strike), walk.frames_at(strides.end)
    travelled = np.cumsum(walk.pelvis_velocity[:, FORWARD]) / walk.stretch.fps
    travel = (travelled[last] - travelled[first]).sum()
    # By the way that each step faces, so that the passes out and back add up.
    facing = walk.axes[last, FORWARD] @ walk.axes[0, FORWARD]
    growth = (facing * np.log(walk.sizes[last] / walk.sizes[first])).sum()
    return bool(travel > LEAST_TRAVEL and abs(growth) > MOST_GROWTH * travel)


def strides_from_the_front(walk: OrientedStretch) -> tuple[Array, Array, Array]:
    """The strides of a walk toward the camera or away, between passings of the legs.

    Such a view does not show when a foot strikes, but it does show the rhythm.

    Returns:
        Each stride's side (0 for left), start and end. They are empty if there is no rhythm.
    """
    # From behind, perspective lowers the rear foot while its heel lifts. The two pull against each
    # other by less with every step, which would shift the rhythm. At the knee they agree.
    walks_away = walk.sizes[0] > LEAST_SHRINKING * walk.sizes[-1]
    left, right = walk.joints("knee" if walks_away else "ankle").swapaxes(0, 1)
    fps, apart = walk.stretch.fps, left - right
    apart[:, FORWARD] *= walk.axes[:, FORWARD] @ walk.axes[0, FORWARD]  # as the picture has it
    apart = apart - smoothed(apart, DRIFT_SHARE * STRIDE_SECONDS[1] * fps)
    stride = stride_frames(apart, LEAST_RHYTHM) or np.inf
    upright = np.median((walk.joints("hip") - walk.joints("knee"))[..., UP]) > LEAST_UPRIGHT
    is_a_pace = STRIDE_SECONDS[0] < stride / fps < STRIDE_SECONDS[1]
    if not (upright and is_a_pace and len(apart) >= LEAST_STRIDES * stride):
        return np.zeros(0, int), np.zeros(0), np.zeros(0)

    swing = smoothed(apart, SMOOTHING_SHARE * stride) - smoothed(apart, DRIFT_SHARE * stride)
    widest = np.linalg.eigh(swing.T @ swing)[1][:, -1]
    frames, rising = zero_crossings(swing @ widest * np.copysign(1, widest[UP]))
    times = walk.stretch.start + frames / fps
    sides, starts, ends = np.where(rising[2:], 0, 1), times[:-2], times[2:]
    energy = np.r_[0, np.cumsum(norm(swing) ** 2)]
    first, last = walk.frames_at(starts), walk.frames_at(ends)
    swings = energy[last] - energy[first] > LEAST_SWING**2 * (last - first)
    kept = swings & are_usual(sides, (ends - starts) / 2)
    return sides[kept], starts[kept], ends[kept]
