"""What the skeleton networks are shown of each joint."""

import torch
from torch import Tensor, nn


class JointFeatures(nn.Module):
    """(N, T, J, D) -> (N, T, J, 3 * D): position, movement about the mean position, and velocity.

    The last two do not depend on where a tracker places a joint. Each is standardised.
    """

    def __init__(self, joints: int, dimensions: int) -> None:
        super().__init__()
        # A wide floor, or the jitter of a joint that hardly moves would be blown up.
        self.norm = nn.BatchNorm1d(joints * 3 * dimensions, eps=1e-3, affine=False)

    def forward(self, x: Tensor) -> Tensor:
        velocity = x - torch.cat([x[:, :1], x[:, :-1]], dim=1)
        features = torch.cat([x, x - x.mean(1, keepdim=True), velocity], dim=-1)
        return self.norm(features.flatten(2).flatten(0, 1)).view_as(features)
