"""What a tracker's numbers mean: which are missing, whether they have depth, and their units."""

from collections.abc import Sequence

import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import parents
from gaitzoo.recordings.positions import is_seen, sample

SENTINELS = (-1, -99, -999, -1000, -9999, -99999, 9999, 99999)  # written for "not found"
# Up to this confidence, over a fifth of OpenPose's and MediaPipe's joints in real side views are
# astray. A higher bar cuts real walks into pieces that are too short to use.
LOW_CONFIDENCE = 0.1
HIGHEST_CONFIDENCE = 1.5  # some trackers' pass 1 a little
PERCENTAGES_ABOVE = 20  # confidences that reach this are out of 100
CLEARLY_VISIBLE = 0.5
OFTEN_HIDDEN = 0.1  # the share of frames that marks a limb on the far side
BONE_RANGE = (0.6, 1.4)  # of a hidden bone's length, over that of its visible twin

# A body's least extent is a tenth or more of its greatest. Under this, an axis is no depth.
FLAT = 0.02
PICTURE_RANGE = (-0.15, 1.2)  # trackers guess at joints just outside the picture
OUTSIDE_PICTURE = 0.05  # the share of coordinates that may lie further out, at each end
PIXELS_ABOVE = 15  # typical coordinates beyond this are not metres
EITHER_SIDE = 0.1  # the least share of MediaPipe's depths on each side of the hips


def is_sentinel(positions: Array) -> Array:
    """Which joints of (N, J, D) hold a number that stands for "not found", such as -1, -1."""
    x, y = positions[..., 0], positions[..., 1]
    found = x == y
    found[found] = np.isin(x[found], SENTINELS)
    if positions.shape[2] == 3:  # in whole millimetres, a real joint may pass x = y = -1
        z = positions[..., 2]
        found &= (z == x) | (z == 0) | np.isnan(z)
    return found


def is_doubted(confidence: Array) -> Array:
    """Which joints their tracker did not trust. Confidences that were never filled in are moot."""
    highest = np.fmax.reduce(confidence, axis=None)
    if not highest > 0:
        return np.zeros(confidence.shape, bool)
    return confidence <= LOW_CONFIDENCE * (100 if highest > PERCENTAGES_ABOVE else 1)


def is_behind_twin(positions: Array, visibility: Array, joints: Sequence[str]) -> Array:
    """Which joints are merely hidden by the other side of the body, and so are worth keeping.

    From the side, MediaPipe gives the far limbs a low visibility for seconds on end, yet places
    them well. Such a joint has a visible twin, and a bone about as long as the twin's.
    """
    bones = np.linalg.norm(positions - positions[:, parents(joints)], axis=-1)
    often_hidden = is_doubted(visibility).mean(0) >= OFTEN_HIDDEN
    behind = np.zeros(visibility.shape, bool)
    for joint in np.flatnonzero(often_hidden).tolist():
        side, _, part = joints[joint].partition("_")
        twin_name = {"left": f"right_{part}", "right": f"left_{part}"}.get(side)
        if twin_name not in joints:
            continue
        twin = joints.index(twin_name)
        shortest, longest = (share * bones[:, twin] for share in BONE_RANGE)
        fits = (shortest <= bones[:, joint]) & (bones[:, joint] <= longest)
        behind[:, joint] = fits & (visibility[:, twin] >= CLEARLY_VISIBLE)
    return behind


def axes_in_use(positions: Array) -> list[int]:
    """The axes of poses (N, J, D), less one that is empty or the same for every joint."""
    axes = list(range(positions.shape[2]))
    if len(axes) == 2:
        return axes
    poses = sample(positions)
    poses = np.where(is_seen(poses[..., :2])[..., None], poses, np.nan)
    extents = np.nan_to_num(np.fmax.reduce(poses, axis=1) - np.fmin.reduce(poses, axis=1))
    extents = extents[extents.max(1) > 0]
    if len(extents):
        shares = np.median(extents / extents.max(1, keepdims=True), axis=0)
        if shares.min() < FLAT:
            # If two are flat, z goes.
            axes.remove(2 if shares[2] < FLAT else int(shares.argmin()))
    return axes


def run_from_0_to_1(positions: Array) -> bool:
    """Whether the x and y of poses (N, J, D) are shares of a picture's width and height."""
    poses = sample(positions)
    points = poses[is_seen(poses[..., :2])][:, :2]
    if not len(points):
        return False
    low, high = np.quantile(points, [OUTSIDE_PICTURE, 1 - OUTSIDE_PICTURE], axis=0)
    return bool(low.min() >= PICTURE_RANGE[0] and high.max() <= PICTURE_RANGE[1])


def has_guessed_depth(positions: Array) -> bool:
    """Whether z lies on both sides of zero, as MediaPipe's guess at depth does.

    Metres from a sensor or from the floor do not, even where x and y stay between 0 and 1.
    """
    poses = sample(positions)
    depths = poses[is_seen(poses)][:, 2]
    return bool(len(depths) and EITHER_SIDE <= np.mean(depths < 0) <= 1 - EITHER_SIDE)


def third_is_confidence(values: Array) -> bool:
    """Whether three unlabelled numbers for each joint (N, J, 3) are x, y and a confidence."""
    poses = sample(values)
    poses = np.where(is_sentinel(poses)[..., None], np.nan, poses)
    third = poses[is_seen(poses)][:, 2]
    if not len(third) or third.min() < 0 or third.max() > HIGHEST_CONFIDENCE:
        return False
    in_pixels = np.median(abs(poses[is_seen(poses)][:, :2])) > PIXELS_ABOVE
    return bool(in_pixels or run_from_0_to_1(poses))
