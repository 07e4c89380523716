"""How far to trust a model's output: calibrated probabilities, and when to decline.

Written once, on logits and embeddings alone, so that it serves every model.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaitzoo.recordings import Array

UNFAMILIAR = "unfamiliar: not clearly like any class that the model was trained on"
# The shares of held-out recordings that each test declines. They are largely the same ones.
FAR_SHARE, UNSURE_SHARE = 0.01, 0.02
WELL = ("normal", "healthy", "control")


def pool(values: Array, counts: Array) -> Array:
    """One row for each recording: the mean over its cycles, windows or frames."""
    return np.add.reduceat(values, np.cumsum(counts) - counts) / counts[:, None].astype(
        values.dtype
    )


def softmax(logits: Array) -> Array:
    powers = np.exp(logits - logits.max(-1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(-1, keepdims=True)


def class_prototypes(embeddings: Array, labels: Array, classes: int) -> Array:
    """(classes, E): each class's mean embedding."""
    members = (labels == np.arange(classes)[:, None]).astype(np.float32)
    return members @ embeddings / np.maximum(members.sum(1, keepdims=True), 1)


def distance_to_class(prototypes: Array, logits: Array, embeddings: Array) -> Array:
    """The cosine distance to the predicted class's prototype, seen from the mean of all classes."""
    centre = prototypes.mean(0)
    own, typical = embeddings - centre, prototypes[logits.argmax(1)] - centre
    lengths = np.linalg.norm(own, axis=1) * np.linalg.norm(typical, axis=1)
    return 1 - (own * typical).sum(1) / (lengths + 1e-12)


@dataclass(frozen=True)
class Calibration:
    temperature: float = 1.0
    limit: float = 2.0  # of the distance to a prototype; nothing lies beyond 2
    floors: tuple[float, ...] = ()  # the least probability at which each class is answered

    @classmethod
    def fit(
        cls, logits: Array, labels: Array, distances: Array, classes: Sequence[str]
    ) -> "Calibration":
        """From recordings that the model that scored them was not trained on."""
        if not len(labels):
            return cls()
        temperature = fit_temperature(logits, labels)
        slack = min(0.5, 8 / len(labels))  # a few recordings say little about the tail
        limit = np.quantile(distances, 1 - FAR_SHARE)
        floor = (1 - slack) * min(
            np.quantile(softmax(logits / temperature).max(1), UNSURE_SHARE), 0.8
        )
        # To call someone ill takes more proof than to find them more likely well than not.
        floors = (float(min(floor, 0.5) if name.lower() in WELL else floor) for name in classes)
        return cls(temperature, float(limit + (1 - min(limit, 1)) * slack), tuple(floors))

    def probabilities(self, logits: Array) -> Array:
        return softmax(logits / self.temperature)

    def strangeness(self, logits: Array, distances: Array) -> Array:
        """Above 1 if a recording is far from its class, or lies between classes."""
        floors = np.array(self.floors)[logits.argmax(-1)] if self.floors else 0
        unsure = (1 - self.probabilities(logits).max(-1)) / (1 - floors)
        return np.maximum(distances / self.limit, unsure)


def reason_to_decline(doubt: str | None, strangeness: float) -> str | None:
    return doubt or (None if strangeness <= 1 else UNFAMILIAR)


def fit_temperature(logits: Array, labels: Array) -> float:
    """The temperature with the least log loss, allowing for one error that was not seen.

    Without that allowance, a small validation set with no errors would claim certainty.
    """
    count, classes = logits.shape
    targets = np.full((count, classes), 1 / (count + 2) / (classes - 1))
    targets[np.arange(count), labels] = 1 - 1 / (count + 2)
    temperatures = np.geomspace(0.01, 100, 241)
    losses = [-(targets * np.log(softmax(logits / t) + 1e-300)).sum() for t in temperatures]
    return float(temperatures[np.argmin(losses)])
