"""Learning with no gradients: frozen backbones side by side, PCA, and a scikit-learn head."""

from typing import Annotated, Literal

import torch
from pydantic import Field, NonNegativeInt, PositiveFloat, PositiveInt
from torch import Tensor, nn

from gaitzoo.inputs import Templates
from gaitzoo.models.at_once import FittedAtOnce
from gaitzoo.models.picture_augment import augment_pictures
from gaitzoo.models.task import Task
from gaitzoo.nets.backbone import Backbone
from gaitzoo.nets.heads import PCA, SVM, Forest
from gaitzoo.recordings import Array

PAPER_C = {"linear": 2.0, "rbf": 10.0, "poly": 5.0}


class SideBySide(nn.ModuleList):
    """Pictures -> every backbone's pooled features, each scaled to unit length, concatenated."""

    def forward(self, pictures: Tensor) -> Tensor:
        return torch.cat([nn.functional.normalize(net(pictures)) for net in self], dim=1)


class BackboneSvm(FittedAtOnce):
    """Frozen backbones' features, reduced by PCA and classified by an SVM or a random forest.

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
        with torch.no_grad():
            self.pca = PCA(self.encode(self.example(1)).shape[1], variance)
        self.head = (
            Forest(task.num_classes, trees)
            if head == "forest"
            else SVM(task.num_classes, head, c or PAPER_C[head], degree)
        )

    def augment(self, samples: Tensor) -> Tensor:
        return augment_pictures(samples)

    def features(self, encoded: Tensor) -> Tensor:
        return self.pca(encoded)

    def fit_features(self, encoded: Array) -> None:
        self.pca.fit(encoded)
