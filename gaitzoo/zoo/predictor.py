"""A loaded model: recordings in, predictions out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from os import PathLike
from typing import Any, overload

import numpy as np

from gaitzoo.data.preprocessing import Outcome, Source, as_recording, preprocess, preprocess_each
from gaitzoo.errors import RecordingError
from gaitzoo.inputs import parse_input
from gaitzoo.readers import Reading
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array
from gaitzoo.zoo.batches import Engine
from gaitzoo.zoo.bundle import Config
from gaitzoo.zoo.trust import distance_to_class, pool, reason_to_decline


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
        return reading_options({"fps": self.config.fps}, options)

    def weigh(
        self, outputs: tuple[Array, Array], counts: Array, origins: Sequence[str]
    ) -> tuple[Array, Array]:
        """Recordings' probabilities and strangeness, from the outputs of their `counts` samples."""
        logits, embeddings = (pool(each, counts) for each in outputs)
        distances = distance_to_class(self.prototypes, logits, embeddings)
        foreign = np.array([origin not in self.config.origins for origin in origins])
        calibration = self.config.calibration
        strangeness = calibration.strangeness(logits, distances, foreign)
        return calibration.probabilities(logits), strangeness

    def _answer(self, source: Source, outcome: Outcome) -> Prediction:
        name = str(source) if isinstance(source, str | PathLike) else "<in memory>"
        if (samples := outcome.samples) is None:
            return Prediction(name, reason=outcome.reason, error=outcome.error)
        outputs, counts = self.engine(samples.values), np.array([len(samples.values)])
        (probabilities,), (strangeness,) = self.weigh(outputs, counts, [samples.origin])
        reason = reason_to_decline(samples.doubt, strangeness)
        return Prediction(
            name,
            None if reason else self.classes[probabilities.argmax()],
            dict(zip(self.classes, probabilities.tolist(), strict=True)),
            reason,
            strangeness=float(strangeness),
            notes=dict(outcome.notes),
        )
