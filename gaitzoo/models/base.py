"""What the zoo expects of a model, whichever way it learns."""

from collections.abc import Sequence
from typing import Any, ClassVar, NamedTuple

import torch
from pytorch_lightning import LightningModule
from torch import Tensor, nn

from gaitzoo.inputs import Input
from gaitzoo.models.task import Task


class Batch(NamedTuple):
    """For a model with an encoder, `x` holds its output; otherwise the samples."""

    x: Tensor
    labels: Tensor
    indices: Tensor  # places in the split, for models that weight samples


class GaitModel(LightningModule):
    """samples -> `encoder` -> `features` -> `classify` -> logits.

    An encoder is frozen, so its output is computed once and cached, for `copies` fixed variants
    of each sample. A model without one has its batches varied as it trains.
    """

    default_input: ClassVar[Input]
    accepts: ClassVar[tuple[str, ...]] = ()  # input kinds besides the default's
    default_classes: ClassVar[int] = 6
    trainer_needs: ClassVar[dict[str, Any]] = {}
    distributable: ClassVar[bool] = True

    def __init__(self, task: Task, encoder: nn.Module | None = None, augmented: int = 0) -> None:
        super().__init__()
        self.task, self.encoder = task, encoder
        self.sides = 2 if task.mirrored_classes else 1
        self.copies = self.sides + augmented if encoder else 1
        self.scored_sides = self.sides  # with 2, each prediction is averaged with its mirror's
        self.class_weights = torch.ones(task.num_classes)

    def weigh_classes(self, labels: Tensor) -> None:
        """Set `class_weights` so that each class of these training labels weighs the same in all.

        The weights' mean over the labels is 1. The DataModule calls this before training.
        """
        if not self.task.balance_classes:
            return
        counts = torch.bincount(labels, minlength=self.task.num_classes).float()
        if self.task.mirrored_classes and not self.encoder:  # half are mirrored as it trains
            counts = (counts + counts[list(self.task.mirrored_classes)]) / 2
        present = counts > 0
        self.class_weights = torch.where(present, counts[present].mean() / counts, 1)

    def features(self, encoded: Tensor) -> Tensor:
        """(N, E): what the classifier sees, and what `embed` returns."""
        raise NotImplementedError

    def classify(self, features: Tensor) -> Tensor:
        """(N, classes): logits from features."""
        raise NotImplementedError

    def augment(self, samples: Tensor) -> Tensor:
        """Random changes to a batch that keep its labels."""
        return samples

    def example(self, count: int = 2) -> Tensor:
        """Random samples of the input's shape and type."""
        input = self.task.input
        values = torch.rand(count, *input.shape, device=self.device)
        return (255 * values).byte() if input.dtype == "uint8" else values

    def encode(self, samples: Tensor, copy: int = 0) -> Tensor:
        """Copy 0 is the samples as they are; odd copies are mirrored; later ones are augmented."""
        samples = samples.float()
        if copy % self.sides:
            samples = self.task.input.mirror(samples)
        if copy >= self.sides:
            samples = self.augment(samples)
        # Rounded as the cache rounds it, so that training and prediction see the same numbers.
        return self.encoder(samples).half().float() if self.encoder else samples

    def labels_of_copy(self, labels: Tensor, copy: Tensor | int) -> Tensor:
        """The labels of a copy of some samples. In a mirrored one, sides trade places."""
        if not self.task.mirrored_classes:
            return labels
        mirrored = labels.new_tensor(self.task.mirrored_classes)[labels]
        return torch.where(torch.as_tensor(copy, device=labels.device) % 2 == 1, mirrored, labels)

    def varied(self, batch: Batch) -> tuple[Tensor, Tensor]:
        """A training batch's inputs and labels, half of them mirrored and all augmented."""
        x, labels = batch.x.float(), batch.labels
        if self.encoder:
            return x, labels
        with torch.autocast(self.device.type, enabled=False):
            if self.sides == 2:
                flip = torch.rand(len(x), device=x.device) < 0.5
                x = x.index_put((flip,), self.task.input.mirror(x[flip]))
                labels = self.labels_of_copy(labels, flip.long())
            return self.augment(x), labels

    def judge(self, sides: Sequence[Tensor]) -> tuple[Tensor, Tensor]:
        """Logits and embeddings from encoded copy 0 and, if it is scored too, copy 1."""
        features = [self.features(side) for side in sides]
        logits = [self.classify(each) for each in features]
        if len(sides) == 2:
            logits[1] = logits[1][:, list(self.task.mirrored_classes or ())]
        return torch.stack(logits).mean(0), torch.stack(features).mean(0)

    def read_out(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        """Logits and embeddings of samples, averaged with their mirror images' if scored."""
        return self.judge([self.encode(samples, side) for side in range(self.scored_sides)])

    def forward(self, samples: Tensor) -> Tensor:
        return self.read_out(samples)[0]

    def predict_step(self, batch: Batch, batch_idx: int = 0) -> Tensor:
        return self.classify(self.features(batch.x.float()))

    def validation_step(self, batch: Batch, batch_idx: int) -> None:
        self._log_accuracy("val_accuracy", batch)

    def test_step(self, batch: Batch, batch_idx: int) -> None:
        self._log_accuracy("test_accuracy", batch)

    def _log_accuracy(self, name: str, batch: Batch) -> None:
        right = self.predict_step(batch).argmax(1) == batch.labels
        self.log(name, right.float().mean(), batch_size=len(right), sync_dist=True)
