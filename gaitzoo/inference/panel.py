"""The one decision from several sources' opinions to an answer, for scoring and for prediction."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from gaitzoo.data.names import plain
from gaitzoo.fusion.evidence import Event, Evidence, Fusion, Opinion, normalised
from gaitzoo.recordings import Array
from gaitzoo.targets.base import UNFAMILIAR
from gaitzoo.targets.calibration import LEAST_PROBABILITY

UNSURE = "unfamiliar: the sources together are not sure enough of any class"


@dataclass(frozen=True)
class Verdict:
    """What is said of one event.

    Attributes:
        probabilities: One for each class. The largest is the answer, unless there is a `reason`.
        weights: Each source's share of the answer; 0 for one that is absent or declines.
        conflict: The chance that the sources that answer, each drawing a class, do not agree.
        reason: Why the event is declined; None if it is answered.
    """

    probabilities: Array
    weights: Array
    conflict: float
    reason: str | None


def opinion(probabilities: Mapping[str, float], strangeness: float, reason: str | None) -> Opinion:
    """What a source says, from its probabilities and its reason to decline, if it has one."""
    return Opinion(probabilities, strangeness, reason not in (None, UNFAMILIAR), reason)


class Panel:
    """Some named sources, each with its own classes.

    Attributes:
        known: Each source's classes.
        floor: The least fused probability at which a class is answered.
        classes: All of them, each under the first spelling that a source has for it.
    """

    def __init__(
        self, known: Mapping[str, Sequence[str]], floor: float = LEAST_PROBABILITY
    ) -> None:
        self.known, self.floor = known, floor
        self._spellings: dict[str, str] = {}
        for own in known.values():
            for label in own:
                self._spellings.setdefault(plain(label), label)
        self.classes = list(self._spellings.values())

    def spelt(self, label: str) -> str:
        """The class that one source's label names."""
        return self._spellings[plain(label)]

    def fit(self, strategy: Fusion, events: Sequence[Event], labels: Sequence[str]) -> Fusion:
        """The strategy, fitted on those of these held-out events that some source answers."""
        evidence = self._evidence(events)
        truth = np.array([self.classes.index(self.spelt(label)) for label in labels], int)
        heard = evidence.present.sum(1) > 0
        return strategy.fit(evidence.of_events(heard), truth[heard])

    def decide(self, strategy: Fusion, events: Sequence[Event]) -> list[Verdict]:
        """Answer or decline each event.

        An event that every source declines keeps the mean of their probabilities, so that scoring
        has a top class for it.
        """
        evidence = self._evidence(events)
        heard = evidence.present.sum(1) > 0
        probabilities = normalised(self.regardless(events).sum(1))
        weights = np.zeros(heard.shape + (len(self.known),))
        if heard.any():
            voters = evidence.of_events(heard)
            probabilities[heard], shares = strategy.combine(voters)
            weights[heard] = normalised(shares * voters.present) * voters.present
        conflict = evidence.conflict().tolist()
        return [
            Verdict(shares, weights[number], conflict[number], self._reason(event, shares))
            for number, (event, shares) in enumerate(zip(events, probabilities, strict=True))
        ]

    def regardless(self, events: Sequence[Event]) -> Array:
        """(events, sources, classes): each source's probabilities, even where it declines."""
        voiced = [[said and Opinion(said.probabilities, 0) for said in event] for event in events]
        return self._evidence(voiced).probabilities

    def _evidence(self, events: Sequence[Event]) -> Evidence:
        return Evidence.gather(events, list(self.known.values()), self.classes)

    def _reason(self, event: Event, probabilities: Array) -> str | None:
        said = {name: each for name, each in zip(self.known, event, strict=True) if each}
        votes = {name: self._vote(each) for name, each in said.items() if each.votes}
        if not votes:
            return "; ".join(f"{name}: {each.reason or UNFAMILIAR}" for name, each in said.items())
        top = self.classes[probabilities.argmax()]
        backers = [name for name, vote in votes.items() if vote == top]
        # A source that lacks the class could not have named it, so it is no opponent.
        opponents = [
            name
            for name, vote in votes.items()
            if vote != top and top in map(self.spelt, self.known[name])
        ]
        if probabilities.max() >= self.floor and len(backers) > len(opponents):
            return None
        if len(set(votes.values())) == 1:
            return UNSURE
        return "the sources disagree: " + ", ".join(f"{n} says {v}" for n, v in votes.items())

    def _vote(self, said: Opinion) -> str:
        return self.spelt(max(said.probabilities, key=said.probabilities.__getitem__))
