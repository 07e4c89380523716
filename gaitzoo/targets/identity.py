"""The target that learns what sets people apart, so that it serves people whom it never saw."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Self

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.recordings import Array
from gaitzoo.targets.base import Decision
from gaitzoo.targets.calibration import Calibration, Declining, HeldOut
from gaitzoo.targets.classes import Classes
from gaitzoo.targets.matching import LEAST_PAIRS, Enrolled, Impostors, unit
from gaitzoo.targets.outputs import Outputs, class_prototypes, pool
from gaitzoo.targets.whitening import whitener

if TYPE_CHECKING:  # an export matches without torch
    from torch import Tensor, nn

PROJECTION = 64  # numbers, on which the loss is taken
TEMPERATURE = 0.1  # of the loss, as its authors chose it
PROTOTYPE_ROWS = 2000  # enough for a covariance of a few hundred features
SHRINKAGE = 0.02  # of the covariance within people
# Of the mean variance between people, added in every direction. The next people will differ in ways
# that a few dozen did not.
UNSEEN_VARIANCE = 0.1
WITHIN_A_WALK = 0.5  # how much its samples' differences count, since a walk's mean evens them out
# Of a recording's samples. The others lie farthest from anybody, as where a tracker lost the body.
KEPT_SHARE = 0.7


@dataclass(frozen=True)
class Identity(Classes):
    """An embedding in which one person's walks lie close together. It names nobody by itself.

    The head serves only the loss. What is matched is the features before it, less the ways in which
    one person's samples vary. Its `names` are the people of the data set, and no bundle keeps them.
    """

    name = "identity"

    @property
    def size(self) -> int:
        return PROJECTION

    def strata(self, rows: Sequence[Row], most: int) -> Sequence[Row]:
        """One group, so that a split holds out whole people."""
        return [replace(row, label="anyone") for row in rows]

    def head(self, features: int) -> nn.Module:
        from torch import nn

        return nn.Linear(features, PROJECTION)

    def mirror_truth(self, truth: Tensor) -> Tensor:
        return truth

    def mirror_logits(self, logits: Tensor) -> Tensor:
        return logits

    def weighted_for(self, truth: Tensor) -> Self:
        return self

    def weights(self, truth: Tensor) -> Tensor:
        return truth.float().new_ones(len(truth))

    def losses(self, logits: Tensor, truth: Tensor, smoothing: float = 0.0) -> Tensor:
        """The supervised contrastive loss (Khosla et al. 2020) of the batch, for every sample."""
        from pytorch_metric_learning.losses import SupConLoss

        return SupConLoss(TEMPERATURE)(logits.float(), truth).expand(len(truth))

    def batch_metrics(self, logits: Tensor, truth: Tensor) -> dict[str, Tensor]:
        return {}

    def prototype_rows(self, rows: Array, truth: Array) -> Array:
        return rows[:PROTOTYPE_ROWS]

    def prototypes(self, embeddings: Array, counts: Array, truth: Array) -> Array:
        """(1 + features, features): the mean sample, above the matrix that `for_matching` applies.

        It makes one person's variation alike in all directions, and then weights each direction by
        how much of its variance lies between people, as a linear discriminant analysis does.
        """
        people, person_of = np.unique(truth, return_inverse=True)
        walks = pool(embeddings, counts)
        means = class_prototypes(walks, person_of, len(people))
        between_walks = (walks - means[person_of]).repeat(counts, axis=0)
        within_walks = embeddings - walks.repeat(counts, axis=0)
        whiten = whitener(between_walks + WITHIN_A_WALK * within_walks, SHRINKAGE)
        centre = means.mean(0)
        apart = (means - centre) @ whiten
        between, directions = np.linalg.eigh(apart.T.astype(float) @ apart / len(people))
        between = between.clip(0) + UNSEEN_VARIANCE * (between.mean() or 1)
        matrix = whiten @ directions * np.sqrt(between / (between + 1))
        usual_length = np.linalg.norm((means - centre) @ matrix, axis=1).mean() or 1
        return np.vstack([centre, matrix / usual_length]).astype(np.float32)

    def for_matching(self, prototypes: Array, embeddings: Array, counts: Array) -> Array:
        """The mean of the samples that were tracked best, in the prototypes' axes.

        A 1 is added to it, or the cosine of two average people would be all noise.
        """
        projected = (embeddings - prototypes[0]) @ prototypes[1:]
        means = []
        for own in np.split(projected, np.cumsum(counts)[:-1]):
            lengths = np.linalg.norm(own, axis=1)
            means.append(own[lengths <= np.quantile(lengths, KEPT_SHARE, method="higher")].mean(0))
        return unit(np.c_[means, np.ones(len(means))])

    def distances(self, prototypes: Array, logits: Array, embeddings: Array) -> Array:
        return np.zeros(len(logits))

    def calibrate(self, held: HeldOut, asked: Declining, enough: bool) -> Calibration:
        """Find how alike different people are."""
        groups = _enrolled_by_model(held)
        people = np.array([len(each.templates) for each in groups])
        if (people * (people - 1) // 2).sum() < LEAST_PAIRS:
            return Calibration()
        similarities = np.concatenate([each.of_different_people() for each in groups])
        return Calibration(impostors=Impostors.fit(similarities))

    def held_out_loss(self, held: HeldOut) -> float:
        """Less the distance from a person's own similarity to others', in standard deviations."""
        own, others = [], []
        for each in _enrolled_by_model(held):
            similarities = each.embeddings @ each.embeddings.T
            is_same = each.owners[:, None] == each.owners
            own.append(similarities[is_same & ~np.eye(len(is_same), dtype=bool)])
            others.append(similarities[~is_same])
        same, different = np.concatenate(own), np.concatenate(others)
        return float((different.mean() - same.mean()) / np.hypot(same.std(), different.std()))

    def decode(self, outputs: Outputs, calibration: Calibration, floors: Array) -> list[Decision]:
        return [Decision("", np.zeros(0), 0.0, None) for _ in outputs.logits]

    def distance_of_export(self, calibration: Calibration, one: Array, other: Array) -> float:
        """In a number of the projection, at a length of 1."""
        return float(np.abs(unit(one) - unit(other)).max())


def _enrolled_by_model(held: HeldOut) -> list[Enrolled]:
    """Each fold's model has an embedding of its own, so only its own outputs can be compared."""
    assert held.embeddings is not None and held.models is not None
    masks = [held.models == model for model in np.unique(held.models)]
    return [
        Enrolled(held.embeddings[own], np.unique(held.labels[own], return_inverse=True)[1])
        for own in masks
    ]
