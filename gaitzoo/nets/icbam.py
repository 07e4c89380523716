"""ICBAM-FACN after the backbone: attention, fusion of the two branches, and the head."""

from typing import Literal

import torch
from torch import Tensor, nn

AttentionName = Literal["icbam", "cbam", "se", "eca", "none"]
REDUCTION = 16


def _bottleneck(channels: int) -> nn.Module:
    hidden = max(channels // REDUCTION, 1)
    return nn.Sequential(nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels))


def _mean_and_peak_maps(x: Tensor) -> Tensor:
    return torch.stack([x.mean(1), x.amax(1)], dim=1)


class ChannelAttention(nn.Module):
    """(N, C, H, W) -> weights (N, C, 1, 1), from each channel's mean and peak."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mlp = _bottleneck(channels)

    def forward(self, x: Tensor) -> Tensor:
        pooled = torch.stack([x.mean((2, 3)), x.amax((2, 3))])
        return self.mlp(pooled).sum(0).sigmoid()[..., None, None]


class ICBAM(nn.Module):
    """Channel and spatial weights in parallel, the latter by a separable convolution."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channel = ChannelAttention(channels)
        self.spatial = nn.Sequential(nn.Conv2d(2, 2, 7, padding=3, groups=2), nn.Conv2d(2, 1, 1))

    def forward(self, x: Tensor) -> Tensor:
        spatial = self.spatial(_mean_and_peak_maps(x)).sigmoid()
        # Their outer product, laid out channels-last as the features are.
        weights = spatial.flatten(2).mT @ self.channel(x).flatten(2).mT
        return weights.mT.unflatten(2, x.shape[2:])


class CBAM(nn.Module):
    """Channel weights, then spatial weights from the result."""

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channel = ChannelAttention(channels)
        self.spatial = nn.Conv2d(2, 1, 7, padding=3)

    def forward(self, x: Tensor) -> Tensor:
        channel = self.channel(x)
        return channel * self.spatial(_mean_and_peak_maps(channel * x)).sigmoid()


class SqueezeExcite(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        self.mlp = _bottleneck(channels)

    def forward(self, x: Tensor) -> Tensor:
        return self.mlp(x.mean((2, 3))).sigmoid()[..., None, None]


class ECA(nn.Module):
    def __init__(self, channels: int) -> None:
        super().__init__()
        size = (channels.bit_length() // 2) | 1
        self.conv = nn.Conv1d(1, 1, size, padding=size // 2, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(x.mean((2, 3))[:, None])[:, 0].sigmoid()[..., None, None]


_ATTENTIONS = {"icbam": ICBAM, "cbam": CBAM, "se": SqueezeExcite, "eca": ECA}


class FACN(nn.Module):
    """The backbone's features F (N, C, S, S) -> (N, 256).

    F + attention(F) * F -> 3x3 depthwise -> 32 pointwise -> flatten -> dense, BatchNorm, ReLU
    """

    def __init__(
        self,
        channels: int,
        side: int,
        attention: AttentionName = "icbam",
        branches: int = 2,
        separable: bool = True,
        hidden: int = 256,
    ) -> None:
        super().__init__()
        self.branches = branches
        self.attention = _ATTENTIONS[attention](channels) if attention != "none" else None
        layers: list[nn.Module] = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
        if separable:
            depthwise = nn.Conv2d(channels, channels, 3, padding=1, groups=channels)
            layers = [depthwise, nn.Conv2d(channels, 32, 1), nn.Flatten()]
        if hidden:
            flat = 32 * side * side if separable else channels
            layers += [nn.Linear(flat, hidden), nn.BatchNorm1d(hidden), nn.ReLU()]
        self.head = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        if self.attention:
            weights = self.attention(x)
            x = torch.addcmul(x, weights, x) if self.branches == 2 else weights * x
        return self.head(x)
