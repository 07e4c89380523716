"""What a tracker's numbers mean: whether they have depth, and whether x and y share a unit."""

import numpy as np

from gaitzoo.recordings import DEFAULT_ASPECT, Array, Skeleton, count

# Trackers guess at joints just outside the picture, so a few lie beyond 0 and 1.
PICTURE_RANGE = (-0.1, 1.3)
OUTSIDE_PICTURE = 0.02  # the share of coordinates that may lie even further out


def square_up(skeleton: Skeleton, aspect: float | None) -> None:
    """Make poses whose x and y run from 0 to 1 into 2D poses with one unit for both."""
    if not _are_shares_of_picture(skeleton.positions):
        return
    if aspect is None:
        aspect = skeleton.guessed_aspect = DEFAULT_ASPECT
        count(skeleton.notes, "x and y run from 0 to 1, so 16:9 is assumed (see --aspect)", 1)
    skeleton.positions = skeleton.positions[..., :2] * [aspect, 1]


def _are_shares_of_picture(positions: Array) -> bool:
    flat = positions[..., :2]
    flat = flat[np.isfinite(flat) & (flat != 0)]
    outside = (flat < PICTURE_RANGE[0]) | (flat > PICTURE_RANGE[1])
    return bool(flat.size and outside.mean() <= OUTSIDE_PICTURE)
