"""Quality flags: why a window of a skeleton is not a forward walk that a model can judge."""

import math

import numpy as np
from pydantic import Field, NonNegativeFloat, NonNegativeInt, PositiveFloat

from gaitzoo.core.settings import Settings
from gaitzoo.gait.body_axes import FORWARD, UP, knee_bend
from gaitzoo.gait.signals import norm
from gaitzoo.gait.stretches import ANKLES, CHEST, HIPS, KNEES, SHOULDERS
from gaitzoo.recordings import Array

NOISE_RATE = 15  # Hz: noise is measured over this interval, whatever the frame rate

FRONTAL = "filmed from the front or at an angle: a view from the side is needed"
SITTING = "not walking: sitting or crouching"
STANDING = "standing still: the legs hardly swing"
NOISE = "noise: the joints jump from frame to frame"
FROZEN_LEG = "frozen tracker: one leg never moves"
OUT_OF_TURN = "not walking: the legs do not swing in turn"
GOES_NOWHERE = "not walking: the legs move, and the body goes nowhere"
BACKWARDS = "walking backwards: only forward walking is judged"
RUNNING = "not walking: running, or read at too high a frame rate (see --fps)"


class QualitySettings(Settings):
    """What counts as a walk. Lengths are in leg lengths, and speeds in leg lengths a second.

    Attributes:
        least_swing: The root mean square of one ankle about the other: below a shuffle's steps.
        least_passes: How often the ankles must pass each other in a window: twice is one cycle.
        most_shake: How far the chest moves in 1/15 s: several times a poor sensor's noise.
        most_jitter: The share of the swing's variance that is lost in 1/15 s. White noise scores
            0.7 or more, and a walk under 0.2.
        frozen_share: Of the other ankle's variance. With less, an ankle is not being tracked.
        most_hip_flexion: Degrees, on average. A deep crouch gait stays under it; sitting does not.
        most_speed: About 2.2 m/s, where people break into a run.
        frontal_shoulders: How far apart the shoulders of 2D poses lie along the walk. They are
            about 0.45 apart, and seen from the side, trackers put them up to 0.35 apart.
        oblique_shoulders: The same for a walker who nears the camera, and so is seen at an angle.
        most_growth: Of the body in the picture, within a window. With more, it nears the camera.
        least_travel: Slower than any shuffle. A walker who travels less must show by the next two
            that the floor moves under them, or that the sensor follows.
        least_belt_speed: Under 1 km/h, a treadmill's slowest.
        most_correlation_in_place: Of the two ankles. A walk's is about -0.8.
    """

    least_swing: NonNegativeFloat = 0.05
    least_passes: NonNegativeInt = 2
    most_shake: PositiveFloat = 0.05
    most_jitter: PositiveFloat = 0.45
    frozen_share: NonNegativeFloat = 0.01
    most_hip_flexion: PositiveFloat = 65.0
    most_speed: PositiveFloat = 2.6
    frontal_shoulders: PositiveFloat = 0.38
    oblique_shoulders: PositiveFloat = 0.25
    most_growth: PositiveFloat = 1.25
    least_travel: NonNegativeFloat = 0.1
    least_belt_speed: NonNegativeFloat = 0.3
    most_correlation_in_place: float = Field(-0.4, ge=-1, le=1)


def quality_flags(windows: Array, speeds: Array, fps: float, settings: QualitySettings) -> Array:
    """Say why each window is no walk.

    Args:
        windows: (N, T, J, D) in leg lengths and body axes. The joints start with FRAME_JOINTS.
        speeds: How fast the pelvis travels in each.
        fps: Their frames a second.
        settings: The thresholds.

    Returns:
        A reason for each window, which is an empty string for a walk.
    """
    ankles = _about_mean(windows[:, :, ANKLES, FORWARD])
    swing = ankles[..., 0] - ankles[..., 1]
    still = swing.std(1) < settings.least_swing
    passes = (np.diff(np.sign(swing), axis=1) != 0).sum(1)
    quieter, livelier = np.sort((ankles**2).mean(1)).T
    correlation = ankles.prod(-1).mean(1) / np.sqrt(quieter * livelier + 1e-18)
    velocities = np.diff(ankles, axis=1) * fps
    belt_speed = walking_speeds(windows, fps)
    on_a_belt = abs(belt_speed) >= settings.least_belt_speed
    alternates = correlation <= settings.most_correlation_in_place

    lag = max(1, round(fps / NOISE_RATE))
    jitters = _jitter(swing, lag) > settings.most_jitter
    noisy = (jitters & ~still) | (_shake(windows, lag) > settings.most_shake)

    # The first that holds is the reason.
    tests = {
        FRONTAL: _is_frontal(windows, settings) & ~noisy,
        SITTING: (_hip_flexion(windows) > math.radians(settings.most_hip_flexion)) & ~noisy,
        STANDING: still,
        NOISE: noisy,
        FROZEN_LEG: quieter < settings.frozen_share * livelier,
        OUT_OF_TURN: (correlation > 0) | (passes < settings.least_passes),
        GOES_NOWHERE: (speeds < settings.least_travel) & ~(on_a_belt & alternates),
        BACKWARDS: _is_backwards(windows, velocities),
        RUNNING: belt_speed > settings.most_speed,
    }
    holds = np.array(list(tests.values()))
    return np.where(holds.any(0), np.array(list(tests))[holds.argmax(0)], "")


def _about_mean(values: Array) -> Array:
    return values - values.mean(1, keepdims=True)


def _between_frames(values: Array) -> Array:
    return (values[:, 1:] + values[:, :-1]) / 2


def _jitter(swing: Array, lag: int) -> Array:
    change = swing[:, lag:] - swing[:, :-lag]
    return (change**2).mean(1) / (2 * swing.var(1) + 1e-12)


def _shake(windows: Array, lag: int) -> Array:
    chest = windows[:, :, CHEST]
    return np.median(abs(chest[:, lag:] - chest[:, :-lag]).reshape(len(chest), -1), axis=1)


def _is_frontal(windows: Array, settings: QualitySettings) -> Array:
    """Whether the shoulders lie along the direction of the swing. Only 2D poses have a view."""
    if windows.shape[-1] == 3:
        return np.zeros(len(windows), bool)
    height = norm(windows[:, :, CHEST] - windows[:, :, KNEES].mean(2))
    first_quarter, *_, last_quarter = np.array_split(height, 4, axis=1)
    early, late = np.median(first_quarter, 1), np.median(last_quarter, 1)
    nears = np.maximum(early, late) / (np.minimum(early, late) + 1e-9) > settings.most_growth
    shins = norm(windows[:, :, ANKLES] - windows[:, :, KNEES])
    thighs = norm(windows[:, :, KNEES] - windows[:, :, HIPS])
    across = np.diff(windows[:, :, SHOULDERS, FORWARD])
    width = abs(across.mean((1, 2))) / ((shins + thighs).mean((1, 2)) + 1e-9)
    return width > np.where(nears, settings.oblique_shoulders, settings.frontal_shoulders)


def _hip_flexion(windows: Array) -> Array:
    """The angle of the thighs from the line of the trunk, in radians."""
    thighs, trunk = windows[:, :, KNEES].mean((1, 2)), windows[:, :, CHEST].mean(1)
    cosine = -(thighs * trunk).sum(-1) / (norm(thighs) * norm(trunk) + 1e-9)
    return np.arccos(cosine.clip(-1, 1))


def walking_speeds(windows: Array, fps: float) -> Array:
    """How fast the foot on the floor moves back from the pelvis, in each window in body axes."""
    velocities = np.diff(windows[:, :, ANKLES, FORWARD], axis=1) * fps
    heights = _between_frames(windows[:, :, ANKLES, UP])
    lifts = heights - heights.min(1, keepdims=True)
    left_is_down = lifts[..., 0] < lifts[..., 1]
    return -np.median(np.where(left_is_down, velocities[..., 0], velocities[..., 1]), axis=1)


def _is_backwards(windows: Array, velocities: Array) -> Array:
    """A knee points ahead. Walking forward, it bends while its foot swings that way."""
    bend = knee_bend(windows[..., FORWARD])
    swings_backward = (_about_mean(_between_frames(bend)) * velocities).mean((1, 2)) < 0
    # Stance lasts longer than swing, so a foot mostly moves against the travel.
    stance_direction = np.sign(velocities).mean((1, 2))
    return swings_backward & (stance_direction * bend.mean((1, 2)) > 0)
