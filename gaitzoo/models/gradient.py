"""Learning by gradient descent."""

from typing import Any

import torch
from torch import Tensor, nn

from gaitzoo.models.base import GaitModel
from gaitzoo.models.batch import AnyBatch
from gaitzoo.models.optimizing import batch_loss, normalising, scheduled
from gaitzoo.models.task import Task

LOG_EVERY = 50  # batches: logging costs as much as a small network's step


class Classifier(GaitModel):
    """Any network from samples to features, with the target's head on top.

    Args:
        task: What it is built for.
        net: From a batch of samples, or of the encoder's outputs, to features (N, E).
        encoder: A frozen part before `net`, whose output is cached.
        augmented: How many augmented copies of each sample that cache holds.
        dropout: The share of the features that training drops before the head.
    """

    def __init__(
        self,
        task: Task,
        net: nn.Module,
        *,
        encoder: nn.Module | None = None,
        augmented: int = 0,
        dropout: float = 0.1,
    ) -> None:
        super().__init__(task, encoder, augmented)
        self.net = net
        with torch.no_grad():
            width = net.eval()(self.encode(self.example(1))).shape[1]
        net.train()
        self.classifier = nn.Sequential(nn.Dropout(dropout), task.target.head(width))

    def features(self, encoded: Tensor) -> Tensor:
        return self.net(encoded)

    def classify(self, features: Tensor) -> Tensor:
        return self.classifier(features)

    def training_step(self, batch: AnyBatch, batch_idx: int) -> Tensor:
        """The weighted loss of a varied batch. It is logged as `train_loss`."""
        x, labels = self.varied(batch)
        with normalising(self, len(x)):
            logits = self.classify(self.features(x))
        losses = self.target.losses(logits, labels, self.task.optimizer.label_smoothing)
        loss = batch_loss(losses, self.target.weights(labels))
        if batch_idx % LOG_EVERY == 0:
            self.log(
                "train_loss",
                loss.detach(),
                on_step=False,
                on_epoch=True,
                batch_size=1,
                sync_dist=True,
            )
        return loss

    def configure_optimizers(self) -> Any:
        """The task's optimiser, with one cycle of the learning rate over the whole fit."""
        open_ended = self.trainer.max_epochs in (None, -1)
        steps = self.trainer.max_steps if open_ended else self.trainer.estimated_stepping_batches
        return scheduled(self.task.optimizer, self.parameters(), steps)
