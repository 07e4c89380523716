"""How far to trust a model's output: calibrated probabilities, and when to decline.

Written once, on logits and embeddings alone, so that it serves every model.
"""

from dataclasses import dataclass

import numpy as np

from gaitzoo.recordings import Array

UNFAMILIAR = "unfamiliar: unlike the recordings that the model was trained on"
DECLINED_SHARE = 0.015  # of the held-out recordings that the limit is set on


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


def strangeness(prototypes: Array, logits: Array, embeddings: Array) -> Array:
    """The cosine distance to the predicted class's prototype, seen from the mean of all classes."""
    centre = prototypes.mean(0)
    own, typical = embeddings - centre, prototypes[logits.argmax(1)] - centre
    lengths = np.linalg.norm(own, axis=1) * np.linalg.norm(typical, axis=1)
    return 1 - (own * typical).sum(1) / (lengths + 1e-12)


@dataclass(frozen=True)
class Calibration:
    temperature: float = 1.0
    limit: float = 2.0  # of strangeness; nothing lies beyond 2

    @classmethod
    def fit(cls, logits: Array, labels: Array, strange: Array) -> "Calibration":
        """From recordings that the model that scored them was not trained on."""
        if not len(labels):
            return cls()
        return cls(fit_temperature(logits, labels), _limit(strange))

    def probabilities(self, logits: Array) -> Array:
        return softmax(logits / self.temperature)

    def reason(self, doubt: str | None, strange: float) -> str | None:
        """Why to decline, or None to answer."""
        return doubt or (None if strange <= self.limit else UNFAMILIAR)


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


def _limit(strange: Array) -> float:
    """A few recordings say little about the tail, so their limit is widened."""
    tail = np.quantile(strange, 1 - DECLINED_SHARE)
    return float(tail + (1 - min(tail, 1)) * min(0.5, 8 / len(strange)))
