"""TTAO-D-SET: Dempster's rule while sources agree, and reweighted evidence when they conflict."""

from collections.abc import Callable
from typing import Self

import numpy as np
from pydantic import Field

from gaitzoo.fusion import ttao
from gaitzoo.fusion.evidence import Evidence, Fused, Fusion, normalised
from gaitzoo.fusion.rules import dempster, jousselme, recombined
from gaitzoo.recordings import Array

# The start, least and most of: each source's trust when its input is at the limit of familiarity,
# how fast trust falls with strangeness, what a doubt costs (all in log odds), and how much
# distance from the evidence's centroid counts.
_BIAS, _SHARED = (0.0, -5.0, 5.0), ((3.0, 0.0, 8.0), (4.0, 0.0, 10.0), (2.0, 0.0, 10.0))
_MOST_EVENTS = 3000  # enough to fit a handful of numbers


class TtaoDset(Fusion):
    """Two sources are equally far from their centroid, so trust also comes from familiarity."""

    threshold: float = Field(0.3, ge=0, le=1)  # of conflict
    ttao: bool = True  # False leaves the tuning to gradient descent alone
    wgan: bool = False  # add generated evidence to the validation outputs
    tuned: list[float] = []  # learnt

    def fit(self, evidence: Evidence, labels: Array) -> Self:
        sources = evidence.probabilities.shape[1]
        start, low, high = np.array([*[_BIAS] * sources, *_SHARED]).T
        if not len(labels):
            return self
        evidence, labels = _at_most(evidence, labels)
        if self.wgan:
            from gaitzoo.fusion.wgan import with_generated

            evidence, labels = with_generated(evidence, labels)
        conflict = evidence.conflict()

        def cost(values: Array) -> float:
            said = self._combine(evidence, conflict, values).probabilities[
                np.arange(len(labels)), labels
            ]
            # Held near the start: clean validation data says little about a failing sensor.
            pull = 0.3 * ((values - start) ** 2).sum()
            return float((pull - np.log(said + 1e-4).sum()) / len(labels))

        best = min([start, ttao.minimise(cost, low, high)], key=cost) if self.ttao else start
        return self.model_copy(update={"tuned": _descend(cost, best, low, high).tolist()})

    def combine(self, evidence: Evidence) -> Fused:
        untuned = [_BIAS[0]] * evidence.probabilities.shape[1] + [each[0] for each in _SHARED]
        return self._combine(evidence, evidence.conflict(), np.array(self.tuned or untuned))

    def _combine(self, evidence: Evidence, conflict: Array, values: Array) -> Fused:
        bias, (slope, doubt_cost, sharpness) = values[:-3], values[-3:]
        odds = bias - slope * np.log(evidence.strangeness + 0.05) - doubt_cost * evidence.doubted
        trust = evidence.present / (1 + np.exp(-odds.clip(-20, 9)))
        masses = evidence.probabilities * trust[..., None]
        probabilities, weights = dempster(masses), normalised(trust)
        if (split := conflict > self.threshold).any():
            shares = evidence.probabilities[split]
            centroid = (shares * weights[split, :, None]).sum(1, keepdims=True)
            # Odds, not trust: trust saturates, and would not tell two familiar inputs apart.
            credit = np.exp(odds[split].clip(-20, 20) - sharpness * jousselme(shares, centroid))
            weights[split] = normalised(credit * evidence.present[split])
            probabilities[split] = recombined(
                masses[split], weights[split], evidence.present[split]
            )
        return Fused(probabilities, weights)


def _at_most(evidence: Evidence, labels: Array) -> tuple[Evidence, Array]:
    kept = np.random.default_rng(0).permutation(len(labels))[:_MOST_EVENTS]
    parts = (evidence.probabilities[kept], evidence.strangeness[kept], evidence.doubted[kept])
    return Evidence(*parts, evidence.knows), labels[kept]


def _descend(cost: Callable[[Array], float], start: Array, low: Array, high: Array) -> Array:
    """Gradient descent whose inertia decays nonlinearly. It returns the best point that it met."""
    steps, met, velocity = 25, [start], np.zeros_like(start)
    for step in range(steps):
        nudges = 1e-3 * np.eye(len(start))
        gradient = np.array([cost(met[-1] + nudge) for nudge in nudges]) - cost(met[-1])
        left = 1 - step / steps
        velocity = (0.4 + 0.5 * left**2) * velocity - 0.2 * left * gradient / (
            np.linalg.norm(gradient) + 1e-18
        )
        met.append((met[-1] + velocity).clip(low, high))
    return min(met, key=cost)
