"""A loaded fusion of several models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from gaitzoo.data.preprocessing import Source
from gaitzoo.errors import GaitzooError, unknown
from gaitzoo.fusion.evidence import Evidence, Opinion, create_fusion
from gaitzoo.zoo.bundle import Config
from gaitzoo.zoo.decision import UNFAMILIAR
from gaitzoo.zoo.predictor import Prediction, Predictor

Event = Mapping[str, Source | None]


class FusedPredictor:
    """Takes an event, such as `{"skeleton": "a.csv", "sound": "a.wav"}`. A source may be absent."""

    def __init__(self, config: Config, sources: dict[str, Predictor]) -> None:
        self.config, self.sources, self.classes = config, sources, config.classes
        self.strategy = create_fusion(config.parameters["strategy"], config.parameters["settings"])

    def predict(self, event: Event | Sequence[Event], **options: Any) -> Any:
        if isinstance(event, list | tuple):
            return list(self.predict_each(event, **options))
        return next(self.predict_each([event], **options)).or_raise()  # type: ignore[list-item]

    def predict_each(self, events: Iterable[Event], **options: Any) -> Iterator[Prediction]:
        for given in map(self._given, events):
            yield self._fuse(
                {name: self.sources[name].predict([given[name]], **options)[0] for name in given}
            )

    def _given(self, event: Event) -> dict[str, Source]:
        given = (
            {n: s for n, s in event.items() if s is not None} if isinstance(event, Mapping) else {}
        )
        if not given:
            example = " ".join(f"{name}=FILE" for name in self.sources)
            raise GaitzooError(f"A fused model takes named inputs: {example}")
        for name in given.keys() - self.sources.keys():
            raise GaitzooError(unknown("source", name, self.sources))
        return given

    def _fuse(self, said: dict[str, Prediction]) -> Prediction:
        input = " ".join(f"{name}={each.input}" for name, each in said.items())
        if errors := [f"{name}: {each.error}" for name, each in said.items() if each.error]:
            return Prediction(input, error="; ".join(errors))
        reasons = [f"{name}: {each.reason}" for name, each in said.items() if each.reason]
        reason = "; ".join(reasons) if len(reasons) == len(said) else None
        opinions = [opinion_of(said.get(name)) for name in self.sources]
        if not any(opinions):
            return Prediction(input, reason=reason)
        known = [source.classes for source in self.sources.values()]
        evidence = Evidence.gather([opinions], known, self.classes)
        probabilities, weights = (part[0] for part in self.strategy.combine(evidence))
        return Prediction(
            input,
            None if reason else self.classes[probabilities.argmax()],
            dict(zip(self.classes, probabilities.tolist(), strict=True)),
            reason,
            fusion={
                "weights": dict(zip(self.sources, weights.tolist(), strict=True)),
                "conflict": float(evidence.conflict()[0]),
                "sources": {name: each.as_dict() for name, each in said.items()},
            },
        )


def opinion_of(prediction: Prediction | None) -> Opinion | None:
    if prediction is None or prediction.strangeness is None:
        return None
    doubted = prediction.reason not in (None, UNFAMILIAR)
    return Opinion(prediction.probabilities, prediction.strangeness, doubted)
