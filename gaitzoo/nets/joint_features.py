"""What the skeleton networks are shown of each joint."""

import torch
from torch import Tensor, nn

FEATURES_PER_AXIS = 3
# In squared leg lengths. It is wide, or the jitter of a joint that hardly moves would be blown up.
VARIANCE_FLOOR = 1e-3


class JointFeatures(nn.Module):
    """(N, T, J, D) -> (N, T, J, 3 * D): position, movement about the mean position, and velocity.

    The last two do not depend on where a tracker places a joint. Each is standardised.

    Args:
        joints: J.
        dimensions: D, which is 2 or 3.
        blanks: Whether zeros mark what was not recorded. Its features are then zero too, which
            after standardising is each one's usual value.
    """

    def __init__(self, joints: int, dimensions: int, blanks: bool = False) -> None:
        super().__init__()
        self.blanks = blanks
        features = joints * FEATURES_PER_AXIS * dimensions
        self.norm = nn.BatchNorm1d(features, eps=VARIANCE_FLOOR, affine=False)

    def forward(self, positions: Tensor) -> Tensor:
        if not self.blanks:
            movement = positions - positions.mean(1, keepdim=True)
            return self._standardised(positions, movement, positions - _previous(positions))
        frames, axes = recorded(positions)
        posture = mean_over_time(positions, frames)
        velocity = (positions - _previous(positions)) * _previous(frames)
        # A blank takes the usual position, or it would pull the statistics toward zero.
        _, _, joints, dimensions = positions.shape
        usual = self.norm.get_buffer("running_mean").view(joints, -1)[:, :dimensions]
        filled = positions + (1 - frames * axes) * usual
        features = self._standardised(filled, (positions - posture) * frames, velocity * frames)
        return features * frames * axes.repeat(1, 1, 1, FEATURES_PER_AXIS)

    def _standardised(self, *kinds: Tensor) -> Tensor:
        features = torch.cat(kinds, dim=-1)
        frames = features.flatten(2).flatten(0, 1)  # (N * T, J * 3 * D)
        return self.norm(frames).view_as(features)


def recorded(windows: Tensor) -> tuple[Tensor, Tensor]:
    """What is not blank in windows (N, T, J, D), as 1 or 0.

    Returns:
        The frames (N, T, 1, 1), and each joint's axes (N, 1, J, D).
    """
    sizes = windows.detach().abs()
    return sizes.sum((2, 3), keepdim=True).sign(), sizes.sum(1, keepdim=True).sign()


def mean_over_time(values: Tensor, frames: Tensor) -> Tensor:
    """(N, 1, ...): the mean of values (N, T, ...) over the `frames` that are 1."""
    return (values * frames).sum(1, keepdim=True) / frames.sum(1, keepdim=True).clamp(min=1)


def _previous(values: Tensor) -> Tensor:
    return torch.cat([values[:, :1], values[:, :-1]], dim=1)
