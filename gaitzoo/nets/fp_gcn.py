"""FP-GCN, the frequency pyramid graph convolutional network.

Shapes name N windows, T frames, J joints and C channels. Inside the network the joints come first,
so that mixing them is one matrix product for the whole batch.
"""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu

from gaitzoo.nets.graph import adjacency, normalised
from gaitzoo.recordings.joints import SIDES

Parts = list[list[str]]  # the joints of each part of a body

_ARM = ("clavicle", "shoulder", "elbow", "wrist", "hand", "handtip", "thumb")
_LEG = ("hip", "knee", "ankle", "foot", "heel", "smalltoe")

FRAMES_PER_STEP = 2  # embedded together, which halves the cost of all that follows
READOUT_WIDTH = 128
KERNEL_FRAMES = 5  # of a frequency filter as it starts, and of the convolution that can replace it
LEAKY_SLOPE = 0.5  # steep, because a filter needs its negative weights
# How far a filter starts from not mixing nodes, and the size of its first taps in time. From a
# wholly random start, errors on unseen people were several times as many.
SPATIAL_DEVIATION, TAP_DEVIATION = 0.3, 0.5


def body_parts(joints: Sequence[str]) -> Parts:
    """The paper's five parts: torso, left arm, right arm, left leg, right leg."""
    limbs = []
    for limb in (_ARM, _LEG):
        for side in SIDES:
            names = {f"{side}_{part}" for part in limb}
            limbs.append([joint for joint in joints if joint in names])
    torso = [joint for joint in joints if not any(joint in limb for limb in limbs)]
    return [torso, *limbs]


def pyramid_levels(joints: Sequence[str]) -> list[Parts]:
    """The whole body, its upper and lower halves, and its five parts, all in one joint order."""
    torso, left_arm, right_arm, left_leg, right_leg = five = body_parts(joints)
    upper, lower = torso + left_arm + right_arm, left_leg + right_leg
    return [[part for part in level if part] for level in ([upper + lower], [upper, lower], five)]


class GraphConv(nn.Module):
    """(J, N, T, channels) -> (J, N, T, width): D^-1/2 (A * M) D^-1/2 X W, with learnt weights M.

    torch-geometric normalises the edges, and one dense product applies them to every frame. Its
    whole layers compute the same frame by frame: on a CPU, a training step of the network takes
    1.4 times as long with `DenseGCNConv`, and 1.7 to 2.2 times with `GCNConv`.

    Args:
        bones: The adjacency matrix A (J, J), with its diagonal.
        channels: Of each joint, coming in.
        width: Of each joint, going out.
    """

    edge_index: Tensor

    def __init__(self, bones: Tensor, channels: int, width: int) -> None:
        super().__init__()
        self.register_buffer("edge_index", bones.nonzero().T.contiguous(), persistent=False)
        # As logarithms, so that every degree stays positive. A joint starts by favouring itself.
        self.log_edge_weights = nn.Parameter(torch.eye(len(bones)))
        self.linear = nn.Linear(channels, width, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        mixing = normalised(self.edge_index, self.log_edge_weights.exp())
        x = self.linear(x)
        return (mixing @ x.flatten(1)).view_as(x)


class FrequencyFilter(nn.Module):
    """(J, N, T, C) -> the same shape.

    2D Fourier transform over (joints x channels, time) -> a weight along each axis -> its inverse

    LeakyReLU acts on the weights. On the spectrum itself, it would make the result depend on
    where in the gait cycle a window happens to start.

    Args:
        nodes: J * C.
        frames: T.
    """

    def __init__(self, nodes: int, frames: int) -> None:
        super().__init__()
        # Each weight is a complex number, kept as its real and imaginary parts.
        one = torch.tensor([1.0, 0.0])
        self.spatial = nn.Parameter(one + SPATIAL_DEVIATION * torch.randn(nodes, 1, 2))
        taps = torch.fft.rfft(TAP_DEVIATION * torch.randn(KERNEL_FRAMES), frames)
        centring = torch.fft.rfft(torch.eye(frames)[-(KERNEL_FRAMES // 2)])  # a shift in time
        self.temporal = nn.Parameter(torch.view_as_real(taps * centring).clone())

    def forward(self, x: Tensor) -> Tensor:
        joints, _, frames, channels = x.shape
        plane = x.permute(1, 0, 3, 2).reshape(-1, joints * channels, frames).float()
        spatial = torch.view_as_complex(leaky_relu(self.spatial, LEAKY_SLOPE))  # (J * C, 1)
        temporal = torch.view_as_complex(leaky_relu(self.temporal, LEAKY_SLOPE))  # (T / 2 + 1,)
        if torch.compiler.is_exporting():
            plane = _filter_by_matrices(plane, spatial, temporal)
        else:
            spectrum = torch.fft.rfft2(plane, norm="ortho") * (spatial * temporal)
            plane = torch.fft.irfft2(spectrum, (joints * channels, frames), norm="ortho")
        return plane.view(-1, joints, channels, frames).permute(1, 0, 3, 2).to(x.dtype)


def _filter_by_matrices(plane: Tensor, spatial: Tensor, temporal: Tensor) -> Tensor:
    """The same filter as constant matrices on either side: ONNX Runtime's FFT is very slow."""
    _, nodes, frames = plane.shape
    # Weighting frequencies is a circular convolution. Across the nodes, its kernel is complex.
    kernel = torch.view_as_real(torch.fft.ifft(spatial, dim=0))
    places = torch.arange(nodes)
    mixing = kernel[(places[:, None] - places) % nodes, 0]  # (nodes, nodes, 2)
    # Its imaginary part goes with the temporal weights times i.
    times_i = torch.view_as_complex(torch.view_as_real(temporal).flip(-1) * torch.tensor([-1, 1]))
    impulses = torch.fft.rfft(torch.eye(frames))
    real = torch.fft.irfft(impulses * temporal, frames)  # (T, T)
    imaginary = torch.fft.irfft(impulses * times_i, frames)
    return mixing[..., 0] @ (plane @ real) + mixing[..., 1] @ (plane @ imaginary)


class TemporalConv(nn.Module):
    """(J, N, T, width) -> the same shape: the ablation's stand-in for the frequency filter."""

    def __init__(self, width: int) -> None:
        super().__init__()
        padding = (0, KERNEL_FRAMES // 2)
        self.conv = nn.Conv2d(width, width, (1, KERNEL_FRAMES), padding=padding, bias=False)

    def forward(self, x: Tensor) -> Tensor:
        return self.conv(x.permute(0, 3, 1, 2)).permute(0, 2, 3, 1)


class Block(nn.Module):
    """One stage of one pathway, the paper's F-GCN block: (J, N, T, channels) -> (J, N, T, width).

    graph convolution -> x + frequency filter(x) -> BatchNorm, ReLU

    Args:
        parts: The pathway's body parts. No edge and no filter crosses from one to another.
        channels: Of each joint, coming in.
        width: Of each joint, going out.
        frames: T.
        frequency: False filters by a convolution over time.
    """

    def __init__(
        self, parts: Parts, channels: int, width: int, frames: int, frequency: bool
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
        parts = zip(self.filters, x.split(self.sizes), strict=True)
        x = x + torch.cat([own_filter(part) for own_filter, part in parts])
        return self.norm(x.permute(0, 3, 1, 2)).relu().permute(0, 2, 3, 1)


class FPGCN(nn.Module):
    """(N, T, J, C) -> (N, 256).

    embedding -> whole body, `width` wide    -> block -+-> block -> dense -> mean and peak over time
              -> two halves, half as wide    -> block -+-> block ->
              -> five parts, a quarter       -> block -+-> block ->

    At each +, a pathway gains the features of the next coarser one.

    Args:
        joints: Their names, which give the bones and the parts.
        channels: C.
        frames: T.
        width: The channels of each joint in the whole-body pathway.
        stages: The blocks in each pathway.
        pyramid: False keeps the whole-body pathway alone, the paper's F-GCN ablation.
        frequency: False puts convolutions over time in the filters' place, its P-GCN ablation.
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
        levels = pyramid_levels(joints) if pyramid else pyramid_levels(joints)[:1]
        whole_body = levels[0][0]
        self.order = [joints.index(joint) for joint in whole_body]
        widths = [width // 2**level for level in range(len(levels))]
        joined_widths = [width] + [coarser + own for coarser, own in pairwise(widths)]
        steps, step_channels = frames // FRAMES_PER_STEP, FRAMES_PER_STEP * channels

        # Each joint has its own way in, so that later layers can tell the joints apart.
        self.embedding = nn.Parameter(
            torch.randn(len(joints), step_channels, width) / step_channels**0.5
        )
        self.stages: Any = nn.ModuleList(
            nn.ModuleList(
                Block(parts, width if stage == 0 else joined, own, steps, frequency)
                for parts, joined, own in zip(levels, joined_widths, widths, strict=True)
            )
            for stage in range(stages)
        )
        self.readout = nn.Sequential(
            nn.Linear(len(joints) * sum(widths), READOUT_WIDTH, bias=False),
            nn.BatchNorm1d(READOUT_WIDTH),
            nn.ReLU(),
        )

    def forward(self, windows: Tensor) -> Tensor:
        embedded = self._embed(windows)
        first, *later = self.stages
        pathways = [block(embedded) for block in first]
        for stage in later:
            joined = [pathways[0], *(torch.cat(pair, -1) for pair in pairwise(pathways))]
            pathways = [block(x) for block, x in zip(stage, joined, strict=True)]
        body = torch.cat(pathways, -1).permute(1, 2, 0, 3).flatten(2)  # (N, T / 2, J * widths)
        body = self.readout(body.flatten(0, 1)).unflatten(0, body.shape[:2])  # (N, T / 2, 128)
        return torch.cat([body.mean(1), body.amax(1)], dim=1)

    def _embed(self, windows: Tensor) -> Tensor:
        """(N, T, J, C) -> (J, N, T / 2, width), with each part's joints together."""
        x = windows.permute(2, 0, 1, 3)[self.order]
        joints, step_channels, width = self.embedding.shape
        steps = windows.shape[1] // FRAMES_PER_STEP
        x = x[:, :, : steps * FRAMES_PER_STEP].reshape(joints, -1, step_channels)
        return (x @ self.embedding).view(joints, -1, steps, width)
