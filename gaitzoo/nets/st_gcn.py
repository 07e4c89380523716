"""ST-GCN (Yan, Xiong and Lin, AAAI 2018), the baseline of the skeleton papers."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gaitzoo.nets.graph import adjacency


def partitions(joints: Sequence[str]) -> Tensor:
    """(3, J, J): each joint's own, inward and outward neighbours, divided by their degree."""
    own = torch.eye(len(joints))
    inward = adjacency(joints, directed=True) - own
    return torch.stack([own, inward, inward.T]) / adjacency(joints).sum(0)


class Block(nn.Module):
    """(N, C, T, J) -> (N, C', T / stride, J): a graph convolution, then one over nine frames."""

    graph: Tensor

    def __init__(self, graph: Tensor, channels: int, width: int, stride: int, first: bool) -> None:
        super().__init__()
        self.register_buffer("graph", graph, persistent=False)
        self.edge_importance = nn.Parameter(torch.ones_like(graph))
        self.layers = nn.Sequential(
            nn.Conv2d(3 * channels, width, 1, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(inplace=True),
            nn.Conv2d(width, width, (9, 1), (stride, 1), (4, 0), bias=False),
            nn.BatchNorm2d(width),
        )
        self.residual: nn.Module | None = None if first else nn.Identity()
        if stride > 1:
            project = nn.Conv2d(channels, width, 1, (stride, 1), bias=False)
            self.residual = nn.Sequential(project, nn.BatchNorm2d(width))

    def forward(self, x: Tensor) -> Tensor:
        # Neighbours are gathered by one dense product, which leaves the result channels-last.
        gather = (self.graph * self.edge_importance).transpose(0, 1).flatten(0, 1)  # (J * 3, J)
        _, channels, frames, joints = x.shape
        flat = x.permute(0, 2, 3, 1).reshape(-1, joints, channels)
        gathered = torch.bmm(gather.to(flat.dtype).expand(flat.shape[0], -1, -1), flat)
        y = self.layers(gathered.view(-1, frames, joints, 3 * channels).permute(0, 3, 1, 2))
        return (y + self.residual(x) if self.residual else y).relu_()


class STGCN(nn.Module):
    """(N, T, J, C) -> (N, 4 * width). Ten blocks; the fifth and the eighth halve time."""

    def __init__(self, joints: Sequence[str], channels: int, width: int = 64) -> None:
        super().__init__()
        widths = [channels] + [width] * 4 + [2 * width] * 3 + [4 * width] * 3
        graph = partitions(joints)
        blocks = (
            Block(graph, widths[i], widths[i + 1], stride=2 if i in (4, 7) else 1, first=i == 0)
            for i in range(10)
        )
        self.blocks = nn.Sequential(*blocks).to(memory_format=torch.channels_last)

    def forward(self, windows: Tensor) -> Tensor:
        return self.blocks(windows.permute(0, 3, 1, 2)).mean((2, 3))
