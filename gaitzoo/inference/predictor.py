"""A loaded model: recordings in, predictions out."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property, partial
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.preprocessing import Alternatives, Outcome, preprocess_each
from gaitzoo.data.reading import Job, Source, name_of
from gaitzoo.data.sources import recordings_in
from gaitzoo.data.video_poses import read_for_joints
from gaitzoo.data.views import samples_with_views, without_front_views
from gaitzoo.inference.batches import Engine, SampleOutputs, forward_in_batches
from gaitzoo.inference.bundle import Config
from gaitzoo.inference.prediction import Prediction
from gaitzoo.inputs import Input, Samples, parse_input
from gaitzoo.inputs.domain import silhouette_source
from gaitzoo.inputs.pictures import PictureInput
from gaitzoo.readers import Reading
from gaitzoo.readers.options import reading_options
from gaitzoo.recordings import Array, Skeleton
from gaitzoo.targets.base import UNFAMILIAR, Decision
from gaitzoo.targets.outputs import Outputs

if TYPE_CHECKING:
    from gaitzoo.models.base import GaitModel


class Embedded(NamedTuple):
    """A recording's embedding; or why it was declined, or could not be read."""

    embedding: Array | None
    reason: str | None = None
    error: str | None = None


class Predictor:
    """A trained model, ready to answer or decline. `gaitzoo.load` makes one.

    A source is a path, an array, a pandas DataFrame or a recording. Each method's further keywords
    are reading options, such as `fps=25` or `person="2"`.

    Attributes:
        config: Its bundle's settings and card.
        classes: What it can answer. A score has only its grades, if any.
        input: How it turns a recording into samples.
        engine: Runs its network on a batch of samples.
        prototypes: What it keeps of its training embeddings, such as each class's mean.
    """

    def __init__(
        self,
        config: Config,
        engine: Engine,
        prototypes: Array,
        tensors: dict[str, Array] | None = None,
    ) -> None:
        self._tensors = tensors
        self.config, self.engine, self.prototypes = config, engine, prototypes
        self.input = parse_input(config.preprocessing)
        self.classes = config.classes
        self.rule = config.rule

    @cached_property
    def network(self) -> GaitModel | None:
        """Its LightningModule, which has gradients; None for an export. This imports torch."""
        if self._tensors is None:
            return None
        from gaitzoo.inference.state import restore

        return getattr(self.engine, "model", None) or restore(self.config, self._tensors)

    def predict(self, source: Source | Sequence[Source], **options: Any) -> Any:
        """Answer or decline one recording, or many.

        Args:
            source: One recording; or a list of them, a folder of them or a manifest.
            **options: Reading options.

        Returns:
            A `Prediction` for one recording, and a list for many. In a list, an input that cannot
            be read gets an `error`, and stops no other.

        Raises:
            RecordingError: If a lone recording cannot be read.
        """
        if isinstance(source, list | tuple):
            return list(self.predict_each(source, **options))
        jobs = _jobs(self.input, source, self.reading(options))
        predictions = list(self.predict_jobs(jobs))
        is_lone = jobs[0][0] is source
        return predictions[0].or_raise() if is_lone else predictions

    def predict_each(self, sources: Iterable[Source], **options: Any) -> Iterator[Prediction]:
        """As `predict` on a list, giving each prediction as soon as it is made."""
        # A stream's next input may not exist yet, so only a list is read ahead.
        groups = [sources] if isinstance(sources, Sequence) else ([each] for each in sources)
        for group in groups:
            yield from self.predict_jobs(self.jobs(group, options))

    def jobs(self, sources: Iterable[Source], options: dict[str, Any]) -> list[Job]:
        """Each recording with its reading options, with folders and manifests opened."""
        reading = self.reading(options)
        return [job for each in sources for job in _jobs(self.input, each, reading)]

    def predict_jobs(self, jobs: Sequence[Job]) -> Iterator[Prediction]:
        """A prediction for each recording, read with its own options."""
        if self.config.target == "identity":
            raise GaitzooError(
                "This model names nobody by itself: put people in a gallery with `gaitzoo enroll`, "
                "and then use `gaitzoo identify`."
            )
        outcomes = preprocess_each(self.input, jobs, to_answer=True)
        for (source, _), outcome in zip(jobs, outcomes, strict=True):
            yield self._answer(source, outcome)

    def embed(self, source: Source | Sequence[Source], **options: Any) -> Array:
        """The features before the last layer: (E,) for one recording, and (N, E) for a list."""
        if isinstance(source, list | tuple):
            return np.stack([self.embed(each, **options) for each in source])
        lone: Any = source
        job = (lone, self.reading(options))
        recording = read_for_joints(*job, self.input.pose_dimensions)
        samples = samples_with_views(self.input, recording, job)
        return self.forward(samples.values).embeddings.mean(0)

    def embed_to_match(self, jobs: Sequence[Job]) -> Iterator[Embedded]:
        """Each recording's embedding as a gallery compares it, or why it has none."""
        for outcome in preprocess_each(self.input, jobs):
            samples = outcome.samples
            if samples is None:
                yield Embedded(None, outcome.reason, outcome.error)
            elif reason := self.rule.refusal(samples.quality_flag, samples.domain):
                yield Embedded(None, reason)
            else:
                each, counts = (
                    self.forward(samples.values).embeddings,
                    np.array([len(samples.values)]),
                )
                yield Embedded(self.rule.target.for_matching(self.prototypes, each, counts)[0])

    def reading(self, options: dict[str, Any]) -> Reading:
        """The user's reading options. The defaults are as the training data was read."""
        as_trained = {"likely_fps": self.config.fps, "pose_estimator": self.config.pose_estimator}
        if isinstance(self.input, PictureInput):
            domains = self.config.domains
            known = domains.trained.get("silhouettes", []) + domains.tested.get("silhouettes", [])
            as_trained["silhouettes"] = silhouette_source(known)
        return reading_options(as_trained, options)

    def forward(self, samples: Array) -> SampleOutputs:
        """The logits and the embedding of each sample."""
        indices = np.arange(len(samples))
        return forward_in_batches(lambda at: self.engine(samples[at]), indices, self.input.shape)

    def pool(self, outputs: SampleOutputs, counts: Array, spans: Array) -> Outputs:
        """One line for each recording, from the outputs for its `counts` samples."""
        distances = partial(self.rule.target.distances, self.prototypes)
        return Outputs.of_samples(*outputs, counts, spans, distances, self.config.shortest_part)

    def _decide(self, samples: Samples) -> tuple[Decision, SampleOutputs]:
        of_samples = self.forward(samples.values)
        outputs = self.pool(of_samples, np.array([len(samples.values)]), samples.spans)
        (decision,) = self.rule.decide(outputs, [samples.quality_flag], [samples.domain])
        return decision, of_samples

    def _answer(self, source: Source, outcome: Outcome) -> Prediction:
        predicted = partial(Prediction, name_of(source), target=self.config.target)
        samples, alternatives = outcome.samples, outcome.alternatives
        if samples is None:
            return predicted(reason=outcome.reason, error=outcome.error, skeleton=outcome.skeleton)
        decision, of_samples = self._decide(samples)
        # What is no walk under any guess keeps its own reason.
        if alternatives and (alternatives.samples or not samples.quality_flag):
            decision = self._second_guess(decision, alternatives)
        return predicted(
            **decision.fields(self.classes),
            reason=decision.reason,
            strangeness=decision.strangeness,
            notes=dict(outcome.notes) | self._if_other_networks(outcome.skeleton),
            person=outcome.person,
            parts=decision.parts,
            samples=samples,
            sample_logits=of_samples.logits,
            skeleton=outcome.skeleton,
        )

    def _if_other_networks(self, skeleton: Skeleton | None) -> dict[str, int]:
        """A note, if the model's own estimator ran with another release of its networks."""
        trained_with = self.config.pose_identity
        if not (trained_with and skeleton and skeleton.footage):
            return {}
        used = skeleton.footage.identity
        if skeleton.estimator != self.config.pose_estimator or used == trained_with:
            return {}
        return {f"poses were found by {used}, and the model was trained on {trained_with}": 1}

    def _second_guess(self, decision: Decision, alternatives: Alternatives) -> Decision:
        """Decline if the answer, or the lack of one, hangs on a guessed frame rate or aspect."""
        why = alternatives.misfit or next(self._differences(decision, alternatives), None)
        if why is None:
            return decision
        reason = f"the file does not say enough: {why}; {alternatives.request}"
        return replace(decision, reason=reason, parts=[])

    def _differences(self, decision: Decision, alternatives: Alternatives) -> Iterator[str]:
        answer_matters = decision.reason in (None, UNFAMILIAR)
        for phrase, samples in alternatives.samples.items():
            other, _ = self._decide(samples)
            answered_there = decision.reason and not other.reason
            if answered_there or (answer_matters and not decision.agrees_with(other)):
                yield f"it is also a plausible walk {phrase}, where the answer would differ"


def _jobs(input: Input, source: Any, reading: Reading) -> list[Job]:
    """The recordings of a folder or a manifest, or else the source itself."""
    rows = recordings_in(source)
    if not rows:
        return [(source, reading)]
    return [(row.path, row.options(reading)) for row in without_front_views(input, rows)]
