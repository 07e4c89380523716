"""FP-GCN: graph convolutions with frequency filters, on a pyramid of body parts."""

from collections.abc import Sequence
from typing import Any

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
    """(J, N, T, C), kept: a 2D FFT over (joints x channels, time), weighted along each axis.

    LeakyReLU acts on the weights. On the spectrum itself, it would make the result depend on
    where in the gait cycle a window happens to start.
    """

    def __init__(self, nodes: int, frames: int) -> None:
        super().__init__()
        # Real and imaginary parts. They start as a short filter in time that mixes nodes little:
        # from a random start, errors on unseen people were several times as many.
        self.spatial = nn.Parameter(torch.tensor([1.0, 0]) + 0.3 * torch.randn(nodes, 1, 2))
        taps = torch.fft.rfft(0.5 * torch.randn(5), frames) * torch.fft.rfft(torch.eye(frames)[-2])
        self.temporal = nn.Parameter(torch.view_as_real(taps).clone())

    def forward(self, x: Tensor) -> Tensor:
        joints, _, frames, channels = x.shape
        plane = x.permute(1, 0, 3, 2).reshape(-1, joints * channels, frames).float()
        across, along = (
            torch.view_as_complex(leaky_relu(w, 0.5)) for w in (self.spatial, self.temporal)
        )
        if torch.compiler.is_exporting():
            plane = _by_matrices(plane, across, along)
        else:
            spectrum = torch.fft.rfft2(plane, norm="ortho") * (across * along)
            plane = torch.fft.irfft2(spectrum, (joints * channels, frames), norm="ortho")
        return plane.view(-1, joints, channels, frames).permute(1, 0, 3, 2).to(x.dtype)


def _by_matrices(plane: Tensor, across: Tensor, along: Tensor) -> Tensor:
    """The same filter as constant matrices on either side: ONNX Runtime's FFT is very slow."""
    _, nodes, frames = plane.shape
    places = torch.arange(nodes)
    mix = torch.view_as_real(torch.fft.ifft(across, dim=0))[(places[:, None] - places) % nodes, 0]
    times_i = torch.view_as_complex(torch.view_as_real(along).flip(-1) * torch.tensor([-1, 1]))
    impulses = torch.fft.rfft(torch.eye(frames))
    real, imaginary = (torch.fft.irfft(impulses * each, frames) for each in (along, times_i))
    return mix[..., 0] @ (plane @ real) + mix[..., 1] @ (plane @ imaginary)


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
    """(N, T, J, C) -> (N, 256).

    Three pathways see the whole body, its two halves and its five parts, each half as wide as
    the last. After each stage, a pathway gains the next coarser one's features.
    """

    def __init__(
        self,
        joints: Sequence[str],
        channels: int,
        frames: int,
        width: int = 16,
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
        # Each joint has its own way in, two frames at a time, so later layers can tell them apart.
        self.embedding = nn.Parameter(
            torch.randn(len(joints), 2 * channels, width) / (2 * channels) ** 0.5
        )
        self.stages: Any = nn.ModuleList(
            nn.ModuleList(
                Block(parts, wide if stage else width, own, frames // 2, frequency)
                for parts, wide, own in zip(levels, joined, widths, strict=True)
            )
            for stage in range(stages)
        )
        self.readout = nn.Sequential(
            nn.Linear(len(joints) * sum(widths), 128, bias=False),
            nn.BatchNorm1d(128),
            nn.ReLU(),
        )

    def forward(self, windows: Tensor) -> Tensor:
        x = windows.permute(2, 0, 1, 3)[self.order]  # (J, N, T, C)
        joints, _, frames, channels = x.shape
        pairs = x[:, :, : frames // 2 * 2].reshape(joints, -1, 2 * channels)
        inputs = [
            (pairs @ self.embedding).view(joints, -1, frames // 2, self.embedding.shape[2])
        ] * 3
        for stage in self.stages:
            paths = [block(x) for block, x in zip(stage, inputs, strict=False)]
            inputs = [torch.cat(paths[max(i - 1, 0) : i + 1], -1) for i in range(len(paths))]
        body = torch.cat(paths, -1).permute(1, 2, 0, 3).flatten(2)  # (N, T, J * C)
        body = self.readout(body.flatten(0, 1)).unflatten(0, body.shape[:2])
        return torch.cat([body.mean(1), body.amax(1)], dim=1)
