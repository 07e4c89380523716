"""Where the windows of a recording start, be they of frames or of sound."""

import math

import numpy as np

from gaitzoo.recordings import Array


def window_starts(total: int, length: int, stride: int) -> Array:
    """Spread windows evenly over a recording, from end to end.

    Args:
        total: The recording's length.
        length: Each window's, which is at most `total`.
        stride: The most that two neighbours may start apart.

    Returns:
        The index at which each window starts.
    """
    spare = total - length
    return np.linspace(0, spare, math.ceil(spare / stride) + 1).round().astype(int)
