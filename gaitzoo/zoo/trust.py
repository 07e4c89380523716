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
FOREIGN_FLOOR = 0.95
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
    limits: tuple[float, ...] = ()  # for each class, the farthest from its prototype
    floors: tuple[float, ...] = ()  # and the least probability at which it is answered
    well: tuple[bool, ...] = ()  # whether its name says that nothing is wrong

    @classmethod
    def fit(
        cls, logits: Array, labels: Array, distances: Array, classes: Sequence[str]
    ) -> "Calibration":
        """From recordings that the model that scored them was not trained on.

        To call someone ill takes more proof than to find them more likely well than not.
        """
        if not len(labels):
            return cls()
        temperature = fit_temperature(logits, labels)
        well = np.array([name.lower() in WELL for name in classes])
        slack = min(0.5, 8 / len(labels))  # a few recordings say little about the tail
        limits = np.quantile(distances, 1 - np.where(well, FAR_SHARE / 10, FAR_SHARE))
        limits = limits + (1 - limits.clip(max=1)) * slack
        floor = np.quantile(softmax(logits / temperature).max(1), UNSURE_SHARE)
        floors = (1 - slack) * np.minimum(floor, np.where(well, 0.5, 0.8))
        return cls(temperature, *(tuple(each.tolist()) for each in (limits, floors, well)))

    def probabilities(self, logits: Array) -> Array:
        return softmax(logits / self.temperature)

    def strangeness(self, logits: Array, distances: Array, foreign: Array | bool = False) -> Array:
        """Above 1 if a recording is far from its class, or lies between classes.

        Of a `foreign` one the calibration knows nothing, so only a very sure answer passes.
        """
        if not self.limits:
            return distances / 2  # nothing lies beyond 2
        limits, floors, well = np.array([self.limits, self.floors, self.well])[:, logits.argmax(-1)]
        floors = np.where(foreign & (well == 0), FOREIGN_FLOOR, floors)
        return np.maximum(
            distances / limits, (1 - self.probabilities(logits).max(-1)) / (1 - floors)
        )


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
