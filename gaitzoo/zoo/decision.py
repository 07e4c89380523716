"""The one decision from a model's outputs to an answer, or a reason to decline (to abstain)."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gaitzoo.inputs.domain import Domain
from gaitzoo.recordings import Array
from gaitzoo.zoo.calibration import Calibration
from gaitzoo.zoo.domains import Domains
from gaitzoo.zoo.outputs import Outputs

UNFAMILIAR = "unfamiliar: not clearly like any class that the model was trained on"


@dataclass(frozen=True)
class Part:
    """A stretch of a walk, in seconds. Its `label` is None if it is unfamiliar."""

    label: str | None
    start: float
    end: float

    def __str__(self) -> str:
        return f"{self.label or 'unfamiliar'} from {self.start:.1f} to {self.end:.1f} s"


@dataclass(frozen=True)
class Decision:
    """What is said of one recording.

    Attributes:
        probabilities: One for each class. The largest is the answer, unless there is a `reason`.
        strangeness: Above 1 is unfamiliar.
        reason: Why the recording is declined; None if it is answered.
        parts: The stretches of a walk that changes class; otherwise empty.
    """

    probabilities: Array
    strangeness: float
    reason: str | None
    parts: list[Part] = field(default_factory=list)


@dataclass(frozen=True)
class Rule:
    """Everything that decides between answering and declining.

    Attributes:
        classes: The model's classes.
        calibration: Its temperature and limits.
        domains: The kinds of recording that it takes.
        healthy: The classes that its recipe says mean that nothing is wrong. They are never easier
            to answer. They only matter to a walk that changes class.
    """

    classes: Sequence[str]
    calibration: Calibration
    domains: Domains
    healthy: Sequence[str] = ()

    def decide(
        self, outputs: Outputs, doubts: Sequence[str | None], domains: Sequence[Domain]
    ) -> list[Decision]:
        """Decide on each recording.

        Args:
            outputs: The model's outputs for the recordings.
            doubts: Each one's quality flag: why it looks like no walk, or None.
            domains: How each one was made.
        """
        shifted = np.array([self.domains.is_shifted(domain) for domain in domains], bool)
        wholes = self._on_outputs(outputs.logits, outputs.distances, shifted)
        pieces = self._on_outputs(
            outputs.part_logits, outputs.part_distances, shifted[outputs.part_owners]
        )
        parts = defaultdict(list)
        for owner, span, piece in zip(outputs.part_owners, outputs.part_spans, pieces, strict=True):
            parts[owner].append((Part(self.label(piece), *span.round(1).tolist()), piece))

        decisions = []
        for index, (whole, doubt, domain) in enumerate(zip(wholes, doubts, domains, strict=True)):
            if reason := doubt or self.domains.reason(domain):
                decisions.append(replace(whole, reason=reason))
            elif index in parts:
                decisions.append(self._on_parts(whole, parts[index]))
            else:
                decisions.append(whole)
        return decisions

    def label(self, decision: Decision) -> str | None:
        """The class that is answered; None if the recording is declined."""
        return None if decision.reason else self.classes[decision.probabilities.argmax()]

    def _on_outputs(self, logits: Array, distances: Array, shifted: Array) -> list[Decision]:
        if not len(logits):
            return []
        probabilities = self.calibration.probabilities(logits)
        strangeness = self.calibration.strangeness(logits, distances, shifted).tolist()
        return [
            Decision(shares, strange, None if strange <= 1 else UNFAMILIAR)
            for shares, strange in zip(probabilities, strangeness, strict=True)
        ]

    def _on_parts(self, whole: Decision, pieces: list[tuple[Part, Decision]]) -> Decision:
        """A walk that is ill in one way for a while gets that label. Other changes are declined."""
        parts = [part for part, _ in pieces]
        labels = {part.label for part in parts} - {None}
        if len(labels) < 2:  # the other parts are not clearly anything
            return whole
        unwell = labels - set(self.healthy)
        if len(unwell) != 1:
            reason = f"the walk changes: {', '.join(map(str, parts))}"
            return replace(whole, reason=reason, parts=parts)
        ill = [(part, piece) for part, piece in pieces if part.label in unwell]
        _, longest = max(ill, key=lambda each: each[0].end - each[0].start)
        return replace(longest, parts=parts)
