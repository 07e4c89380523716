"""A loaded model: recordings in, predictions out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict, dataclass, field, replace
from os import PathLike
from typing import Any, overload

import numpy as np

from gaitzoo.core.errors import RecordingError
from gaitzoo.data.preprocessing import (
    Alternatives,
    Outcome,
    Source,
    as_recording,
    preprocess,
    preprocess_each,
)
from gaitzoo.inference.batches import Engine
from gaitzoo.inference.bundle import Config
from gaitzoo.inference.decision import Decision, Part, described
from gaitzoo.inputs import Samples, parse_input
from gaitzoo.readers import Reading
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array
from gaitzoo.targets.outputs import Outputs


@dataclass(frozen=True)
class Prediction:
    """What a model says of one input.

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

    def as_dict(self) -> dict[str, Any]:
        """The fields as plain values, less the optional ones that are empty."""
        always = ("input", "label", "probabilities")
        return {k: v for k, v in asdict(self).items() if k in always or v not in (None, {}, [])}

    def or_raise(self) -> "Prediction":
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


class Predictor:
    """Takes paths, arrays and recordings. Keywords are reading options, such as `fps=25`."""

    def __init__(self, config: Config, engine: Engine, prototypes: Array) -> None:
        self.config, self.engine, self.prototypes = config, engine, prototypes
        self.input = parse_input(config.preprocessing)
        self.classes = config.classes

    @overload
    def predict(self, source: Source, **options: Any) -> Prediction: ...  # type: ignore[overload-overlap]
    @overload
    def predict(self, source: Sequence[Source], **options: Any) -> list[Prediction]: ...
    def predict(self, source: Any, **options: Any) -> Prediction | list[Prediction]:
        """One input that cannot be read raises an error; in a list, it gets an `error` instead."""
        if isinstance(source, list | tuple):
            return list(self.predict_each(source, **options))
        outcome = preprocess(self.input, (source, self.reading(options)), alternatives=True)
        return self._answer(source, outcome).or_raise()

    def predict_each(self, sources: Iterable[Source], **options: Any) -> Iterator[Prediction]:
        reading = self.reading(options)
        # A stream's next input may not exist yet, so only a list is read ahead.
        for some in [sources] if isinstance(sources, Sequence) else ([each] for each in sources):
            jobs = [(source, reading) for source in some]
            outcomes = preprocess_each(self.input, jobs, alternatives=True)
            for outcome, source in zip(outcomes, some, strict=True):
                yield self._answer(source, outcome)

    def embed(self, source: Source | Sequence[Source], **options: Any) -> Array:
        """The features before the classifier: (E,) for one input, (N, E) for a list."""
        if isinstance(source, list | tuple):
            return np.stack([self.embed(each, **options) for each in source])
        recording = as_recording(source, self.reading(options))  # type: ignore[arg-type]
        return self.engine(self.input.samples(recording).values)[1].mean(0)

    def reading(self, options: dict[str, Any]) -> Reading:
        return reading_options({"likely_fps": self.config.fps}, options)

    def decide(self, samples: Samples) -> Decision:
        """Run the network on one recording's samples, and answer or decline."""
        counts = np.array([len(samples.values)])
        logits, embeddings = self.engine(samples.values)
        outputs = Outputs.of_samples(logits, embeddings, counts, samples.spans, self.prototypes)
        return self.config.rule.decide(outputs, [samples.quality_flag], [samples.domain])[0]

    def _answer(self, source: Source, outcome: Outcome) -> Prediction:
        name = str(source) if isinstance(source, str | PathLike) else "<in memory>"
        if (samples := outcome.samples) is None:
            return Prediction(name, reason=outcome.reason, error=outcome.error)
        decision = self.decide(samples)
        # What is no walk under any guess keeps its own reason.
        if outcome.alternatives and (outcome.alternatives.samples or not samples.quality_flag):
            decision = self._second_guess(decision, outcome.alternatives)
        return Prediction(
            name,
            self.config.rule.label(decision),
            dict(zip(self.classes, decision.probabilities.tolist(), strict=True)),
            decision.reason,
            strangeness=decision.strangeness,
            notes=dict(outcome.notes),
            person=outcome.person,
            parts=decision.parts,
        )

    def _second_guess(self, decision: Decision, alternatives: Alternatives) -> Decision:
        """Decline if the answer, or the lack of one, hangs on a guessed frame rate or aspect."""
        why = alternatives.misfit or next(self._differences(decision, alternatives), None)
        if why is None:
            return decision
        reason = f"the file does not say enough: {why}; {alternatives.request}"
        return replace(decision, reason=reason, parts=[])

    def _differences(self, decision: Decision, alternatives: Alternatives) -> Iterator[str]:
        for phrase, samples in alternatives.samples.items():
            other = self.decide(samples)
            if other.top != decision.top or (decision.reason and not other.reason):
                yield f"it is also a plausible walk {phrase}, where the answer would differ"
