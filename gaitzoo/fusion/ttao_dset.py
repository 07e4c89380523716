"""TTAO-D-SET: Dempster's rule while sources agree, and reweighted evidence when they conflict.

D-SET is Dempster-Shafer evidence theory. TTAO, the Triangulation Topology Aggregation Optimizer,
tunes how far each source is relied on.
"""

from collections.abc import Callable
from typing import Self

import numpy as np
from pydantic import Field

from gaitzoo.fusion import ttao
from gaitzoo.fusion.evidence import Evidence, Fused, Fusion, normalised
from gaitzoo.fusion.rules import dempster, jousselme, recombined
from gaitzoo.recordings import Array

# The start, least and most of each number that is tuned.
_BIAS = (0.0, -5.0, 5.0)  # a source's log odds of being reliable, at a strangeness of 1
_SLOPE = (3.0, 0.0, 8.0)  # how fast those odds fall with the logarithm of strangeness
_SHARPNESS = (2.0, 0.0, 10.0)  # how much distance from the evidence's centroid counts
_MOST_EVENTS = 3000  # enough to fit a handful of numbers
# Holds the numbers near their start: clean validation data says little about a failing sensor.
_PULL = 0.3
_LEAST_STRANGENESS, _LEAST_PROBABILITY = 0.05, 1e-4  # added so that logarithms stay finite
_MOST_LOG_ODDS = 9  # no source is relied on wholly
_EXTREME_LOG_ODDS = 20  # beyond which exponentials would only overflow

_DESCENT_STEPS = 25  # it only polishes what the search has found
_NUDGE = 1e-3  # of each number, to find the gradient by differences
_FIRST_STRIDE = 0.2  # the length of a step, which shrinks to nothing
_FIRST_INERTIA, _LAST_INERTIA = 0.9, 0.4  # the usual range of a particle swarm's


class TtaoDset(Fusion):
    """The fusion of the paper on Gramian angular fields.

    It weights conflicting sources by their distance from the evidence's centroid. Two sources are
    equally far from theirs, so here reliability also comes from how familiar each input is.

    Attributes:
        threshold: The conflict above which the sources are reweighted.
        ttao: False leaves the tuning to gradient descent alone.
        wgan: Whether to tune on evidence from a Wasserstein GAN too.
        tuned: Learnt: each source's bias, then the slope and the sharpness.
    """

    threshold: float = Field(0.3, ge=0, le=1)
    ttao: bool = True
    wgan: bool = False
    tuned: list[float] = []

    def fit(self, evidence: Evidence, labels: Array) -> Self:
        """A copy that is tuned for the least log loss on these events."""
        if not len(labels):
            return self
        start, low, high = _ranges(evidence)
        kept = np.random.default_rng(0).permutation(len(labels))[:_MOST_EVENTS]
        evidence, labels = evidence.of_events(kept), labels[kept]
        if self.wgan:
            from gaitzoo.fusion.wgan import with_generated

            evidence, labels = with_generated(evidence, labels)
        conflict = evidence.conflict()

        def cost(values: Array) -> float:
            fused = self._combine(evidence, conflict, values).probabilities
            of_truth = fused[np.arange(len(labels)), labels]
            pull = _PULL * ((values - start) ** 2).sum()
            return float((pull - np.log(of_truth + _LEAST_PROBABILITY).sum()) / len(labels))

        best = min([start, ttao.minimise(cost, low, high)], key=cost) if self.ttao else start
        return self.model_copy(update={"tuned": _descend(cost, best, low, high).tolist()})

    def combine(self, evidence: Evidence) -> Fused:
        """Combine with the tuned numbers, or before `fit` with their starting values."""
        values = np.array(self.tuned) if self.tuned else _ranges(evidence)[0]
        return self._combine(evidence, evidence.conflict(), values)

    def _combine(self, evidence: Evidence, conflict: Array, values: Array) -> Fused:
        sources = len(evidence.knows)
        bias, slope, sharpness = values[:sources], values[sources], values[-1]
        log_odds = bias - slope * np.log(evidence.strangeness + _LEAST_STRANGENESS)
        log_odds = log_odds.clip(-_EXTREME_LOG_ODDS, _EXTREME_LOG_ODDS)
        reliability = evidence.present / (1 + np.exp(-log_odds.clip(max=_MOST_LOG_ODDS)))
        masses = evidence.probabilities * reliability[..., None]
        probabilities, weights = dempster(masses), normalised(reliability)

        disputed = conflict > self.threshold
        if disputed.any():
            said, present = evidence.probabilities[disputed], evidence.present[disputed]
            centroid = (said * weights[disputed, :, None]).sum(1, keepdims=True)
            # From the odds: reliability saturates, and would not tell two familiar inputs apart.
            credibility = np.exp(log_odds[disputed] - sharpness * jousselme(said, centroid))
            weights[disputed] = normalised(credibility * present)
            probabilities[disputed] = recombined(masses[disputed], weights[disputed], present)
        return Fused(probabilities, weights)


def _ranges(evidence: Evidence) -> Array:
    """The start, least and most of each source's bias, the slope and the sharpness."""
    biases = [_BIAS for _ in evidence.knows]
    return np.array([*biases, _SLOPE, _SHARPNESS]).T


def _descend(cost: Callable[[Array], float], start: Array, low: Array, high: Array) -> Array:
    """Gradient descent whose inertia decays nonlinearly. It returns the best point that it met."""
    met, velocity = [start], np.zeros_like(start)
    nudges = _NUDGE * np.eye(len(start))
    for step in range(_DESCENT_STEPS):
        gradient = np.array([cost(met[-1] + nudge) for nudge in nudges]) - cost(met[-1])
        direction = gradient / (np.linalg.norm(gradient) or 1)
        remaining = 1 - step / _DESCENT_STEPS
        inertia = _LAST_INERTIA + (_FIRST_INERTIA - _LAST_INERTIA) * remaining**2
        velocity = inertia * velocity - _FIRST_STRIDE * remaining * direction
        met.append((met[-1] + velocity).clip(low, high))
    return min(met, key=cost)
