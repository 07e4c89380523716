"""A loaded model: recordings in, predictions out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, overload

import numpy as np

from gaitzoo.data.preprocessing import Outcome, Source, as_recording, preprocess, preprocess_each
from gaitzoo.errors import RecordingError
from gaitzoo.inputs import Samples, parse_input
from gaitzoo.readers import Reading
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array
from gaitzoo.zoo.batches import Engine
from gaitzoo.zoo.bundle import Config
from gaitzoo.zoo.decision import Decision
from gaitzoo.zoo.outputs import Outputs


@dataclass(frozen=True)
class Prediction:
    """`label` is None if the input was declined (see `reason`) or unreadable (see `error`)."""

    input: str
    label: str | None = None
    probabilities: dict[str, float] = field(default_factory=dict)
    reason: str | None = None
    error: str | None = None
    strangeness: float | None = None  # above 1 is unfamiliar
    notes: dict[str, int] = field(default_factory=dict)  # what was repaired or assumed
    fusion: dict[str, Any] | None = None  # each source's weight, and their conflict

    def as_dict(self) -> dict[str, Any]:
        always = ("input", "label", "probabilities")
        return {k: v for k, v in vars(self).items() if k in always or v not in (None, {})}

    def or_raise(self) -> "Prediction":
        if self.error:
            raise RecordingError(f"{self.input}: {self.error}")
        return self

    def __str__(self) -> str:
        if self.label is not None:
            return f"{self.label} ({self.probabilities[self.label]:.1%})"
        return f"error: {self.error}" if self.error else f"declined, {self.reason}"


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
        outcome = preprocess(self.input, (source, self.reading(options)))
        return self._answer(source, outcome).or_raise()

    def predict_each(self, sources: Iterable[Source], **options: Any) -> Iterator[Prediction]:
        reading = self.reading(options)
        # A stream's next input may not exist yet, so only a list is read ahead.
        for some in [sources] if isinstance(sources, Sequence) else ([each] for each in sources):
            outcomes = preprocess_each(self.input, [(source, reading) for source in some])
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
        return self.config.rule.decide(outputs, [samples.doubt], [samples.domain])[0]

    def _answer(self, source: Source, outcome: Outcome) -> Prediction:
        name = str(source) if isinstance(source, str | PathLike) else "<in memory>"
        if (samples := outcome.samples) is None:
            return Prediction(name, reason=outcome.reason, error=outcome.error)
        decision = self.decide(samples)
        return Prediction(
            name,
            self.config.rule.label(decision),
            dict(zip(self.classes, decision.probabilities.tolist(), strict=True)),
            decision.reason,
            strangeness=decision.strangeness,
            notes=dict(outcome.notes),
        )
