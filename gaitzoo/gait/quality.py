"""Quality flags: why a window of a skeleton is not a forward walk that a model can judge.

Lengths are in leg lengths and speeds in leg lengths a second. Windows are (N, T, J, D) in body
axes, and start with the FRAME_JOINTS.
"""

import numpy as np

from gaitzoo.gait.body_axes import FORWARD, UP
from gaitzoo.gait.cleaning import ANKLES, CHEST, HIPS, KNEES, SHOULDERS, norm
from gaitzoo.recordings import Array

LEAST_SWING = 0.05  # RMS, of one ankle about the other: below a shuffle's steps
MOST_SHAKE = 0.05  # of the chest in 1/15 s: several times a poor sensor's
MOST_JITTER = 0.45  # white noise scores 0.7 or more, a walk under 0.2
FROZEN_SHARE = 0.01  # of the other ankle's variance
MOST_HIP_FLEXION = np.radians(65)  # on average: a deep crouch gait stays under it, sitting does not
MOST_SPEED = 2.6  # about 2.2 m/s, where people break into a run
# Shoulders are about 0.45 apart. Seen from the side, poses put them up to 0.35 apart, and much
# less unless perspective turns the walker.
FRONTAL_SHOULDERS, OBLIQUE_SHOULDERS = 0.38, 0.25
MOST_GROWTH = 1.25  # of the body in the picture, within a window: it then nears the camera

# A walker who does not travel must show that the floor moves under them, or that the sensor does.
LEAST_TRAVEL = 0.1  # slower than any shuffle
LEAST_BELT_SPEED = 0.3  # under 1 km/h, a treadmill's slowest
MOST_CORRELATION_IN_PLACE = -0.4  # of the two ankles: a walk's is about -0.8

STANDING = "standing still: the legs hardly swing"
FRONTAL = "filmed from the front or at an angle: this model needs a view from the side"
BACKWARDS = "walking backwards: this model judges forward walking only"


def doubts(windows: Array, speeds: Array, fps: float) -> Array:
    """Why each window is no walk; an empty string for those that are.

    Args:
        windows: In body axes.
        speeds: How fast the pelvis travels in each.
        fps: Their frames a second.
    """
    ankles = _about_mean(windows[:, :, ANKLES, FORWARD])
    swing = ankles[..., 0] - ankles[..., 1]
    quiet, lively = np.sort((ankles**2).mean(1)).T
    correlation = ankles.prod(-1).mean(1) / np.sqrt(quiet * lively + 1e-18)
    passes = (np.diff(np.sign(swing), axis=1) != 0).sum(1)
    velocities = np.diff(ankles, axis=1) * fps
    belt_speed = _belt_speed(windows, velocities)
    goes_nowhere = (speeds < LEAST_TRAVEL) & (
        (abs(belt_speed) < LEAST_BELT_SPEED) | (correlation > MOST_CORRELATION_IN_PLACE)
    )
    noisy = _is_noisy(windows, swing, fps)
    # The first that holds is the reason.
    tests = {
        FRONTAL: _is_frontal(windows) & ~noisy,
        "not walking: sitting or crouching": (_hip_flexion(windows) > MOST_HIP_FLEXION) & ~noisy,
        STANDING: swing.std(1) < LEAST_SWING,
        "noise: the joints jump from frame to frame": noisy,
        "frozen tracker: one leg never moves": quiet < FROZEN_SHARE * lively,
        "not walking: the legs do not swing in turn": (correlation > 0) | (passes < 2),
        "not walking: the legs move, and the body goes nowhere": goes_nowhere,
        BACKWARDS: _is_backwards(windows, velocities),
        "not walking: running, or read at too high a frame rate": belt_speed > MOST_SPEED,
    }
    return np.select(list(tests.values()), list(tests), "")


def _about_mean(values: Array) -> Array:
    return values - values.mean(1, keepdims=True)


def _between_frames(values: Array) -> Array:
    return (values[:, 1:] + values[:, :-1]) / 2


def _is_noisy(windows: Array, swing: Array, fps: float) -> Array:
    lag = max(1, round(fps / 15))
    jitter = ((swing[:, lag:] - swing[:, :-lag]) ** 2).mean(1) / (2 * swing.var(1) + 1e-12)
    shake = np.median(abs(windows[:, lag:, CHEST] - windows[:, :-lag, CHEST]), axis=(1, 2))
    return ((jitter > MOST_JITTER) & (swing.std(1) >= LEAST_SWING)) | (shake > MOST_SHAKE)


def _is_frontal(windows: Array) -> Array:
    """Only 2D poses depend on the view."""
    if windows.shape[-1] == 3:
        return np.zeros(len(windows), bool)
    height = norm(windows[:, :, CHEST] - windows[:, :, KNEES].mean(2))
    early, late = (np.median(part, 1) for part in np.array_split(height, 4, axis=1)[::3])
    growth = np.maximum(early, late) / (np.minimum(early, late) + 1e-9)
    legs = norm(windows[:, :, ANKLES] - windows[:, :, KNEES])
    legs += norm(windows[:, :, KNEES] - windows[:, :, HIPS])
    across = np.diff(windows[:, :, SHOULDERS, FORWARD])
    width = abs(across.mean((1, 2))) / (legs.mean((1, 2)) + 1e-9)
    return width > np.where(growth > MOST_GROWTH, OBLIQUE_SHOULDERS, FRONTAL_SHOULDERS)


def _hip_flexion(windows: Array) -> Array:
    """The angle of the thighs from the line of the trunk."""
    thighs, trunk = windows[:, :, KNEES].mean((1, 2)), windows[:, :, CHEST].mean(1)
    cosine = -(thighs * trunk).sum(-1) / (norm(thighs) * norm(trunk) + 1e-9)
    return np.arccos(cosine.clip(-1, 1))


def _belt_speed(windows: Array, velocities: Array) -> Array:
    """How fast the foot on the floor moves back from the pelvis: the speed of the walk."""
    heights = _between_frames(windows[:, :, ANKLES, UP])
    left_is_down = np.diff(heights - heights.min(1, keepdims=True))[..., 0] > 0
    return -np.median(np.where(left_is_down, velocities[..., 0], velocities[..., 1]), axis=1)


def _is_backwards(windows: Array, velocities: Array) -> Array:
    """A knee points ahead. Walking forward, it bends while its foot swings that way."""
    along = windows[..., FORWARD]
    bend = along[..., KNEES] - (along[..., HIPS] + along[..., ANKLES]) / 2
    swings_backward = (_about_mean(_between_frames(bend)) * velocities).mean((1, 2)) < 0
    # Stance lasts longer than swing, so a foot mostly moves against the travel.
    stance_direction = np.sign(velocities).mean((1, 2))
    return swings_backward & (stance_direction * bend.mean((1, 2)) > 0)
