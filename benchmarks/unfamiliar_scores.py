"""The scores of how unfamiliar a recording is that are compared. Higher is less familiar."""

from collections.abc import Callable

import numpy as np
from scipy.special import logsumexp
from sklearn.covariance import ShrunkCovariance
from sklearn.neighbors import NearestNeighbors
from sklearn.preprocessing import normalize

from gaitzoo.recordings import Array
from gaitzoo.targets.calibration import softmax
from gaitzoo.targets.outputs import Outputs, class_prototypes

SHRINKAGE = 0.1  # of a covariance toward a sphere, so that it can be inverted
NEIGHBOUR = 10  # more than the six views of one walk

# From the training recordings' embeddings and labels, and the outputs for the scored ones.
Score = Callable[[Array, Array, Outputs], Array]


def mahalanobis(trained: Array, labels: Array, embeddings: Array, logits: Array) -> Array:
    """The squared distance from the top class's mean, under the covariance that classes share."""
    means = class_prototypes(trained, labels, logits.shape[1])
    spread = ShrunkCovariance(shrinkage=SHRINKAGE, assume_centered=True)
    return spread.fit(trained - means[labels]).mahalanobis(embeddings - means[logits.argmax(1)])


def plain_mahalanobis(trained: Array, labels: Array, scored: Outputs) -> Array:
    return mahalanobis(trained, labels, scored.embeddings, scored.logits)


def unit_mahalanobis(trained: Array, labels: Array, scored: Outputs) -> Array:
    return mahalanobis(normalize(trained), labels, normalize(scored.embeddings), scored.logits)


def relative_mahalanobis(trained: Array, labels: Array, scored: Outputs) -> Array:
    """Less the distance from all the training recordings, taken as one class."""
    from_all = ShrunkCovariance(shrinkage=SHRINKAGE).fit(trained).mahalanobis(scored.embeddings)
    return plain_mahalanobis(trained, labels, scored) - from_all


def nearest_neighbours(trained: Array, labels: Array, scored: Outputs) -> Array:
    """The cosine distance to the tenth nearest training recording, seen from their mean."""
    centre = trained.mean(0)
    index = NearestNeighbors(n_neighbors=NEIGHBOUR, metric="cosine").fit(trained - centre)
    return index.kneighbors(scored.embeddings - centre)[0][:, -1]


SCORES: dict[str, Score] = {
    "Cosine distance from the class": lambda trained, labels, scored: scored.distances,
    "Nearest neighbours": nearest_neighbours,
    "Mahalanobis": plain_mahalanobis,
    "Mahalanobis, unit embeddings": unit_mahalanobis,
    "Mahalanobis, relative": relative_mahalanobis,
    "Top probability": lambda trained, labels, scored: -softmax(scored.logits).max(1),
    "Largest logit": lambda trained, labels, scored: -scored.logits.max(1),
    "Energy": lambda trained, labels, scored: -logsumexp(scored.logits, 1),
}


def by_speed(trained: Array, labels: Array, speeds: Array) -> tuple[Array, Array]:
    """The class whose mean speed is nearest, and how far that is: infinitely, with no speed."""
    means = [np.nanmean(trained[labels == label]) for label in range(labels.max() + 1)]
    gaps = np.nan_to_num(np.abs(speeds[:, None] - means), nan=np.inf)
    return gaps.argmin(1), gaps.min(1)
