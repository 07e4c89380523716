"""Our own small temporal CNN."""

import torch
from torch import Tensor, nn


class GaitTCN(nn.Module):
    """(N, T, J, D) -> (N, 2 * width): convolutions over time, then the mean and the peak.

    Every joint is a channel, so each layer sees the whole body. Time is laid out as a picture
    one pixel high, because channels-last 2D convolutions are the fastest on a CPU.
    """

    def __init__(self, channels: int, width: int = 96, depth: int = 4) -> None:
        super().__init__()
        self.layers = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(
                    width if index else channels,
                    width,
                    kernel_size=(1, 5),
                    stride=(1, 2 if index < 2 else 1),
                    padding=(0, 2),
                    bias=False,
                ),
                nn.BatchNorm2d(width),
                nn.ReLU(),
            )
            for index in range(depth)
        )

    def forward(self, windows: Tensor) -> Tensor:
        x = windows.flatten(2)[:, None].permute(0, 3, 1, 2)  # (N, J * D, 1, T)
        for index, layer in enumerate(self.layers):
            x = layer(x) if index < 2 else x + layer(x)
        return torch.cat([x.mean((2, 3)), x.amax((2, 3))], dim=1)
