"""ICBAM-FACN after its backbone: attention, the fusion of two branches, and the head.

ICBAM is the paper's improved convolutional block attention module (CBAM), and FACN the network
that is built around it. The other attentions, which the paper compares it with, are timm's.
"""

from typing import Literal

import torch
from torch import Tensor, nn

AttentionName = Literal["icbam", "cbam", "se", "eca", "none"]

SPATIAL_KERNEL = 7
# The paper states none of these three. Together they give its parameter counts.
REDUCTION = 16  # of the channels, inside channel attention
POINTWISE_CHANNELS = 32
HIDDEN = 256


class ChannelAttention(nn.Module):
    """(N, C, H, W) -> a weight for each channel (N, C).

    each channel's mean -> shared perceptron -> sum -> sigmoid
    each channel's peak ->

    Args:
        channels: C.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        hidden = _reduced(channels)
        self.mlp = nn.Sequential(
            nn.Linear(channels, hidden), nn.ReLU(), nn.Linear(hidden, channels)
        )

    def forward(self, x: Tensor) -> Tensor:
        pooled = torch.stack([x.mean((2, 3)), x.amax((2, 3))])  # (2, N, C)
        return self.mlp(pooled).sum(0).sigmoid()


class ICBAM(nn.Module):
    """Features F (N, C, H, W) -> Mc(F) * Ms(F) * F, of the same shape.

    The channel weights Mc and the spatial weights Ms are found in parallel, where CBAM finds one
    after the other.

    Ms: mean and peak over the channels -> 7x7 depthwise -> pointwise -> sigmoid

    Args:
        channels: C.
    """

    def __init__(self, channels: int) -> None:
        super().__init__()
        self.channel = ChannelAttention(channels)
        self.spatial = nn.Sequential(
            nn.Conv2d(2, 2, SPATIAL_KERNEL, padding=SPATIAL_KERNEL // 2, groups=2),
            nn.Conv2d(2, 1, 1),
        )

    def forward(self, x: Tensor) -> Tensor:
        maps = torch.stack([x.mean(1), x.amax(1)], dim=1)  # (N, 2, H, W)
        by_place = self.spatial(maps).sigmoid().flatten(2).mT  # (N, H * W, 1)
        by_channel = self.channel(x)[:, None]  # (N, 1, C)
        # Their outer product, which comes out channels-last as the features are.
        weights = (by_place @ by_channel).mT.unflatten(2, x.shape[2:])
        return weights * x


class FACN(nn.Module):
    """The backbone's features F (N, C, H, W) -> (N, hidden).

    F + attention(F) -> 3x3 depthwise -> 32 pointwise -> flatten -> dense, BatchNorm, ReLU

    Args:
        channels: C.
        places: H times W.
        attention: The paper's `icbam`, `cbam`, squeeze-and-excitation (`se`), efficient channel
            attention (`eca`), or `none`.
        branches: With 1, the attended features go on without F.
        separable: False puts average pooling in the place of the two convolutions.
        hidden: The width of the dense layer. With 0 there is none.
    """

    def __init__(
        self,
        channels: int,
        places: int,
        attention: AttentionName = "icbam",
        branches: int = 2,
        separable: bool = True,
        hidden: int = HIDDEN,
    ) -> None:
        super().__init__()
        self.branches = branches
        self.attention = _attention(attention, channels)
        layers: list[nn.Module]
        if separable:
            depthwise = nn.Conv2d(channels, channels, 3, padding=1, groups=channels)
            layers = [depthwise, nn.Conv2d(channels, POINTWISE_CHANNELS, 1), nn.Flatten()]
            width = POINTWISE_CHANNELS * places
        else:
            layers = [nn.AdaptiveAvgPool2d(1), nn.Flatten()]
            width = channels
        if hidden:
            layers += [nn.Linear(width, hidden), nn.BatchNorm1d(hidden), nn.ReLU()]
        self.head = nn.Sequential(*layers)

    def forward(self, x: Tensor) -> Tensor:
        if self.attention is not None:
            attended = self.attention(x)
            x = x + attended if self.branches == 2 else attended
        return self.head(x)


def _attention(name: AttentionName, channels: int) -> nn.Module | None:
    """A layer that weights features (N, C, H, W), and keeps their shape."""
    from timm.layers import create_attn  # slow to import, and listing the models needs none

    if name == "none":
        return None
    if name == "icbam":
        return ICBAM(channels)
    if name == "eca":
        return create_attn("eca", channels)
    if name == "se":
        return create_attn("se", channels, rd_channels=_reduced(channels))
    cbam = create_attn("cbam", channels, rd_channels=_reduced(channels), mlp_bias=True)
    # timm adds a BatchNorm here, which ICBAM lacks: the comparison is of the arrangement alone.
    cbam.spatial.conv = nn.Conv2d(2, 1, SPATIAL_KERNEL, padding=SPATIAL_KERNEL // 2)
    return cbam


def _reduced(channels: int) -> int:
    return max(channels // REDUCTION, 1)
