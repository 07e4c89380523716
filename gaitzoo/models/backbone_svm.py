"""Learning with no gradients: frozen backbones side by side, PCA, and a scikit-learn head."""

from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from gaitzoo.inputs import Templates
from gaitzoo.models.base import GaitModel
from gaitzoo.models.batch import AnyBatch, Batch
from gaitzoo.models.picture_augment import augment_pictures
from gaitzoo.models.task import Task
from gaitzoo.nets.backbone import Backbone
from gaitzoo.nets.heads import PCA, SVM, Forest

PAPER_C = {"linear": 2.0, "rbf": 10.0, "poly": 5.0}


class SideBySide(nn.ModuleList):
    """Pictures -> every backbone's pooled features, each scaled to unit length, concatenated."""

    def forward(self, pictures: Tensor) -> Tensor:
        return torch.cat([nn.functional.normalize(net(pictures)) for net in self], dim=1)


class BackboneSvm(GaitModel):
    """Frozen backbones' features, reduced by PCA and classified by an SVM or a random forest.

    One epoch gathers the features. The head is fitted on its last batch, before validation.

    Args:
        task: What it is built for.
        backbones: Names from timm, each optionally with `=FILE` or `=random` for its weights.
        variance: The share of the features' variance that the PCA keeps.
        head: The kernel of a one-against-all support vector machine (SVM), or a forest.
        c: The SVM's cost of an error. By default, the paper's for that kernel.
        degree: Of the polynomial kernel.
        trees: In the forest.
        augmented_copies: How many warped copies of each sample to train on.
    """

    default_input = Templates(template="gei", overlap=True)
    accepts = ("frames", "log-mel")
    trainer_needs = {"max_epochs": 1, "check_val_every_n_epoch": 1, "precision": "32"}
    distributable = False

    def __init__(
        self,
        task: Task,
        backbones: Annotated[tuple[str, ...], Field(min_length=1)] = (
            "mobilenetv1_100",
            "legacy_xception",
        ),
        variance: Annotated[float, Field(gt=0, lt=1)] = 0.9,
        head: Literal["linear", "rbf", "poly", "forest"] = "linear",
        c: PositiveFloat | None = None,
        degree: PositiveInt = 3,
        trees: PositiveInt = 200,
        augmented_copies: NonNegativeInt = 0,
    ) -> None:
        encoder = SideBySide(Backbone(name, pooled=True) for name in backbones)
        super().__init__(task, encoder, augmented_copies)
        self.automatic_optimization = False
        with torch.no_grad():
            self.pca = PCA(self.encode(self.example(1)).shape[1], variance)
        self.head: SVM | Forest = (
            Forest(task.num_classes, trees)
            if head == "forest"
            else SVM(task.num_classes, head, c or PAPER_C[head], degree)
        )
        self._gathered: list[tuple[Tensor, Tensor]] = []

    def augment(self, samples: Tensor) -> Tensor:
        return augment_pictures(samples)

    def features(self, encoded: Tensor) -> Tensor:
        return self.pca(encoded)

    def classify(self, features: Tensor) -> Tensor:
        return self.head(features)

    def training_step(self, batch: AnyBatch, batch_idx: int) -> None:
        """Keep the batch's features, and after the last batch fit the head to them all."""
        labels = batch[1].long().cpu()
        if isinstance(batch, Batch):
            self._gathered.append((batch.x.cpu(), labels))
        else:
            for copy in range(self.copies):
                encoded = self.encode(batch[0], copy).cpu()
                self._gathered.append((encoded, self.labels_of_copy(labels, copy)))
        self.optimizers().step()  # type: ignore[union-attr]
        if self.trainer.is_last_batch or batch_idx + 1 == self.trainer.num_training_batches:
            self._fit_head()

    def _fit_head(self) -> None:
        encoded, labels = (torch.cat(part) for part in zip(*self._gathered, strict=True))
        self._gathered = []
        self.pca.fit(encoded.float().numpy())
        features = self.pca(encoded.to(self.device).float()).cpu().numpy()
        class_weights = self.target.weights(torch.arange(self.target.size))
        self.head.fit(features, labels.numpy(), class_weights.numpy())

    def configure_optimizers(self) -> torch.optim.Optimizer:
        # It changes nothing, but with no optimiser to step, Lightning writes no checkpoint.
        return torch.optim.SGD([torch.zeros(1, requires_grad=True)])
