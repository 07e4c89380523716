"""ST-GCN, the spatial temporal graph convolutional network (Yan, Xiong and Lin, AAAI 2018).

It is the baseline of the skeleton papers. Shapes name N windows, T frames, J joints and C channels.
"""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gaitzoo.nets.graph import adjacency
from gaitzoo.nets.time_convolution import TimeConvolution

PARTITIONS = 3  # of a joint's neighbourhood: itself, and the joints on either side along the tree
KERNEL_FRAMES = 9
# Each block's width as a multiple of the first's. A block that widens also halves time.
WIDTH_FACTORS = (1, 1, 1, 1, 2, 2, 2, 4, 4, 4)
# A CPU predicts this many windows at a time. With more, the layers' outputs outgrow its caches.
WINDOWS_AT_ONCE = 8


def partitions(joints: Sequence[str]) -> Tensor:
    """(3, J, J): each joint's own, inward and outward neighbours, divided by their degree."""
    own = torch.eye(len(joints))
    inward = adjacency(joints, directed=True) - own
    return torch.stack([own, inward, inward.T]) / adjacency(joints).sum(0)


def gather_neighbours(x: Tensor, graph: Tensor) -> Tensor:
    """(N, C, T, J) -> (N, 3 * C, T, J): the weighted sum over each partition of `graph` (3, J, J).

    One dense product does it, and leaves the result channels-last. torch-geometric's `SimpleConv`
    computes the same, but on a CPU a training step of the network then takes 1.2 times as long,
    and 1.7 times with `DenseGraphConv`. In bfloat16, either takes over 1.5 times as long.
    """
    _, channels, frames, joints = x.shape
    poses = x.permute(0, 2, 3, 1).reshape(-1, joints, channels)  # (N * T, J, C)
    weights = graph.transpose(0, 1).flatten(0, 1).to(poses.dtype)  # (J * 3, J)
    sums = torch.bmm(weights.expand(poses.shape[0], -1, -1), poses)
    return sums.view(-1, frames, joints, PARTITIONS * channels).permute(0, 3, 1, 2)


class Block(nn.Module):
    """(N, channels, T, J) -> (N, width, T / stride, J).

    graph convolution -> BatchNorm, ReLU -> convolution over time -> BatchNorm -> residual -> ReLU

    Args:
        graph: The `partitions`. The block learns an importance for each of their edges.
        channels: Of each joint, coming in.
        width: Of each joint, going out.
        stride: In time.
        first: Whether it is the network's first block, which has no residual.
    """

    graph: Tensor

    def __init__(self, graph: Tensor, channels: int, width: int, stride: int, first: bool) -> None:
        super().__init__()
        self.register_buffer("graph", graph, persistent=False)
        self.edge_importance = nn.Parameter(torch.ones_like(graph))
        self.layers = nn.Sequential(
            nn.Conv2d(PARTITIONS * channels, width, 1, bias=False),
            nn.BatchNorm2d(width),
            nn.ReLU(inplace=True),
            TimeConvolution(width, KERNEL_FRAMES, stride),
            nn.BatchNorm2d(width),
        )
        self.residual: nn.Module | None = None if first else nn.Identity()
        if stride > 1:
            projection = nn.Conv2d(channels, width, 1, (stride, 1), bias=False)
            self.residual = nn.Sequential(projection, nn.BatchNorm2d(width))

    def forward(self, x: Tensor) -> Tensor:
        y = self.layers(gather_neighbours(x, self.graph * self.edge_importance))
        if self.residual is not None:
            y += self.residual(x)
        return y.relu_()


class STGCN(nn.Module):
    """(N, T, J, C) -> (N, 4 * width).

    4 blocks -> 3 twice as wide, on T / 2 -> 3 four times as wide, on T / 4 -> mean over T and J

    Args:
        joints: Their names, which give the bones.
        channels: C.
        width: Of the first blocks.
    """

    def __init__(self, joints: Sequence[str], channels: int, width: int = 64) -> None:
        super().__init__()
        graph = partitions(joints)
        blocks: list[Block] = []
        for factor in WIDTH_FACTORS:
            first, own_width = not blocks, factor * width
            stride = 1 if first or own_width == channels else 2
            blocks.append(Block(graph, channels, own_width, stride, first))
            channels = own_width
        self.blocks = nn.Sequential(*blocks).to(memory_format=torch.channels_last)

    def forward(self, windows: Tensor) -> Tensor:
        # In training, BatchNorm needs the whole batch. An export must take a batch of any size.
        whole = self.training or not windows.is_cpu or torch.compiler.is_exporting()
        parts = [windows] if whole else windows.split(WINDOWS_AT_ONCE)
        return torch.cat([self.blocks(part.permute(0, 3, 1, 2)).mean((2, 3)) for part in parts])
