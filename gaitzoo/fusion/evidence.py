"""What a fusion strategy is given, and what it returns."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.registry import FUSION
from gaitzoo.settings import Settings, validate


class Opinion(NamedTuple):
    """One source's answer about one event."""

    probabilities: Mapping[str, float]
    strangeness: float  # above 1 is unfamiliar
    doubted: bool = False  # declined for what it is: standing still, noise and the like


@dataclass(frozen=True)
class Evidence:
    """N events, S sources and K classes."""

    probabilities: Array  # (N, S, K): 0 for a class that a source lacks, or if it is absent
    strangeness: Array  # (N, S)
    doubted: Array  # (N, S)
    knows: Array  # (S, K)

    @classmethod
    def gather(
        cls,
        events: Sequence[Sequence[Opinion | None]],
        known: Sequence[Sequence[str]],
        classes: Sequence[str],
    ) -> Self:
        """From each event's opinions, None where a source is absent. Classes match by name."""
        shape = (len(events), len(known))
        opinions = [opinion or Opinion({}, 0.0) for event in events for opinion in event]
        shares = [[each.probabilities.get(label, 0.0) for label in classes] for each in opinions]
        return cls(
            np.reshape(shares, (*shape, len(classes))),
            np.reshape([each.strangeness for each in opinions], shape),
            np.array([each.doubted for each in opinions], bool).reshape(shape),
            np.array([[label in own for label in classes] for own in known]),
        )

    @property
    def present(self) -> Array:
        return self.probabilities.sum(-1) > 0

    def conflict(self) -> Array:
        """(N,): the chance that the sources present, each drawing a class, do not all agree."""
        agreement = np.where(self.present[..., None], self.probabilities, 1).prod(1).sum(-1)
        return (1 - agreement).clip(0, 1)


class Fused(NamedTuple):
    probabilities: Array  # (N, K)
    weights: Array  # (N, S): each source's share of the answer


class Fusion(Settings):
    """Fields are the strategy's settings and whatever it learns; a bundle keeps them as JSON."""

    def fit(self, evidence: Evidence, labels: Array) -> Self:
        """A copy that has learnt from validation outputs."""
        return self

    @abstractmethod
    def combine(self, evidence: Evidence) -> Fused: ...


def create_fusion(name: str, settings: Mapping[str, Any] | None = None) -> Fusion:
    return validate(FUSION.get(name), settings or {}, f"the settings of the strategy '{name}'")


def normalised(values: Array) -> Array:
    """Shares along the last axis; equal ones where there is nothing to share."""
    total = values.sum(-1, keepdims=True)
    return np.where(total > 0, values / np.where(total > 0, total, 1), 1 / values.shape[-1])
