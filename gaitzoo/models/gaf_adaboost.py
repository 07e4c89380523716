"""Two boosted ensembles of networks that look at Gramian angular fields (GAFs) of series."""

from collections.abc import Callable
from typing import Annotated

import numpy as np
import torch
from pydantic import Field, PositiveInt
from torch import Tensor, nn

from gaitzoo.gait.features import FEATURES, KINEMATIC
from gaitzoo.inputs import CycleFeatures, SoundSeries
from gaitzoo.inputs.sounds import SERIES
from gaitzoo.models.boosting import MOST_MEMBERS, Boosted
from gaitzoo.models.task import Task
from gaitzoo.nets.gaf import FieldCNN, FieldRNN

Members = Annotated[int, Field(ge=1, le=MOST_MEMBERS)]

RANGE_QUANTILES = (0.005, 0.995)  # so that a few wild samples do not set a series' range
RANGE_SAMPLES = 20_000  # enough to find those quantiles
# How far training varies a series: its amplitude as a share of itself, and its offset and its noise
# as shares of its range.
GAIN, OFFSET, NOISE = 0.2, 0.08, 0.04
TRADED_PAIRS = 2  # of features, that each later skeleton member exchanges


class TrainingRange(nn.Module):
    """Series (N, S, L) to [-1, 1]. Scaling each sample by its own range would erase amplitude.

    Any series past the first S are noisy copies for training, and are dropped.
    """

    low: Tensor
    high: Tensor

    def __init__(self, series: int) -> None:
        super().__init__()
        self.register_buffer("low", -torch.ones(series, 1))
        self.register_buffer("high", torch.ones(series, 1))

    def fit(self, x: Tensor) -> None:
        """Take each series' range from these training samples."""
        x = x[:, : len(self.low)]
        low, high = np.quantile(x.cpu().numpy(), RANGE_QUANTILES, axis=(0, 2))[..., None]
        self.low.copy_(torch.tensor(low))
        self.high.copy_(torch.tensor(high + 1e-6))

    def forward(self, x: Tensor) -> Tensor:
        x = x[:, : len(self.low)]
        return (2 * (x - self.low) / (self.high - self.low) - 1).clamp(-1, 1)


class _GafEnsemble(Boosted):
    """Members that share one scaling of their `series` to the training range."""

    def __init__(
        self,
        task: Task,
        make: Callable[[int], nn.Module],
        members: int,
        patience: int,
        circle_map: bool,
        series: int,
    ) -> None:
        scale = TrainingRange(series)
        super().__init__(
            task, lambda k: nn.Sequential(scale, make(k)), members, patience, circle_map
        )
        self.scale = scale

    def on_train_start(self) -> None:
        super().on_train_start()
        if not self.trainer.global_step:
            every = 1 + len(self.progress["weights"]) // RANGE_SAMPLES
            x = torch.cat([samples[::every] for samples in self.training_samples()])
            self.scale.fit(torch.cat([self.encode(x, side) for side in range(self.sides)]))

    def augment(self, samples: Tensor) -> Tensor:
        """Each series gains an offset, a change of amplitude and a little noise."""
        span = self.scale.high - self.scale.low
        offset, gain = samples.new_empty(2, *samples.shape[:2], 1).uniform_(-1, 1)
        swing = samples - samples.mean(2, keepdim=True)
        noise = torch.empty_like(samples).uniform_(-1, 1)
        return samples + GAIN * gain * swing + span * (OFFSET * offset + NOISE * noise)


class GafAdaBoostSkeleton(_GafEnsemble):
    """Recurrent networks on fields of a gait cycle's features.

    The first member sees the 12 kinematic features. Each later one trades four for others.

    Args:
        task: What it is built for.
        members: How many networks it may train.
        patience: It stops once this many in a row have not lowered the training error.
        circle_map: Whether to perturb the samples' first weights.
        fields: False shows the networks the raw series.
        hidden: The width of each recurrent layer, in each direction.
        layers: How many of them there are.
        row_step: Keep every so many rows of a field.
    """

    default_input = CycleFeatures()

    def __init__(
        self,
        task: Task,
        members: Members = MOST_MEMBERS,
        patience: PositiveInt = 2,
        circle_map: bool = True,
        fields: bool = True,
        hidden: Annotated[int, Field(ge=2, multiple_of=2)] = 64,
        layers: PositiveInt = 2,
        row_step: PositiveInt = 1,
    ) -> None:
        def make(member: int) -> nn.Module:
            phases = task.input.shape[1]
            return FieldRNN(_features_of(member), phases, hidden, layers, row_step, fields)

        super().__init__(task, make, members, patience, circle_map, task.input.shape[0])


def _features_of(member: int) -> list[int]:
    """The places among FEATURES of those that a member sees. Left and right stay in pairs."""
    chosen = list(range(len(KINEMATIC)))
    if member == 0:
        return chosen
    pairs, others = len(KINEMATIC) // 2, len(FEATURES) - len(KINEMATIC)
    for trade in range(TRADED_PAIRS):
        given_up = 2 * ((member + trade * pairs // TRADED_PAIRS) % pairs)
        taken = len(KINEMATIC) + 2 * (TRADED_PAIRS * (member - 1) + trade) % others
        chosen[given_up : given_up + 2] = taken, taken + 1
    return chosen


class GafAdaBoostAudio(_GafEnsemble):
    """Two-branch convolutional networks on fields of a sound's features.

    Args:
        task: What it is built for.
        members: How many networks it may train.
        patience: It stops once this many in a row have not lowered the training error.
        circle_map: Whether to perturb the samples' first weights.
        fields: False shows the networks the raw series.
        filters: In each convolution.
        row_step: Keep every so many rows of a field.
    """

    default_input = SoundSeries()

    def __init__(
        self,
        task: Task,
        members: Members = MOST_MEMBERS,
        patience: PositiveInt = 2,
        circle_map: bool = True,
        fields: bool = True,
        filters: PositiveInt = 32,
        row_step: PositiveInt = 1,
    ) -> None:
        length = task.input.shape[1]
        super().__init__(
            task,
            lambda _: FieldCNN(SERIES, length, filters, row_step, fields),
            members,
            patience,
            circle_map,
            SERIES,
        )

    def augment(self, samples: Tensor) -> Tensor:
        """Each window is heard as it was recorded or as one of its noisy copies, and varied."""
        copies = samples.unflatten(1, (-1, SERIES))
        if copies.shape[1] > 1:
            windows = torch.arange(len(samples), device=samples.device)
            samples = copies[windows, torch.randint_like(windows, copies.shape[1])]
        return super().augment(samples)
