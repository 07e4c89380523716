"""The base learners that the paper on Gramian angular fields (GAF) boosts.

Each turns series that are already scaled to [-1, 1] into two kinds of field, reads each kind in a
branch of its own, and joins the branches by attention. `fields.py` defines the fields.
"""

import math
from collections.abc import Sequence

import torch
from torch import Tensor, nn

from gaitzoo.nets.fields import gadf, gasf, gef, no_field

# The paper's sizes.
RNN_HEADS, CNN_HEADS = 4, 2
CNN_WIDTH = 64
CNN_DROPOUT = 0.2
CNN_SHRINKAGE = 4  # of each side of a field, by a convolution and a pooling of stride 2


class AttendedPair(nn.Module):
    """Two branches' vectors, each (N, width) -> (N, width).

    the pair -> pair + multi-head self-attention -> mean of the two -> BatchNorm

    Args:
        width: The length of each vector.
        heads: The number of attention heads, which must divide `width`.
    """

    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.multi_head = nn.utils.skip_init(nn.MultiheadAttention, width, heads)
        # The recipes were tuned with projections that start as `nn.Linear` does.
        bound = width**-0.5
        for parameter in self.multi_head.parameters():
            nn.init.uniform_(parameter, -bound, bound)
        self.norm = nn.BatchNorm1d(width)

    def forward(self, first: Tensor, second: Tensor) -> Tensor:
        pair = torch.stack([first, second])  # (2, N, width): a sequence of two
        attended, _ = self.multi_head(pair, pair, pair)
        return self.norm((pair + attended).mean(0))


class FieldRNN(nn.Module):
    """The learner for skeletons: (N, features, phases) -> (N, 2 * hidden).

    chosen features, end to end
        -> summation field (GASF) -> bidirectional GRU over its rows  -> mean -> attention
        -> energy field (GEF)     -> bidirectional LSTM over its rows -> max  ->

    Args:
        chosen: Which of the features make the series.
        phases: The points of a gait cycle at which each feature is given.
        hidden: The width of each recurrent layer, in each direction.
        layers: The depth of the GRU, and of the LSTM.
        row_step: Read every so many rows of a field.
        fields: False shows both branches the series itself.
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
        length = len(chosen) * phases
        self.gru = nn.GRU(length, hidden, layers, batch_first=True, bidirectional=True)
        self.lstm = nn.LSTM(length, hidden, layers, batch_first=True, bidirectional=True)
        self.attention = AttendedPair(2 * hidden, RNN_HEADS)

    def forward(self, features: Tensor) -> Tensor:
        series = features[:, self.chosen].flatten(1)  # (N, L)
        angular, energy = (field(series, self.row_step) for field in self.fields)  # (N, rows, L)
        angular_states, _ = self.gru(angular)  # (N, rows, 2 * hidden)
        energy_states, _ = self.lstm(energy)
        return self.attention(angular_states.mean(1), energy_states.amax(1))


class FieldCNN(nn.Module):
    """The learner for sound: (N, series, length) -> (N, 64).

    each series, as one channel
        -> difference field (GADF) -> branch -> attention
        -> summation field (GASF)  -> branch ->

    branch: 5x5 convolution, stride 2 -> 1x1 convolution -> BatchNorm, ReLU
        -> 3x3 max-pool, stride 2 -> linear

    Args:
        series: How many series a sample has.
        length: The points in each.
        filters: The channels of each convolution.
        row_step: Keep every so many rows of a field.
        fields: False shows both branches the series themselves.
    """

    def __init__(self, series: int, length: int, filters: int, row_step: int, fields: bool) -> None:
        super().__init__()
        self.row_step = row_step
        self.fields = (gadf, gasf) if fields else (no_field, no_field)
        pooled_rows = math.ceil(length / (CNN_SHRINKAGE * row_step))
        pooled_columns = math.ceil(length / CNN_SHRINKAGE)
        self.branches = nn.ModuleList(
            nn.Sequential(
                nn.Conv2d(series, filters, 5, stride=2, padding=2),
                nn.Conv2d(filters, filters, 1, bias=False),
                nn.BatchNorm2d(filters),
                nn.ReLU(),
                nn.MaxPool2d(3, stride=2, padding=1),
                nn.Flatten(),
                nn.Dropout(CNN_DROPOUT),
                nn.Linear(filters * pooled_rows * pooled_columns, CNN_WIDTH),
            )
            for _ in self.fields
        )
        self.attention = AttendedPair(CNN_WIDTH, CNN_HEADS)

    def forward(self, series: Tensor) -> Tensor:
        vectors = []
        for field, branch in zip(self.fields, self.branches, strict=True):
            picture = field(series, self.row_step)  # (N, series, rows, length)
            vectors.append(branch(picture.contiguous(memory_format=torch.channels_last)))
        return self.attention(*vectors)
