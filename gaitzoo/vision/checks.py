"""What a walk's silhouettes show: whether they face the camera, and whether they are a walk."""

import numpy as np
from pydantic import NonNegativeFloat, PositiveFloat, PositiveInt

from gaitzoo.core.settings import Settings
from gaitzoo.recordings import Array, Silhouettes

HEAD = 5  # it takes up one part in so many of a body's height, with the neck
SIZED_FRAMES = 9  # enough to see a body grow
EXTREME_HEIGHTS = (0.1, 0.9)  # the quantiles that stand for the least and the most
CHECKED_FRAMES = 300  # ten seconds show noise or stillness as well as an hour
MID_GREY = 127


class SilhouetteChecks(Settings):
    """What counts as a walk, and as a view from the front. Lengths are in the body's heights.

    Attributes:
        least_frames: Fewer make no template.
        shortest_walk: Seconds: about one step.
        most_flicker: The share of the body's area that changes from one frame to the next. A walk
            changes only its limbs.
        least_movement: The share of its area that differs from its usual outline. Someone who
            stands wavers by less.
        least_spread: The standard deviation of the legs' spread below which steps do not show.
        least_frontal_spread: The same for a broad and upright body, which faces the camera.
        broad_chest: The width of an upper body that is seen from the front.
        most_lopsided: The share of such an upper body that its mirror image does not cover.
        least_growth: Of a walker who nears the camera. A stride's bounce is far less.
        most_crossing: How far such a walker crosses the picture: less than one stride.
    """

    least_frames: PositiveInt = 5
    shortest_walk: PositiveFloat = 0.7
    most_flicker: PositiveFloat = 0.7
    least_movement: NonNegativeFloat = 0.02
    least_spread: NonNegativeFloat = 0.004
    least_frontal_spread: NonNegativeFloat = 0.025
    broad_chest: NonNegativeFloat = 0.21
    most_lopsided: NonNegativeFloat = 0.45
    least_growth: PositiveFloat = 1.2
    most_crossing: NonNegativeFloat = 0.75


def faces_the_camera(frames: Array, spread: Array, checks: SilhouetteChecks) -> bool:
    """Whether the legs hardly part, and the upper body is broad and symmetric.

    A shuffle seen from the side parts the legs as little, but its chest is narrow, or it stoops.

    Args:
        frames: Aligned silhouettes (T, size, size).
        spread: How far apart the legs are in each.
        checks: The thresholds.
    """
    if spread.std() >= checks.least_frontal_spread:
        return False
    size = frames.shape[1]
    upper = frames[:, : size // 2].mean(0) / 255
    chest_width = upper[size // HEAD :].mean()
    lopsided = np.abs(upper - upper[:, ::-1]).sum() / upper.sum()
    return bool(chest_width > checks.broad_chest and lopsided < checks.most_lopsided)


def nears_the_camera(walker: Silhouettes, checks: SilhouetteChecks) -> bool:
    """Whether the walker grows or shrinks in the picture, and hardly crosses it."""
    frames = np.linspace(0, len(walker.masks) - 1, SIZED_FRAMES).round().astype(int)
    heights, widths = np.array([walker.masks[frame].shape for frame in frames]).T
    smallest, largest = np.quantile(heights, EXTREME_HEIGHTS)
    crossing = np.ptp(walker.corners[frames, 0] + widths / 2) / largest
    return bool(largest > checks.least_growth * smallest and crossing < checks.most_crossing)


def silhouette_flag(frames: Array, times: Array, checks: SilhouetteChecks) -> str | None:
    """The quality flag of aligned silhouettes (T, size, size): why they are no walk, or None."""
    if times[-1] - times[0] < checks.shortest_walk:
        return f"too short: under {checks.shortest_walk} s of walking"
    bodies = frames[:CHECKED_FRAMES, ::2, ::2] > MID_GREY
    area = bodies.sum((1, 2)).mean() + 1e-9
    flicker = (bodies[1:] != bodies[:-1]).sum((1, 2)).mean() / area
    if flicker > checks.most_flicker:
        return "noise: the silhouette keeps no shape from frame to frame"
    usual_outline = bodies.mean(0) > 0.5
    movement = (bodies != usual_outline).sum((1, 2)).mean() / area
    if movement < checks.least_movement:
        return "standing still: the silhouette hardly changes"
    return None
