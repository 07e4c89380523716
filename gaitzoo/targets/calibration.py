"""Calibration: honest probabilities, and how strange a recording is to a model.

It works on logits and distances alone, so it serves every model, and it treats all classes alike.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from typing import Annotated, Self

import numpy as np
from pydantic import Field

from gaitzoo.core.settings import Settings
from gaitzoo.recordings import Array
from gaitzoo.targets.conformal import Weighting
from gaitzoo.targets.matching import FALSE_ACCEPTS, Impostors
from gaitzoo.targets.outputs import Outputs

# An answer is given only if it should be right at least four times in five.
LEAST_PROBABILITY = 0.8
# Outside the domains that it was fitted on, a probability overstates. Only a very sure one counts.
LEAST_SHIFTED_PROBABILITY = 0.95
# Strangeness divides by the limit and by the doubt that the floor allows, so neither may be 0.
LEAST_LIMIT, LEAST_DOUBT = 1e-6, 1e-12
# The floor allows this share of the doubt of a wrong answer that it must shut out. A floor only
# just above that answer would let it in again when another machine rounds differently.
DOUBT_MARGIN = 0.999
FARTHEST = 2.0  # cosine distance


class Declining(Settings):
    """The `declining` section of a recipe: shares of the recordings of new people.

    Attributes:
        error_rate: The most that may get a wrong answer. It sets the floor on probability.
        unfamiliar_rate: The most that may be declined for their distance from a class, though
            their own class is known. It sets the limit. A higher one catches more unknown gaits.
        floors: For a trait that the recipe's `domains` vouch for, the probability that an answer
            needs, if the usual 0.95 is too little.
        false_accepts: Where the classes are people, the share of strangers that may get a name.
        coverage: For a score, the share whose true score should lie within the answer's interval.
    """

    error_rate: float = Field(0.01, gt=0, le=0.5)
    unfamiliar_rate: float = Field(0.03, gt=0, le=0.5)
    floors: dict[str, Annotated[float, Field(gt=0, lt=1)]] = {}
    false_accepts: float = Field(FALSE_ACCEPTS, gt=0, le=0.5)
    coverage: float = Field(0.9, ge=0.5, lt=1)


@dataclass(frozen=True)
class HeldOut:
    """Outputs for recordings that the model that scored them was not trained on.

    Attributes:
        logits: (recordings, outputs).
        labels: Each recording's true class, or its score.
        distances: Each recording's distance from the model's prototypes.
        weighting: How much each counts.
        embeddings: As they are matched, if they were kept.
        models: A number for each, which the outputs of one model share.
    """

    logits: Array
    labels: Array
    distances: Array
    weighting: Weighting
    embeddings: Array | None = None
    models: Array | None = None


@dataclass(frozen=True)
class Calibration:
    """The numbers that turn a model's outputs into probabilities and strangeness.

    Attributes:
        temperature: What the logits are divided by.
        limit: The farthest that a recording may lie from its class's prototype. It is None for a
            model that had too few held-out outputs to be calibrated on.
        floor: The least probability at which a class is answered.
        shifted_floor: The same, in a domain that the model was tested on but not trained on.
        error_rate: The most that get a wrong answer, of recordings like the held-out ones. It is
            above the rate that was asked for if they were too few to show that; None if unknown.
        unfamiliar_rate: Likewise, the most that lie beyond the limit.
        margin: For a score, how far an answer's interval reaches on either side of its value.
        coverage: The least share of such recordings whose true score lies in that interval.
        stranger_limit: Where the classes are people, a limit that few strangers lie within.
        impostors: For identity, how alike different people were, of those who were held out.
    """

    temperature: float = 1.0
    limit: float | None = None
    floor: float = LEAST_PROBABILITY
    shifted_floor: float = LEAST_SHIFTED_PROBABILITY
    error_rate: float | None = None
    unfamiliar_rate: float | None = None
    margin: float | None = None
    coverage: float | None = None
    stranger_limit: float | None = None
    impostors: Impostors | None = None

    @classmethod
    def fit(cls, held: HeldOut, asked: Declining, enough: bool = True) -> Self:
        """Set the temperature, the limit and the floor on held-out outputs.

        Args:
            held: The outputs.
            asked: The rates to keep to.
            enough: Whether the outputs can speak for the model. If not, they still give the logits
                a scale, which errs toward doubt, and a floor, but set no limit and show no rates.
        """
        if not len(held.labels):
            return cls()
        temperature = fit_temperature(held)
        limit, unfamiliar_rate = fit_limit(held, asked.unfamiliar_rate)
        floor, error_rate = fit_floor(
            held, temperature, limit if enough else FARTHEST, asked.error_rate
        )
        shifted_floor = max(floor, LEAST_SHIFTED_PROBABILITY)
        if not enough:
            return cls(temperature, None, floor, shifted_floor)
        return cls(temperature, limit, floor, shifted_floor, error_rate, unfamiliar_rate)

    def wary_of(self, strangers: Sequence[Outputs], weighting: Weighting, rate: float) -> Self:
        """This calibration, with a limit at which at most this share of strangers get a name.

        Args:
            strangers: For each of some models, its outputs for people whom it was not trained on.
            weighting: How much each of those recordings counts, in that order.
            rate: The share.
        """
        sureness = np.concatenate([self.probabilities(own.logits).max(1) for own in strangers])
        distances = np.concatenate([own.distances for own in strangers])
        nearness = np.where(sureness >= self.floor, -distances, -FARTHEST)
        limit = max(-weighting.threshold(nearness, rate) * DOUBT_MARGIN, LEAST_LIMIT)
        # The rate for known people was that of the wider limit.
        rate_of_known = self.unfamiliar_rate if limit >= (self.limit or 0) else None
        return replace(self, stranger_limit=limit, unfamiliar_rate=rate_of_known)

    @property
    def fitted(self) -> bool:
        """Whether there were enough held-out outputs to calibrate on."""
        return self.limit is not None or self.impostors is not None

    def probabilities(self, logits: Array) -> Array:
        """Calibrated probabilities, of the same shape as `logits`."""
        return softmax(logits / self.temperature)

    def strangeness(self, logits: Array, distances: Array, floors: Array | float = 0.0) -> Array:
        """Above 1 for each recording that is far from its class, or lies between classes.

        `floors` are what the recordings' domains ask for, where that is more than the usual floor.
        """
        limit = min(self.limit or FARTHEST, self.stranger_limit or FARTHEST)
        uncertainty = 1 - self.probabilities(logits).max(-1)
        most_uncertainty = 1 - np.maximum(floors, self.floor)
        return np.maximum(distances / limit, uncertainty / most_uncertainty)


def softmax(logits: Array) -> Array:
    """Probabilities along the last axis, in double precision."""
    powers = np.exp(logits - logits.max(-1, keepdims=True), dtype=np.float64)
    return powers / powers.sum(-1, keepdims=True)


def fit_temperature(held: HeldOut) -> float:
    """The temperature with the least log loss."""
    return float(min(np.geomspace(0.01, 100, 241), key=log_loss(held)))


def log_loss(held: HeldOut) -> Callable[[float], float]:
    """The weighted log loss, as a function of the temperature.

    It allows for one error that was not seen. Without that, a small validation set with no errors
    would claim certainty.
    """
    count, classes = held.logits.shape
    unseen_error = 1 / (held.weighting.count + 2)
    targets = np.full((count, classes), unseen_error / (classes - 1))
    targets[np.arange(count), held.labels] = 1 - unseen_error
    targets *= held.weighting.shares[:, None]

    def at(temperature: float) -> float:
        return float(-(targets * np.log(softmax(held.logits / temperature) + 1e-300)).sum())

    return at


def fit_limit(held: HeldOut, rate: float) -> tuple[float, float]:
    """The distance that at most this share of new recordings exceed, and the rate that holds."""
    limit = max(held.weighting.threshold(held.distances, rate), LEAST_LIMIT)
    return limit, max(rate, held.weighting.rate(held.distances > limit))


def fit_floor(held: HeldOut, temperature: float, limit: float, rate: float) -> tuple[float, float]:
    """The least floor at which at most this share of new recordings get a wrong answer.

    One walk's errors are always allowed. In a small set, a single unlucky or mislabelled walk would
    otherwise silence the model.

    Returns:
        The floor, which is the same for every class, and the rate that holds with it.
    """
    probabilities = softmax(held.logits / temperature)
    is_wrong = probabilities.argmax(1) != held.labels
    is_familiar = held.distances <= limit
    # How sure the model is of each wrong answer that the limit lets through.
    sureness = np.where(is_wrong & is_familiar, probabilities.max(1), 0)
    shut_out = min(
        held.weighting.threshold(sureness, rate), held.weighting.highest_but_for_one_walk(sureness)
    )
    most_doubt = max((1 - shut_out) * DOUBT_MARGIN, LEAST_DOUBT)
    floor = max(1 - most_doubt, LEAST_PROBABILITY)
    return floor, max(rate, held.weighting.rate(sureness >= floor, least_walks=1))
