"""What a model says of one input."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from gaitzoo.core.errors import RecordingError
from gaitzoo.inputs import Samples
from gaitzoo.recordings import Array, Skeleton
from gaitzoo.targets.base import Part, described


@dataclass(frozen=True)
class Prediction:
    """An answer, a reason for declining, or an error.

    Attributes:
        input: The path, as it was given.
        label: The class; None if the input was declined or could not be read.
        probabilities: For each class. They are no answer unless there is a `label`.
        reason: Why it was declined.
        error: Why it could not be read.
        strangeness: Above 1 is unfamiliar.
        notes: What was repaired, left out or assumed, and how many times.
        fusion: For a fused model, each source's weight and answer, and their conflict.
        person: The id of who was scored, if the recording holds several people.
        parts: If the walk changes class, each stretch's `label`, `start` and `end` in seconds.
        samples: The cycles, windows or frames that the network was shown.
        sample_logits: (samples, classes): what it said of each.
        sources: For a fused model, the whole prediction of each source that was given.
        skeleton: The recording, if it is a skeleton, for a report to measure.
    """

    input: str
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    reason: str | None = None
    error: str | None = None
    strangeness: float | None = None
    notes: dict[str, int] = field(default_factory=dict)
    fusion: dict[str, Any] | None = None
    person: str | None = None
    parts: list[Part] = field(default_factory=list)
    samples: Samples | None = field(default=None, repr=False, compare=False)
    sample_logits: Array | None = field(default=None, repr=False, compare=False)
    sources: dict[str, Prediction] = field(default_factory=dict, repr=False, compare=False)
    skeleton: Skeleton | None = field(default=None, repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """What `predict --json` prints: no samples, and no optional field that is empty."""
        optional = {
            "reason": self.reason,
            "error": self.error,
            "strangeness": self.strangeness,
            "notes": self.notes or None,
            "fusion": self.fusion,
            "person": self.person,
            "parts": [asdict(part) for part in self.parts] or None,
        }
        always = {"input": self.input, "label": self.label, "probabilities": self.probabilities}
        return always | {name: value for name, value in optional.items() if value is not None}

    def or_raise(self) -> Self:
        """This prediction, unless its input could not be read.

        Raises:
            RecordingError: With the `error`.
        """
        if self.error:
            raise RecordingError(f"{self.input}: {self.error}")
        return self

    def __str__(self) -> str:
        if self.error:
            return f"error: {self.error}"
        if self.label is None:
            said = f"declined, {self.reason}"
        else:
            said = f"{self.label} ({self.probabilities[self.label]:.1%})"
            if self.parts:
                said += f", but the walk changes: {described(self.parts)}"
        return f"{said} (person {self.person})" if self.person else said
