"""What a model says of one input."""

from dataclasses import asdict, dataclass, field
from typing import Any, Self

from gaitzoo.core.errors import RecordingError
from gaitzoo.core.numbers import in_figures
from gaitzoo.inputs import Samples
from gaitzoo.recordings import Array, Skeleton
from gaitzoo.targets.base import Part, described


@dataclass(frozen=True)
class Prediction:
    """An answer, a reason for declining, or an error.

    Attributes:
        input: The path, as it was given.
        label: The class; None if the input was declined or could not be read, and for a score.
        probabilities: For each class. They are no answer unless there is a `label`.
        reason: Why it was declined.
        error: Why it could not be read.
        strangeness: Above 1 is unfamiliar.
        notes: What was repaired, left out or assumed, and how many times.
        fusion: For a fused model, each source's weight and answer, and their conflict.
        person: The id of who was scored, if the recording holds several people.
        parts: If the walk changes class, each stretch's `label`, `start` and `end` in seconds.
        target: What the model predicts: `classes` or a `score`.
        value: The score; None if the input was declined or could not be read.
        interval: The lowest and the highest that the true score should be, at the coverage that
            the model's card gives. None with no `value`, or if the model is not calibrated.
        grade: The grade that is nearest to the value, if the score has grades.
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
    target: str = "classes"
    value: float | None = None
    interval: tuple[float, float] | None = None
    grade: str | None = None
    samples: Samples | None = field(default=None, repr=False, compare=False)
    sample_logits: Array | None = field(default=None, repr=False, compare=False)
    sources: dict[str, Prediction] = field(default_factory=dict, repr=False, compare=False)
    skeleton: Skeleton | None = field(default=None, repr=False, compare=False)

    def as_dict(self) -> dict[str, Any]:
        """What `predict --json` prints: no samples, and no optional field that is empty."""
        optional = {
            "grade": self.grade,
            "reason": self.reason,
            "error": self.error,
            "strangeness": self.strangeness,
            "notes": self.notes or None,
            "fusion": self.fusion,
            "person": self.person,
            "parts": [asdict(part) for part in self.parts] or None,
        }
        always: dict[str, Any] = {"input": self.input}
        if self.target == "score":
            always |= {"value": self.value, "interval": self.interval and list(self.interval)}
        else:
            always |= {"label": self.label, "probabilities": self.probabilities}
        return always | {name: value for name, value in optional.items() if value is not None}

    def or_raise(self) -> Self:
        """This prediction, unless its input could not be read.

        Raises:
            RecordingError: With the `error`.
        """
        if self.error:
            raise RecordingError(f"{self.input}: {self.error}")
        return self

    @property
    def answer(self) -> str | None:
        """The class with its probability, or the score with its interval; None if there is none."""
        if self.label is not None:
            return f"{self.label} ({self.probabilities[self.label]:.1%})"
        if self.value is None:
            return None
        said = in_figures(self.value)
        if self.interval:
            said += f" ({in_figures(self.interval[0])} to {in_figures(self.interval[1])})"
        return f"{said}, nearest grade {self.grade}" if self.grade else said

    def __str__(self) -> str:
        if self.error:
            return f"error: {self.error}"
        said = self.answer or f"declined, {self.reason}"
        if self.answer and self.parts:
            said += f", but the walk changes: {described(self.parts)}"
        return f"{said} (person {self.person})" if self.person else said
