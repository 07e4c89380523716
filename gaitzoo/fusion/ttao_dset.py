"""TTAO-D-SET: Dempster's rule while sources agree, and reweighted evidence when they conflict."""

from collections.abc import Callable
from typing import Self

import numpy as np
from pydantic import Field

from gaitzoo.fusion import ttao
from gaitzoo.fusion.evidence import Evidence, Fused, Fusion, normalised
from gaitzoo.fusion.rules import dempster, jousselme, recombined
from gaitzoo.recordings import Array

# The start, least and most of each number that is tuned.
_BIAS = (0.0, -5.0, 5.0)  # a source's log odds of trust for an input at the limit of familiarity
_SLOPE = (3.0, 0.0, 8.0)  # how fast those odds fall with the logarithm of strangeness
_SHARPNESS = (2.0, 0.0, 10.0)  # how much distance from the evidence's centroid counts
_MOST_EVENTS = 3000  # enough to fit a handful of numbers
# Holds the numbers near their start: clean validation data says little about a failing sensor.
_PULL = 0.3
_LEAST_STRANGENESS, _LEAST_PROBABILITY = 0.05, 1e-4  # added so that logarithms stay finite
_MOST_ODDS = 9  # no source is trusted wholly
_EXTREME_ODDS = 20  # beyond which exponentials would only overflow

_DESCENT_STEPS, _NUDGE, _FIRST_STRIDE = 25, 1e-3, 0.2
_FIRST_INERTIA, _LAST_INERTIA = 0.9, 0.4


class TtaoDset(Fusion):
    """Two sources are equally far from their centroid, so trust also comes from familiarity."""

    threshold: float = Field(0.3, ge=0, le=1)  # of conflict
    ttao: bool = True  # False leaves the tuning to gradient descent alone
    wgan: bool = False  # add generated evidence to the validation outputs
    tuned: list[float] = []  # learnt

    def fit(self, evidence: Evidence, labels: Array) -> Self:
        """Tune the trust for the least log loss on these events."""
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
        """Combine with the tuned trust, or before `fit` with its starting values."""
        values = np.array(self.tuned) if self.tuned else _ranges(evidence)[0]
        return self._combine(evidence, evidence.conflict(), values)

    def _combine(self, evidence: Evidence, conflict: Array, values: Array) -> Fused:
        sources = len(evidence.knows)
        bias, slope, sharpness = values[:sources], values[sources], values[-1]
        odds = bias - slope * np.log(evidence.strangeness + _LEAST_STRANGENESS)
        odds = odds.clip(-_EXTREME_ODDS, _EXTREME_ODDS)
        trust = evidence.present / (1 + np.exp(-odds.clip(max=_MOST_ODDS)))
        masses = evidence.probabilities * trust[..., None]
        probabilities, weights = dempster(masses), normalised(trust)
        split = conflict > self.threshold
        if split.any():
            shares = evidence.probabilities[split]
            centroid = (shares * weights[split, :, None]).sum(1, keepdims=True)
            # Odds, not trust: trust saturates, and would not tell two familiar inputs apart.
            credit = np.exp(odds[split] - sharpness * jousselme(shares, centroid))
            weights[split] = normalised(credit * evidence.present[split])
            probabilities[split] = recombined(
                masses[split], weights[split], evidence.present[split]
            )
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
        left = 1 - step / _DESCENT_STEPS
        inertia = _LAST_INERTIA + (_FIRST_INERTIA - _LAST_INERTIA) * left**2
        velocity = inertia * velocity - _FIRST_STRIDE * left * direction
        met.append((met[-1] + velocity).clip(low, high))
    return min(met, key=cost)
