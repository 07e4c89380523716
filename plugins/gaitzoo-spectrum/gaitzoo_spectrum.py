"""A perceptron on how strongly each joint moves at each frequency."""

import torch
from torch import Tensor, nn

import gaitzoo


class Spectrum(nn.Module):
    def __init__(self, frequencies: int) -> None:
        super().__init__()
        self.frequencies = frequencies

    def forward(self, windows: Tensor) -> Tensor:  # (N, frames, joints, 3)
        return torch.fft.rfft(windows, dim=1)[:, : self.frequencies].abs().flatten(1)


class SpectrumMlp(gaitzoo.Classifier):
    default_input = gaitzoo.inputs.SkeletonWindows()

    def __init__(self, task: gaitzoo.Task, frequencies: int = 8, width: int = 64) -> None:
        _, joints, dimensions = task.input.shape
        dense = nn.Linear(frequencies * joints * dimensions, width)
        super().__init__(task, nn.Sequential(Spectrum(frequencies), dense, nn.ReLU()))
