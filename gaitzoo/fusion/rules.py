"""The plain rules, and those of Dempster-Shafer evidence theory.

In that theory a source gives each class a mass, and what it leaves over lies on the frame, the set
of all classes: it means "I do not know". Shapes name N events, S sources and K classes.
"""

from typing import Self

import numpy as np

from gaitzoo.fusion.evidence import Evidence, Fused, Fusion, normalised
from gaitzoo.recordings import Array


class Mean(Fusion):
    """The mean of the probabilities of the sources that answer."""

    def combine(self, evidence: Evidence) -> Fused:
        """Average, with an equal weight for each source that answers."""
        return Fused(normalised(evidence.probabilities.sum(1)), normalised(evidence.present))


class Product(Fusion):
    """The product of the probabilities, as if the sources were independent."""

    def combine(self, evidence: Evidence) -> Fused:
        """A source is neutral about classes that it lacks. In total conflict, the mean decides."""
        mean = Mean().combine(evidence)
        neutral = 1 / evidence.knows.sum(1, keepdims=True)
        speaks = evidence.knows & evidence.present[..., None]
        product = np.where(speaks, evidence.probabilities, neutral).prod(1) * speaks.any(1)
        agreed = product.any(-1, keepdims=True)
        return Fused(np.where(agreed, normalised(product), mean.probabilities), mean.weights)


class DempsterShafer(Fusion):
    """Dempster's rule, each source discounted by its accuracy on validation data.

    Attributes:
        reliability: Learnt: the share of each source's mass that goes to classes, not the frame.
    """

    reliability: list[float] = []

    def fit(self, evidence: Evidence, labels: Array) -> Self:
        """A copy whose reliabilities are the sources' accuracies on these events."""
        return self.model_copy(update={"reliability": accuracies(evidence, labels).tolist()})

    def combine(self, evidence: Evidence) -> Fused:
        """Discount and combine. Before `fit`, every source is wholly reliable."""
        reliability = evidence.present * np.array(self.reliability or [1.0])
        masses = evidence.probabilities * reliability[..., None]
        return Fused(dempster(masses), normalised(reliability))


def accuracies(evidence: Evidence, labels: Array) -> Array:
    """Each source's share of right answers, by Laplace's rule, so that none is ever certain."""
    right = (evidence.probabilities.argmax(-1) == labels[:, None]) & evidence.present
    return (right.sum(0) + 1) / (evidence.present.sum(0) + 2)


def dempster(masses: Array) -> Array:
    """Probabilities (N, K) from masses (N, S, K) on single classes; the rest is on the whole frame.

    The frame's combined mass is shared equally. In total conflict, the mean mass is the answer.
    """
    frame = (1 - masses.sum(-1, keepdims=True)).clip(0)
    on_frame = frame.prod(1)
    # A class gets the mass of every way in which each source names either it or the frame.
    on_classes = ((masses + frame).prod(1) - on_frame).clip(0)
    combined = on_classes + on_frame / masses.shape[-1]
    return normalised(np.where(combined.any(-1, keepdims=True), combined, masses.mean(1)))


def jousselme(first: Array, second: Array) -> Array:
    """Jousselme's distance, from 0 to 1, between masses (..., K) on single classes."""
    return np.linalg.norm(first - second, axis=-1) / np.sqrt(2)


def recombined(masses: Array, weights: Array, present: Array) -> Array:
    """Murphy's and Deng's rule: the weighted mean mass, combined once for each source present.

    Args:
        masses: (N, S, K).
        weights: (N, S): each source's share of the mean.
        present: (N, S): whether each source answers.

    Returns:
        Probabilities (N, K).
    """
    mean = (masses * weights[..., None]).sum(1, keepdims=True)
    return dempster(mean * present[..., None])
