"""A loaded model: recordings in, predictions out."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from os import PathLike
from pathlib import Path
from typing import Any, overload

import numpy as np

from gaitzoo.errors import NothingToScore, RecordingError
from gaitzoo.inputs import Samples, parse_input
from gaitzoo.parallel import in_threads
from gaitzoo.readers import Reading, read
from gaitzoo.readers.arrays import from_array
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array, Notes, Recording
from gaitzoo.zoo.bundle import Config
from gaitzoo.zoo.trust import distance_to_class, pool, reason_to_decline

Engine = Callable[[Array], tuple[Array, Array]]  # samples to logits and embeddings
Source = str | PathLike[str] | Array | Recording


def batch_size_for(shape: Sequence[int]) -> int:
    """As many samples as keep a network's activations in the processor's cache."""
    return max(8, min(256, 2**19 // math.prod(shape)))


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
        return self._answer(*self._prepare(source, self.reading(options))).or_raise()

    def predict_each(self, sources: Iterable[Source], **options: Any) -> Iterator[Prediction]:
        reading = self.reading(options)
        for prepared in in_threads(lambda source: self._prepare(source, reading), sources):
            yield self._answer(*prepared)

    def embed(self, source: Source | Sequence[Source], **options: Any) -> Array:
        """The features before the classifier: (E,) for one input, (N, E) for a list."""
        if isinstance(source, list | tuple):
            return np.stack([self.embed(each, **options) for each in source])
        samples = self.input.samples(as_recording(source, self.reading(options)))
        return self.pooled(samples.values)[1][0]

    def reading(self, options: dict[str, Any]) -> Reading:
        return reading_options({"fps": self.config.fps}, options)

    def pooled(self, samples: Array) -> tuple[Array, Array]:
        logits, embeddings = self.engine(samples)
        counts = np.array([len(samples)])
        return pool(logits, counts), pool(embeddings, counts)

    def _prepare(self, source: Source, reading: Reading) -> tuple[Prediction, Samples | None]:
        blank = Prediction(str(source) if isinstance(source, str | PathLike) else "<in memory>")
        try:
            recording = as_recording(source, reading)
            samples = self.input.samples(recording)
        except NothingToScore as reason:
            return replace(blank, reason=str(reason)), None
        except (RecordingError, OSError) as error:
            return replace(blank, error=str(error)), None
        return replace(blank, notes=dict(recording.notes)), samples

    def _answer(self, blank: Prediction, samples: Samples | None) -> Prediction:
        if samples is None:
            return blank
        logits, embeddings = self.pooled(samples.values)
        calibration = self.config.calibration
        distances = distance_to_class(self.prototypes, logits, embeddings)
        foreign = samples.origin not in self.config.origins
        strangeness = float(calibration.strangeness(logits, distances, foreign)[0])
        reason = reason_to_decline(samples.doubt, strangeness)
        probabilities = calibration.probabilities(logits)[0]
        return replace(
            blank,
            label=None if reason else self.classes[probabilities.argmax()],
            probabilities=dict(zip(self.classes, probabilities.tolist(), strict=True)),
            reason=reason,
            strangeness=strangeness,
        )


def as_recording(source: Any, reading: Reading) -> Recording:
    if isinstance(source, str | PathLike):
        return read(Path(source), reading)
    if isinstance(source, Recording):
        return replace(source, notes=Notes(source.notes))
    return from_array(np.asarray(source), reading)
