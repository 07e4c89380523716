"""Our own small temporal convolutional network (TCN)."""

import torch
from torch import Tensor, nn

KERNEL_FRAMES = 5
HALVING_LAYERS = 2  # the first layers halve time, so that the later ones see a whole stride


class GaitTCN(nn.Module):
    """(N, T, J, C) -> (N, 2 * width).

    2 x (convolution over time, stride 2 -> BatchNorm, ReLU)
        -> the other layers, the same at stride 1 and with residuals -> mean and peak over time

    Every joint is a channel, so each layer sees the whole body. Time is laid out as a picture
    one pixel high, because channels-last 2D convolutions are the fastest on a CPU.

    Args:
        channels: J * C.
        width: The channels of each layer.
        depth: The number of layers.
    """

    def __init__(self, channels: int, width: int = 96, depth: int = 4) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(
                    channels if index == 0 else width,
                    width,
                    kernel_size=(1, KERNEL_FRAMES),
                    stride=(1, 2 if index < HALVING_LAYERS else 1),
                    padding=(0, KERNEL_FRAMES // 2),
                    bias=False,
                ),
                nn.BatchNorm2d(width),
                nn.ReLU(),
            )
            for index in range(depth)
        )

    def forward(self, windows: Tensor) -> Tensor:
        x = windows.flatten(2)[:, None].permute(0, 3, 1, 2)  # (N, J * C, 1, T)
        for index, layer in enumerate(self.layers):
            x = layer(x) if index < HALVING_LAYERS else x + layer(x)
        return torch.cat([x.mean((2, 3)), x.amax((2, 3))], dim=1)
