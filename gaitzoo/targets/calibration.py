"""Calibration: honest probabilities, and how strange a recording is to a model.

It works on logits and distances alone, so it serves every model, and it treats all classes alike.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np

from gaitzoo.recordings import Array

# The share of held-out recordings that lie too far from their class to be answered.
FAR_SHARE = 0.01
# An answer is given only if it should be right at least four times in five.
LEAST_PROBABILITY = 0.8
# A weak model's floor is higher: as high as leaves this share of its held-out answers wrong.
WRONG_SHARE = 0.01
# Outside the domains that it was fitted on, a probability overstates. Only a very sure one counts.
LEAST_SHIFTED_PROBABILITY = 0.95
# A few recordings say little about the tail. The limit on distance moves toward 1 by this many
# over their number, and at most half-way.
TAIL_ALLOWANCE = 8
FARTHEST = 2.0  # cosine distance


@dataclass(frozen=True)
class Calibration:
    """The numbers that turn a model's outputs into probabilities and strangeness.

    Attributes:
        temperature: What the logits are divided by.
        limit: The farthest that a recording may lie from its class's prototype. It is None for a
            model that had too few held-out outputs to be calibrated on.
        floor: The least probability at which a class is answered.
        shifted_floor: The same, in a domain that the model was tested on but not trained on.
    """

    temperature: float = 1.0
    limit: float | None = None
    floor: float = LEAST_PROBABILITY
    shifted_floor: float = LEAST_SHIFTED_PROBABILITY

    @classmethod
    def fit(cls, logits: Array, labels: Array, distances: Array) -> Self:
        """Calibrate on recordings that the model that scored them was not trained on.

        Args:
            logits: (recordings, classes).
            labels: Each recording's true class.
            distances: Each recording's distance from the prototype of its predicted class.
        """
        if not len(labels):
            return cls()
        limit = float(np.quantile(distances, 1 - FAR_SHARE))
        slack = min(0.5, TAIL_ALLOWANCE / len(labels))
        temperature = fit_temperature(logits, labels)
        floor = fit_floor(softmax(logits / temperature), labels)
        return cls(temperature, limit + max(1 - limit, 0) * slack, floor)

    @property
    def fitted(self) -> bool:
        """Whether there were enough held-out outputs to calibrate on."""
        return self.limit is not None

    def probabilities(self, logits: Array) -> Array:
        """Calibrated probabilities, of the same shape as `logits`."""
        return softmax(logits / self.temperature)

    def strangeness(self, logits: Array, distances: Array, shifted: Array | bool = False) -> Array:
        """Above 1 for each recording that is far from its class, or lies between classes."""
        limit = FARTHEST if self.limit is None else self.limit
        uncertainty = 1 - self.probabilities(logits).max(-1)
        most_uncertainty = 1 - np.where(shifted, self.shifted_floor, self.floor)
        return np.maximum(distances / limit, uncertainty / most_uncertainty)


def softmax(logits: Array) -> Array:
    """Probabilities along the last axis, in double precision."""
    powers = np.exp(logits - logits.max(-1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(-1, keepdims=True)


def fit_temperature(logits: Array, labels: Array) -> float:
    """The temperature with the least log loss, with every class counting equally.

    It allows for one error that was not seen. Without that, a small validation set with no errors
    would claim certainty.
    """
    count, classes = logits.shape
    unseen_error = 1 / (count + 2)
    targets = np.full((count, classes), unseen_error / (classes - 1))
    targets[np.arange(count), labels] = 1 - unseen_error
    targets /= np.bincount(labels)[labels, None]

    def log_loss(temperature: float) -> float:
        return -(targets * np.log(softmax(logits / temperature) + 1e-300)).sum()

    return float(min(np.geomspace(0.01, 100, 241), key=log_loss))


def fit_floor(probabilities: Array, labels: Array) -> float:
    """The least floor, the same for every class, at which held-out answers are seldom wrong.

    Errors count against a floor only if there are more than chance would give, by two standard
    deviations. Otherwise one unlucky recording in a small set would silence a model.
    """
    top, wrong = probabilities.max(-1), probabilities.argmax(-1) != labels
    for floor in np.arange(LEAST_PROBABILITY, LEAST_SHIFTED_PROBABILITY, 0.01).round(2):
        answered = top >= floor
        expected = WRONG_SHARE * answered.sum()
        if wrong[answered].sum() <= np.ceil(expected + 2 * np.sqrt(expected)):
            return float(floor)
    return LEAST_SHIFTED_PROBABILITY
