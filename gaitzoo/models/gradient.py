"""Learning by gradient descent."""

from typing import Any

import torch
from torch import Tensor, nn

from gaitzoo.models.base import GaitModel
from gaitzoo.models.batch import AnyBatch, Batch
from gaitzoo.models.optimizing import batch_loss, in_evaluation, normalising, scheduled
from gaitzoo.models.pretraining import Pretraining
from gaitzoo.models.task import Task

# A sample without a label takes the model's own answer as its label, once that is this sure.
LEAST_PROBABILITY_OF_A_GUESS = 0.9


class Classifier(GaitModel):
    """Any network from samples to features, with the target's head on top.

    Args:
        task: What it is built for.
        net: From a batch of samples, or of the encoder's outputs, to features (N, E).
        encoder: A frozen part before `net`, whose output is cached.
        augmented: How many augmented copies of each sample that cache holds.
        dropout: The share of the features that training drops before the head.

    Attributes:
        pretraining: What it is taught besides its target, while a recipe that asks for it trains.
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
        self.feature_count = width
        self.pretraining: Pretraining | None = None

    @property
    def learns_without_labels(self) -> bool:
        """It learns classes by augmenting them, which a cached encoder does only a few times."""
        return self.encoder is None and self.target.name == "classes"

    def features(self, encoded: Tensor) -> Tensor:
        return self.net(encoded)

    def classify(self, features: Tensor) -> Tensor:
        return self.classifier(features)

    def training_step(self, batch: AnyBatch, batch_idx: int) -> Tensor:
        """The weighted loss of a varied batch. It is logged as `train_loss`."""
        if isinstance(batch, Batch):
            batch = self._with_guessed_labels(batch)
            batch = self.pretraining.with_impaired(batch) if self.pretraining else batch
        x, labels = self.varied(batch)
        with normalising(self, len(x)):
            features = self.features(x)
            logits = self.classify(features)
        smoothing = self.task.optimizer.label_smoothing
        loss = batch_loss(
            self.target.losses(logits, labels, smoothing), self.target.weights(labels)
        )
        if self.pretraining and isinstance(batch, Batch):
            loss = loss + self.pretraining.loss(features, batch, smoothing)
        self.log_loss(loss, batch_idx)
        return loss

    def _with_guessed_labels(self, batch: Batch) -> Batch:
        """Give samples that have no label the model's own answer, or drop them if it is unsure.

        Training then asks for the same answer once they are varied (FixMatch: Sohn et al. 2020).
        """
        unlabelled = ~self.target.is_known(batch.labels)
        if not unlabelled.any():
            return batch
        with torch.no_grad(), in_evaluation(self):
            probabilities, guesses = self(batch.x[unlabelled]).softmax(1).max(1)
        is_sure = probabilities >= LEAST_PROBABILITY_OF_A_GUESS
        if unlabelled.all():  # a step needs a sample
            is_sure[probabilities.argmax()] = True
        labels = batch.labels.index_put((unlabelled,), guesses.where(is_sure, -1))
        return batch._replace(labels=labels).only(labels >= 0)

    def configure_optimizers(self) -> Any:
        """The task's optimiser, with one cycle of the learning rate over the whole fit."""
        open_ended = self.trainer.max_epochs in (None, -1)
        steps = self.trainer.max_steps if open_ended else self.trainer.estimated_stepping_batches
        return scheduled(self.task.optimizer, self.parameters(), steps)
