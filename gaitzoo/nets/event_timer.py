"""The network that times gait events. `gait/events/timing.py` runs its weights in NumPy."""

import torch
from torch import Tensor, nn

from gaitzoo.gait.events.timing import DILATIONS, SHIFT_FRAMES, VOTING_FRAMES


class EventTimerNet(nn.Module):
    """Windows (N, T, C) around candidates -> (N,) frames from each one's middle to its event.

    standardise -> linear, ReLU -> 4 x (dilated convolution over time, ReLU, residual)
        -> each frame votes: a weight, and how far off the event is -> the votes' weighted mean

    The mean can fall between frames, and beyond the end of a recording.

    Args:
        mean: (C,), of the training windows.
        spread: (C,): their standard deviation.
        width: The channels of each layer.
    """

    mean: Tensor
    spread: Tensor

    def __init__(self, mean: Tensor, spread: Tensor, width: int) -> None:
        super().__init__()
        self.register_buffer("mean", mean)
        self.register_buffer("spread", spread)
        self.stem = nn.Linear(len(mean), width)
        self.layers = nn.ModuleList(nn.Linear(3 * width, width) for _ in DILATIONS)
        self.head = nn.Linear(width, 4)  # a vote for an off, and one for a strike

    def forward(self, windows: Tensor, are_strikes: Tensor) -> Tensor:
        x = self.stem((windows - self.mean) / self.spread).relu()
        for layer, step in zip(self.layers, DILATIONS, strict=True):
            before, now, after = x[:, : -2 * step], x[:, step:-step], x[:, 2 * step :]
            x = now + layer(torch.cat([before, now, after], -1)).relu()
        for_offs, for_strikes = self.head(x).chunk(2, dim=-1)
        weights, shifts = torch.where(are_strikes[:, None, None], for_strikes, for_offs).unbind(-1)
        voters = torch.arange(-VOTING_FRAMES, VOTING_FRAMES + 1, device=x.device)
        return (weights.softmax(1) * (voters + SHIFT_FRAMES * shifts)).sum(1)
