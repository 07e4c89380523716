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
    """

    def __init__(self, joints: int, dimensions: int) -> None:
        super().__init__()
        features = joints * FEATURES_PER_AXIS * dimensions
        self.norm = nn.BatchNorm1d(features, eps=VARIANCE_FLOOR, affine=False)

    def forward(self, positions: Tensor) -> Tensor:
        movement = positions - positions.mean(1, keepdim=True)
        previous = torch.cat([positions[:, :1], positions[:, :-1]], dim=1)
        features = torch.cat([positions, movement, positions - previous], dim=-1)
        frames = features.flatten(2).flatten(0, 1)  # (N * T, J * 3 * D)
        return self.norm(frames).view_as(features)
