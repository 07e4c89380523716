"""Skeleton windows, played at another pace."""

import torch
from torch import Tensor

from gaitzoo.nets.joint_features import recorded

WHOLLY = 0.999  # of a frame's weight, allowing for rounding


def played(windows: Tensor, rates: Tensor, shifts: Tensor | float, blanks: bool) -> Tensor:
    """Play windows faster or slower about their middles, by linear interpolation.

    Args:
        windows: (N, T, J, D).
        rates: (N, 1): above 1 is faster.
        shifts: (N, 1): the frames by which each is moved in time.
        blanks: Whether a frame beyond what was recorded is blank. Otherwise the ends are held.
    """
    length = windows.shape[1]
    middle = (length - 1) / 2
    frames = torch.arange(length, device=windows.device)
    places = (frames - middle) * rates + middle + shifts
    # With blanks, a whole window stays whole unless it runs out by more than a frame.
    is_within = (places > -1) & (places < length)
    mix = (1 - (places.clamp(0, length - 1)[..., None] - frames).abs()).clamp(min=0)  # (N, T, T)
    result = (mix @ windows.flatten(2)).view_as(windows)
    if not blanks:
        return result
    share_recorded = mix @ recorded(windows)[0][..., 0]
    is_recorded = is_within[..., None] & (share_recorded > WHOLLY)
    return result * is_recorded[..., None]
