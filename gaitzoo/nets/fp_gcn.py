"""FP-GCN: graph convolutions with frequency filters, on a pyramid of body parts."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from gaitzoo.nets.graph import adjacency

_ARM = ("clavicle", "shoulder", "elbow", "wrist", "hand", "handtip", "thumb")
_LEG = ("hip", "knee", "ankle", "foot", "heel", "smalltoe")


def body_parts(joints: Sequence[str]) -> list[list[str]]:
    """Torso, left arm, right arm, left leg, right leg."""
    limbs = [
        [joint for joint in joints if joint in {f"{side}_{part}" for part in limb}]
        for limb in (_ARM, _LEG)
        for side in ("left", "right")
    ]
    return [[joint for joint in joints if not any(joint in limb for limb in limbs)], *limbs]


class GraphConv(nn.Module):
    """(J, N, T, C) -> (J, N, T, C'): D^-1/2 (A * M) D^-1/2 X W, with learnt edge weights M.

    With joints first this is two plain matrix products; `DenseGCNConv` makes one per frame.
    """

    bones: Tensor

    def __init__(self, bones: Tensor, channels: int, width: int) -> None:
        super().__init__()
        self.register_buffer("bones", bones, persistent=False)
        self.log_edge_weights = nn.Parameter(torch.eye(len(bones)))
        self.linear = nn.Linear(channels, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        edges = self.bones * self.log_edge_weights.exp()
        scale = edges.sum(1).rsqrt()
        x = self.linear(x)
        return ((scale[:, None] * edges * scale) @ x.flatten(1)).view_as(x)


class FrequencyFilter(nn.Module):
    """(J, N, T, C), kept: a 2D FFT over (joints x channels, time), weighted along each axis."""

    def __init__(self, nodes: int, frames: int) -> None:
        super().__init__()
        self.spatial = nn.Parameter(1 + 0.5 * torch.randn(nodes, 1, 2))
        self.temporal = nn.Parameter(1 + 0.5 * torch.randn(frames // 2 + 1, 2))

    def forward(self, x: Tensor) -> Tensor:
        joints, _, frames, channels = x.shape
        plane = x.permute(1, 0, 3, 2).reshape(-1, joints * channels, frames).float()
        spectrum = torch.view_as_real(torch.fft.rfft2(plane, norm="ortho"))
        spectrum = leaky_relu(spectrum * (self.spatial * self.temporal), 0.5)
        plane = torch.fft.irfft2(torch.view_as_complex(spectrum), plane.shape[1:], norm="ortho")
        return plane.view(-1, joints, channels, frames).permute(1, 0, 3, 2).to(x.dtype)


class TemporalConv(nn.Module):
    """(J, N, T, C), kept: what the P-GCN ablation has in the frequency filter's place."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.conv = nn.Conv2d(width, width, (1, 5), padding=(0, 2), bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class Block(nn.Module):
    """One stage of one pathway. No edge and no filter crosses from one body part to another."""

    def __init__(
        self, parts: list[list[str]], channels: int, width: int, frames: int, frequency: bool
    ) -> None:
        super().__init__()
        self.sizes = [len(part) for part in parts]
        self.graph = GraphConv(torch.block_diag(*map(adjacency, parts)), channels, width)
        self.filters = nn.ModuleList(
            FrequencyFilter(size * width, frames) if frequency else TemporalConv(width)
            for size in self.sizes
        )
        self.norm = nn.BatchNorm2d(width)

    def forward(self, x: Tensor) -> Tensor:
        x = self.graph(x)
        x = x + torch.cat([f(p) for f, p in zip(self.filters, x.split(self.sizes), strict=True)])
        return self.norm(x.permute(0, 3, 1, 2)).relu().permute(0, 2, 3, 1)


class FPGCN(nn.Module):
    """(N, T, J, C) -> (N, out_features).

    Three pathways see the whole body, its two halves and its five parts, each half as wide as
    the last. After each stage time is halved, and a pathway gains the next coarser one's features.
    """

    def __init__(
        self,
        joints: Sequence[str],
        channels: int,
        frames: int,
        width: int = 32,
        stages: int = 2,
        pyramid: bool = True,
        frequency: bool = True,
    ) -> None:
        super().__init__()
        five = body_parts(joints)
        upper, lower = sum(five[:3], []), sum(five[3:], [])
        self.order = [joints.index(joint) for joint in upper + lower]
        levels = [[upper + lower], [upper, lower], five][: 3 if pyramid else 1]
        levels = [[part for part in level if part] for level in levels]
        widths = [width >> level for level in range(len(levels))]
        joined = [own + coarser for own, coarser in zip(widths, [0, *widths], strict=False)]
        self.stages = nn.ModuleList(
            nn.ModuleList(
                Block(parts, wide if stage else channels, own, frames >> stage, frequency)
                for parts, wide, own in zip(levels, joined, widths, strict=True)
            )
            for stage in range(stages)
        )
        self.out_features = 128
        self.readout = nn.Sequential(
            nn.Linear(len(joints) * sum(widths), self.out_features, bias=False),
            nn.LayerNorm(self.out_features),
            nn.ReLU(),
        )

    def forward(self, windows: Tensor) -> Tensor:
        inputs = [windows.permute(2, 0, 1, 3)[self.order]] * 3  # (J, N, T, C)
        for stage in self.stages:
            paths = [_halve_time(block(x)) for block, x in zip(stage, inputs, strict=False)]
            inputs = [torch.cat(paths[max(i - 1, 0) : i + 1], -1) for i in range(len(paths))]
        body = torch.cat(paths, -1).permute(1, 2, 0, 3).flatten(2)  # (N, T, J * C)
        return self.readout(body).mean(1)


def _halve_time(x: Tensor) -> Tensor:
    return (x[:, :, 0:-1:2] + x[:, :, 1::2]) / 2
