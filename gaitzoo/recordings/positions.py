"""Raw joint positions, in which a joint that was not tracked is NaN or all zeros."""

import numpy as np

from gaitzoo.recordings import Array

SAMPLED_POSES = 200  # enough to judge a whole recording by


def is_seen(positions: Array) -> Array:
    """Which joints of (..., D) were tracked: they are finite, and not all zeros."""
    return np.isfinite(positions).all(-1) & (positions != 0).any(-1)


def seen_only(positions: Array) -> Array:
    """The positions, with NaN for every joint that was not tracked."""
    return np.where(is_seen(positions)[..., None], positions, np.nan)


def sample(poses: Array) -> Array:
    """At most about SAMPLED_POSES poses, spread through a recording."""
    # An odd stride does not fall on the same one of two people each time.
    return poses[:: len(poses) // SAMPLED_POSES | 1]
