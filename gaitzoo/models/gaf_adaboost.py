"""The GAF paper's two ensembles."""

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
        x = x[:, : len(self.low)]
        low, high = np.quantile(x.cpu().numpy(), [0.005, 0.995], axis=(0, 2))[..., None]
        self.low.copy_(torch.tensor(low))
        self.high.copy_(torch.tensor(high + 1e-6))

    def forward(self, x: Tensor) -> Tensor:
        x = x[:, : len(self.low)]
        return (2 * (x - self.low) / (self.high - self.low) - 1).clamp(-1, 1)


class _GafEnsemble(Boosted):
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
            x = torch.cat(
                [
                    batch.x[:: 1 + len(self.progress["weights"]) // 20000]
                    for batch in self.training_batches()
                ]
            )
            self.scale.fit(torch.cat([self.encode(x, side) for side in range(self.sides)]))

    def augment(self, samples: Tensor) -> Tensor:
        """Each series gains an offset, a change of amplitude and a little noise."""
        span = self.scale.high - self.scale.low
        offset, gain = samples.new_empty(2, *samples.shape[:2], 1).uniform_(-1, 1)
        swing = samples - samples.mean(2, keepdim=True)
        noise = torch.empty_like(samples).uniform_(-1, 1)
        return samples + 0.2 * gain * swing + span * (0.08 * offset + 0.04 * noise)


class GafAdaBoostSkeleton(_GafEnsemble):
    """The first member sees the 12 kinematic features. Each later one trades four for others."""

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
        def make(k: int) -> nn.Module:
            chosen = list(range(len(KINEMATIC)))
            for pair in (0, 1) if k else ():
                place = 2 * ((k + 3 * pair) % 6)
                first = len(KINEMATIC) + (4 * (k - 1) + 2 * pair) % (len(FEATURES) - len(KINEMATIC))
                chosen[place : place + 2] = first, first + 1
            return FieldRNN(chosen, task.input.shape[1], hidden, layers, row_step, fields)

        super().__init__(task, make, members, patience, circle_map, task.input.shape[0])


class GafAdaBoostAudio(_GafEnsemble):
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
