"""The GAF paper's base learners. Each takes series already scaled to [-1, 1]."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gaitzoo.nets.fields import gadf, gasf, gef, no_field


class AttendedPair(nn.Module):
    """Two branches' vectors (N, E) -> (N, E), by multi-head attention between them."""

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.heads = heads
        self.inward, self.outward = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.norm = nn.BatchNorm1d(width)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        pair = torch.stack([first, second], dim=1)
        query, key, value = (
            self.inward(pair).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        )
        weights = (query @ key.mT / query.shape[-1] ** 0.5).softmax(-1)
        return self.norm(
            (pair + self.outward((weights @ value).transpose(1, 2).flatten(2))).mean(1)
        )


class FieldRNN(nn.Module):
    """(N, features, phases) -> (N, 2 * hidden).

    chosen features, end to end -> GASF -> BiGRU over its rows  -> mean \\
                                -> GEF  -> BiLSTM over its rows -> max  -> attention
    """

    def __init__(
        self,
        chosen: Sequence[int],
        phases: int,
        hidden: int,
        layers: int,
        row_step: int,
        fields: bool,
    ) -> None:
        super().__init__()
        self.chosen, self.row_step = list(chosen), row_step
        self.fields = (gasf, gef) if fields else (no_field, no_field)
        self.gru, self.lstm = (
            kind(len(chosen) * phases, hidden, layers, batch_first=True, bidirectional=True)
            for kind in (nn.GRU, nn.LSTM)
        )
        self.attention = AttendedPair(2 * hidden, heads=4)

    def forward(self, features: Tensor) -> Tensor:
        series = features[:, self.chosen].flatten(1)
        angular, energy = (field(series, self.row_step) for field in self.fields)
        return self.attention(self.gru(angular)[0].mean(1), self.lstm(energy)[0].amax(1))


class FieldCNN(nn.Module):
    """(N, series, L) -> (N, 64). Each series' GADF, and its GASF, is a channel of one branch.

    5x5 convolution, stride 2 -> 1x1 -> BatchNorm, ReLU -> 3x3 max-pool, stride 2 -> linear
    """

    def __init__(self, series: int, length: int, filters: int, row_step: int, fields: bool) -> None:
        super().__init__()
        self.row_step = row_step
        self.fields = (gadf, gasf) if fields else (no_field, no_field)
        pooled = -(-length // 4) * -(-length // (4 * row_step))
        self.branches = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(series, filters, 5, stride=2, padding=2),
                nn.Conv2d(filters, filters, 1, bias=False),
                nn.BatchNorm2d(filters),
                nn.ReLU(),
                nn.MaxPool2d(3, stride=2, padding=1),
                nn.Flatten(),
                nn.Dropout(0.2),
                nn.Linear(filters * pooled, 64),
            )
            for _ in self.fields
        )
        self.attention = AttendedPair(64, heads=2)

    def forward(self, series: Tensor) -> Tensor:
        pictures = (
            f(series, self.row_step).contiguous(memory_format=torch.channels_last)
            for f in self.fields
        )
        return self.attention(*(net(x) for net, x in zip(self.branches, pictures, strict=True)))
