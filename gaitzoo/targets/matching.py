"""Matching an embedding against enrolled people, and how alike it must be to be given a name.

A gallery, and the scoring of a run, both match this way. Similarity is the cosine.
"""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gaitzoo.recordings import Array

FALSE_ACCEPTS = 0.05  # by default, the share of strangers that may be given a name
STRANGER = "stranger: not enough like anyone who is enrolled"
TOO_FEW = (
    "too few people are enrolled to tell a stranger: this model has no threshold of its own, so "
    "enroll three or more"
)
LEAST_PAIRS = 10  # of people, to say how alike strangers are: those of five
MOST_COMPARED = 1000  # people, and recordings: a million pairs show how alike strangers are
# Only the high end of the similarities makes false matches, so the distribution is fitted there: at
# these quantiles, which in a normal one lie so many standard deviations above its mean.
TAIL, TAIL_DEVIATIONS = (0.9, 0.995), (1.282, 2.576)
LEAST_FOR_A_TAIL = 1000  # similarities, of which five lie beyond the higher quantile
MOST_SIMILAR = 1 - 1e-6  # so that Fisher's z is finite


def unit(embeddings: Array) -> Array:
    """Embeddings (N, E), each scaled to a length of 1."""
    lengths = np.linalg.norm(embeddings, axis=1, keepdims=True)
    return (embeddings / np.maximum(lengths, 1e-12)).astype(np.float32)


@dataclass(frozen=True)
class Impostors:
    """How similar two different people are, as a normal distribution of Fisher's z of the cosine.

    That lets a threshold reach beyond the pairs that were seen, as a large gallery needs.
    """

    mean: float
    spread: float

    @classmethod
    def fit(cls, similarities: Array) -> Self:
        """From the similarities of different people."""
        z = np.arctanh(similarities.astype(float).clip(-MOST_SIMILAR, MOST_SIMILAR))
        if len(z) < LEAST_FOR_A_TAIL:
            return cls(float(z.mean()), float(z.std()))
        spread, mean = np.polyfit(TAIL_DEVIATIONS, np.quantile(z, TAIL), 1)
        return cls(float(mean), float(spread))

    def threshold(self, rate: float, people: int, freedom: float = np.inf) -> float:
        """The similarity that a stranger reaches, with any of so many people, at this rate.

        Args:
            rate: The share of strangers.
            people: In the gallery. Each is one more chance of a false match.
            freedom: The degrees of freedom, if the distribution rests on only a few pairs.
        """
        from scipy.special import stdtrit

        of_one_pair = -np.expm1(np.log1p(-rate) / people)
        return float(np.tanh(self.mean - self.spread * stdtrit(freedom, of_one_pair)))


@dataclass(frozen=True)
class Enrolled:
    """Some people's embeddings.

    Attributes:
        embeddings: (recordings, E), each of length 1.
        owners: The person that each is of, counted from 0 with none left out.
    """

    embeddings: Array
    owners: Array

    @cached_property
    def templates(self) -> Array:
        """(people, E): the direction of the mean of each person's embeddings."""
        from scipy.sparse import coo_array

        count = len(self.owners)
        is_theirs = coo_array((np.ones(count, np.float32), (self.owners, np.arange(count))))
        return unit(is_theirs.tocsr() @ self.embeddings)

    def similarities(self, probes: Array) -> Array:
        """(probes, people), for embeddings of length 1."""
        return probes @ self.templates.T

    def of_different_people(self) -> Array:
        """The similarities of recordings with other people's templates; of a sample, if many."""
        people = len(self.templates)
        some_people = np.arange(0, people, 1 + people // MOST_COMPARED)
        some = np.arange(0, len(self.owners), 1 + len(self.owners) // MOST_COMPARED)
        similarities = self.embeddings[some] @ self.templates[some_people].T
        return similarities[self.owners[some, None] != some_people]

    def threshold(self, held_out: Impostors | None, rate: float) -> float | None:
        """The similarity that a name needs, so that this share of strangers get one.

        The enrolled people are strangers to each other, and were not trained on either. So they set
        it for a model that has none of its own, and raise it where people look more alike than
        those whom the model was calibrated on, as before another sensor.

        Args:
            held_out: How alike the model found people whom it was not trained on, if that is known.
            rate: The share of strangers.

        Returns:
            None if nothing can tell.
        """
        people = len(self.templates)
        pairs = people * (people - 1) // 2
        if held_out and pairs < LEAST_PAIRS:
            return replace(held_out, mean=held_out.mean + self._remoteness()).threshold(
                rate, people
            )
        if pairs < 2:
            return None
        own = Impostors.fit(self.of_different_people()).threshold(rate, people, pairs - 1)
        return max(own, held_out.threshold(rate, people)) if held_out else own

    def _remoteness(self) -> float:
        """How much higher Fisher's z is here, between embeddings that lie equally far apart.

        Before another sensor, everyone lies far from the training people, and so at small angles to
        each other. The last number of an embedding of identity is 1 over its length, which for the
        training people is the root of 2.
        """
        return max(0.0, float(-np.log(np.sqrt(2) * np.abs(self.embeddings[:, -1]).mean())))


def reason_for(similarity: float, threshold: float | None) -> str | None:
    """Why the nearest person's name is not given; None if it is."""
    if threshold is None:
        return TOO_FEW
    return None if similarity >= threshold else STRANGER
