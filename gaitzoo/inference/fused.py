"""A loaded fusion of several models."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

from gaitzoo.core.errors import GaitzooError, check_known
from gaitzoo.data.reading import Source
from gaitzoo.fusion.evidence import Opinion, create_fusion
from gaitzoo.inference.bundle import Config
from gaitzoo.inference.panel import Panel, opinion
from gaitzoo.inference.prediction import Prediction
from gaitzoo.inference.predictor import Predictor

Event = Mapping[str, Source | None]


class FusedPredictor:
    """Takes an event, such as `{"skeleton": "a.csv", "sound": "a.wav"}`. A source may be absent."""

    def __init__(self, config: Config, sources: dict[str, Predictor]) -> None:
        self.config, self.sources = config, sources
        known = {name: source.classes for name, source in sources.items()}
        self.panel = Panel(known, config.calibration.floor)
        self.classes = self.panel.classes
        self.strategy = create_fusion(config.parameters["strategy"], config.parameters["settings"])

    def predict(self, event: Event | Sequence[Event], **options: Any) -> Any:
        """Answer or decline an event, or each of a list.

        Args:
            event: Each source's input, by the source's name.
            **options: Reading options, such as `fps=25`.

        Returns:
            A prediction, or a list of them. In a list, an unreadable event gets an `error`.

        Raises:
            GaitzooError: If a name is no source's, or a lone event cannot be read.
        """
        if isinstance(event, list | tuple):
            return list(self.predict_each(event, **options))
        return next(self.predict_each([event], **options)).or_raise()  # type: ignore[list-item]

    def predict_each(self, events: Iterable[Event], **options: Any) -> Iterator[Prediction]:
        """As `predict` on a list, giving each prediction as soon as it is made."""
        for given in map(self._given, events):
            said = {}
            for name, source in given.items():
                predictor = self.sources[name]
                (said[name],) = predictor.predict_jobs([(source, predictor.reading(options))])
            yield self._fuse(said)

    def _given(self, event: Event) -> dict[str, Source]:
        named = event if isinstance(event, Mapping) else {}
        given = {name: source for name, source in named.items() if source is not None}
        if not given:
            example = " ".join(f"{name}=FILE" for name in self.sources)
            raise GaitzooError(f"A fused model takes named inputs: {example}")
        check_known("source", given, self.sources)
        return given

    def _fuse(self, said: dict[str, Prediction]) -> Prediction:
        input = " ".join(f"{name}={each.input}" for name, each in said.items())
        if errors := [f"{name}: {each.error}" for name, each in said.items() if each.error]:
            return Prediction(input, error="; ".join(errors), sources=said)
        opinions = [opinion_of(said[name]) if name in said else None for name in self.sources]
        (verdict,) = self.panel.decide(self.strategy, [opinions])
        if not any(each.probabilities for each in said.values()):
            return Prediction(input, reason=verdict.reason, sources=said)
        return Prediction(
            input,
            None if verdict.reason else self.classes[verdict.probabilities.argmax()],
            dict(zip(self.classes, verdict.probabilities.tolist(), strict=True)),
            verdict.reason,
            fusion={
                "weights": dict(zip(self.sources, verdict.weights.tolist(), strict=True)),
                "conflict": verdict.conflict,
                "sources": {name: each.as_dict() for name, each in said.items()},
            },
            sources=said,
        )


def opinion_of(prediction: Prediction) -> Opinion:
    """One source's prediction, as fusion takes it."""
    reason = prediction.reason or prediction.error
    return opinion(prediction.probabilities, prediction.strangeness or 0.0, reason)
