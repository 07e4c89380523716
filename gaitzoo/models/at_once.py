"""Learning with no gradients: a scikit-learn head, fitted to all the samples at once."""

import torch
from torch import Tensor, nn

from gaitzoo.models.base import GaitModel
from gaitzoo.models.batch import AnyBatch, Batch
from gaitzoo.models.task import Task
from gaitzoo.nets.heads import SVM, Forest, Linear
from gaitzoo.recordings import Array


class FittedAtOnce(GaitModel):
    """One epoch gathers the samples. The head is fitted on its last batch, before validation.

    A subclass sets `head`, and provides `features` and `fit_features`. The arguments are those of
    `GaitModel`.
    """

    trainer_needs = {"max_epochs": 1, "check_val_every_n_epoch": 1, "precision": "32"}
    distributable = False
    learns_by_steps = False

    head: SVM | Forest | Linear

    def __init__(self, task: Task, encoder: nn.Module | None = None, augmented: int = 0) -> None:
        super().__init__(task, encoder, augmented)
        self.automatic_optimization = False
        self._gathered: list[tuple[Tensor, Tensor]] = []

    def fit_features(self, encoded: Array) -> None:
        """Fit whatever `features` does to the training samples, as the encoder gives them."""
        raise NotImplementedError

    def classify(self, features: Tensor) -> Tensor:
        """The head's outputs. People are matched by the features, so for identity it has none."""
        return features if self.target.name == "identity" else self.head(features)

    def training_step(self, batch: AnyBatch, batch_idx: int) -> None:
        """Keep the batch's samples, and after the last batch fit the head to them all."""
        labels = self.target.as_truth(batch[1]).cpu()
        if isinstance(batch, Batch) and self.encoder:  # its copies were made as they were cached
            self._gathered.append((batch.x.cpu(), labels))
        else:
            for copy in range(max(self.copies, self.sides)):
                encoded = self.encode(batch[0], copy).cpu()
                self._gathered.append((encoded, self.labels_of_copy(labels, copy)))
        self.optimizers().step()  # type: ignore[union-attr]
        if self.is_last_batch(batch_idx):
            self._fit_head()

    def _fit_head(self) -> None:
        encoded, labels = (torch.cat(part) for part in zip(*self._gathered, strict=True))
        self._gathered = []
        self.fit_features(encoded.float().numpy())
        if self.target.name == "identity":
            return
        features = self.features(encoded.to(self.device).float()).cpu().numpy()
        class_weights = self.target.weights(torch.arange(self.target.size))
        self.head.fit(features, labels.numpy(), class_weights.numpy())

    def configure_optimizers(self) -> torch.optim.Optimizer:
        # It changes nothing, but with no optimiser to step, Lightning writes no checkpoint.
        return torch.optim.SGD([torch.zeros(1, requires_grad=True)])
