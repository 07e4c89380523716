"""The one decision from a model's outputs to an answer, or a reason to decline (to abstain)."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from gaitzoo.inference.domains import Domains
from gaitzoo.inputs.domain import Domain
from gaitzoo.recordings import Array
from gaitzoo.targets.calibration import Calibration
from gaitzoo.targets.outputs import Outputs

UNFAMILIAR = "unfamiliar: not clearly like any class that the model was trained on"


@dataclass(frozen=True)
class Part:
    """A stretch of a walk, in seconds. Its `label` is None if it is unfamiliar."""

    label: str | None
    start: float
    end: float

    def __str__(self) -> str:
        return f"{self.label or 'unfamiliar'} from {self.start:.1f} to {self.end:.1f} s"


def described(parts: Sequence[Part]) -> str:
    """Parts in words."""
    return ", ".join(map(str, parts))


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

    @property
    def top(self) -> int:
        """The likeliest class, whether or not it is answered."""
        return int(self.probabilities.argmax())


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
        changing = set(outputs.part_owners.tolist())
        decisions = []
        for index, (whole, doubt, domain) in enumerate(zip(wholes, doubts, domains, strict=True)):
            if reason := doubt or self.domains.reason(domain):
                decisions.append(replace(whole, reason=reason))
            elif index in changing:
                decisions.append(self._on_changing_walk(whole, outputs, index, shifted[index]))
            else:
                decisions.append(whole)
        return decisions

    def label(self, decision: Decision) -> str | None:
        """The class that is answered; None if the recording is declined."""
        return None if decision.reason else self.classes[decision.top]

    def _on_outputs(self, logits: Array, distances: Array, shifted: Array | bool) -> list[Decision]:
        probabilities = self.calibration.probabilities(logits)
        strangeness = self.calibration.strangeness(logits, distances, shifted).tolist()
        return [
            Decision(shares, strange, None if strange <= 1 else UNFAMILIAR)
            for shares, strange in zip(probabilities, strangeness, strict=True)
        ]

    def _on_changing_walk(
        self, whole: Decision, outputs: Outputs, index: int, shifted: bool
    ) -> Decision:
        """Such a walk is answered only if it is ill in one way, and is so on the whole."""
        own = outputs.part_owners == index
        pieces = self._on_outputs(outputs.part_logits[own], outputs.part_distances[own], shifted)
        spans = outputs.part_spans[own].round(1).tolist()
        parts = [Part(self.label(piece), *span) for piece, span in zip(pieces, spans, strict=True)]
        if not any(part.label for part in parts):
            return replace(whole, reason=UNFAMILIAR)

        overall = self.classes[whole.top]
        ill = {part.label for part in parts if part.label and part.label not in self.healthy}
        # In a shifted domain, a tracker's slips can pass for a limp, so the whole must be sure too.
        sure = not shifted or whole.probabilities.max() >= self.calibration.shifted_floor
        if self.healthy and ill == {overall} and sure:
            piece = next(piece for piece in pieces if self.label(piece) == overall)
            return replace(piece, parts=parts)
        return replace(whole, reason=f"the walk changes: {described(parts)}", parts=parts)
