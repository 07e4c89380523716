"""What a fusion strategy is given, and what it returns."""

from abc import abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np

from gaitzoo.core.registry import FUSION
from gaitzoo.core.settings import Settings, validate
from gaitzoo.data.names import plain
from gaitzoo.recordings import Array


class Opinion(NamedTuple):
    """What one source says of one event.

    Attributes:
        probabilities: By class; empty if there was nothing to score.
        strangeness: Above 1 is unfamiliar.
        doubted: Whether it declines the input for what it is: standing still, noise and the like.
        reason: Why the source declines; None if it answers.
    """

    probabilities: Mapping[str, float]
    strangeness: float
    doubted: bool = False
    reason: str | None = None

    @property
    def votes(self) -> bool:
        """Whether the source answers. One that declines has no say."""
        return not (self.doubted or self.reason) and self.strangeness <= 1


Event = Sequence[Opinion | None]  # an opinion for each source; None where it is absent


@dataclass(frozen=True)
class Evidence:
    """N events, S sources and K classes. A source that declines is as one that is absent.

    Attributes:
        probabilities: (N, S, K): 0 for a class that a source lacks, and if it does not answer.
        strangeness: (N, S): above 1 is unfamiliar.
        doubted: (N, S): whether a source declined its input as no walk.
        knows: (S, K): the classes that each source has.
    """

    probabilities: Array
    strangeness: Array
    doubted: Array
    knows: Array

    @classmethod
    def gather(
        cls, events: Sequence[Event], known: Sequence[Sequence[str]], classes: Sequence[str]
    ) -> Self:
        """Lay out events' opinions, leaving out the probabilities of each source that declines.

        Args:
            events: What each source said of each.
            known: Each source's classes.
            classes: All of them. They match by name, however it is typed.
        """
        shape = (len(events), len(known))
        probabilities = np.zeros((*shape, len(classes)))
        strangeness, doubted = np.zeros(shape), np.zeros(shape, bool)
        knows = np.zeros((len(known), len(classes)), bool)
        column = {plain(label): number for number, label in enumerate(classes)}
        for source, own in enumerate(known):
            columns = [column[plain(label)] for label in own]
            knows[source, columns] = True
            for number, event in enumerate(events):
                opinion = event[source]
                if opinion is None:
                    continue
                strangeness[number, source] = opinion.strangeness
                doubted[number, source] = opinion.doubted
                if opinion.votes:
                    shares = [opinion.probabilities.get(label, 0.0) for label in own]
                    probabilities[number, source, columns] = shares
        return cls(probabilities, strangeness, doubted, knows)

    @property
    def present(self) -> Array:
        """(N, S): whether each source is there and answers."""
        return self.probabilities.sum(-1) > 0

    def of_events(self, chosen: Array) -> Evidence:
        """Only these events, given by index or by mask."""
        parts = (self.probabilities[chosen], self.strangeness[chosen], self.doubted[chosen])
        return Evidence(*parts, self.knows)

    def conflict(self) -> Array:
        """(N,): the chance that the sources present, each drawing a class, do not all agree."""
        agreement = np.where(self.present[..., None], self.probabilities, 1).prod(1).sum(-1)
        return (1 - agreement).clip(0, 1)


class Fused(NamedTuple):
    """A strategy's result.

    Attributes:
        probabilities: (N, K): of each class, for each event.
        weights: (N, S): each source's share of the answer.
    """

    probabilities: Array
    weights: Array


class Fusion(Settings):
    """A way to combine several sources' probabilities. Subclass it and write `combine`.

    Its fields are its settings and whatever it learns; a bundle keeps them as JSON. It is only
    given events that at least one source answers.
    """

    def fit(self, evidence: Evidence, labels: Array) -> Self:
        """A copy that has learnt from validation outputs and their true classes (N,)."""
        return self

    @abstractmethod
    def combine(self, evidence: Evidence) -> Fused:
        """Each event's fused probabilities, and each source's share in them."""


def create_fusion(name: str, settings: Mapping[str, Any] | None = None) -> Fusion:
    """A registered strategy with these settings.

    Raises:
        GaitzooError: If the name or a setting is unknown.
    """
    return validate(FUSION.get(name), settings or {}, f"the settings of the strategy '{name}'")


def normalised(values: Array) -> Array:
    """Shares along the last axis; equal ones where there is nothing to share."""
    total = values.sum(-1, keepdims=True)
    equal_shares = np.full(values.shape, 1 / values.shape[-1])
    return np.divide(values, total, out=equal_shares, where=total > 0)
