"""What every target provides, and the decisions that it decodes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Self

from gaitzoo.data.dataset import Row
from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Tested
from gaitzoo.targets.calibration import Calibration, Declining, HeldOut
from gaitzoo.targets.intervals import Statistic
from gaitzoo.targets.outputs import Outputs

if TYPE_CHECKING:  # an export decodes without torch
    from torch import Tensor, nn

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
        best: The likeliest label, whether or not it is answered.
        probabilities: One for each class.
        strangeness: Above 1 is unfamiliar.
        reason: Why the recording is declined; None if it is answered.
        parts: The stretches of a walk that changes class; otherwise empty.
    """

    best: str
    probabilities: Array
    strangeness: float
    reason: str | None
    parts: list[Part] = field(default_factory=list)

    @property
    def label(self) -> str | None:
        """The answer; None if the recording is declined."""
        return None if self.reason else self.best

    def agrees_with(self, other: Decision) -> bool:
        """Whether both would give the same answer, if neither were declined."""
        return self.best == other.best

    def fields(self, classes: Sequence[str]) -> dict[str, Any]:
        """Those fields of a `Prediction` that depend on the target."""
        shares = dict(zip(classes, self.probabilities.tolist(), strict=True))
        return {"label": self.label, "probabilities": shares}


class Target[A: Tested](ABC):
    """What a model predicts: its last layer, its loss, its metrics and its decoding.

    "Truth" is a tensor of labels as `encode` gives them, and "logits" are the head's outputs.

    Attributes:
        name: What a recipe calls it.
        main_score: The one of its `statistics` by which two models are compared.
        names: Its classes, or the grades of a score.
        healthy: Those that mean that nothing is wrong.
    """

    name: ClassVar[str]
    main_score: ClassVar[str]

    if TYPE_CHECKING:  # subclasses have them as fields

        @property
        def names(self) -> Sequence[str]: ...

        @property
        def healthy(self) -> Sequence[str]: ...

    # Labels

    @property
    @abstractmethod
    def size(self) -> int:
        """How many numbers the head gives for a sample."""

    @property
    @abstractmethod
    def can_mirror(self) -> bool:
        """Whether the truth of a mirrored walk is known, so that a model may train on mirrors."""

    @abstractmethod
    def encode(self, labels: Sequence[str]) -> Array:
        """The truth for a manifest's labels."""

    @abstractmethod
    def is_known(self, truth: Any) -> Any:
        """Which of the truth, in NumPy or torch, stands for a label."""

    @abstractmethod
    def as_truth(self, labels: Tensor) -> Tensor:
        """A loader's labels, in the type that `losses` takes."""

    @abstractmethod
    def strata(self, rows: Sequence[Row], most: int) -> Sequence[Row]:
        """The rows, labelled with the groups that a split shares out evenly.

        Classes are their own groups. A score has at `most` so many.
        """

    # Training

    @abstractmethod
    def head(self, features: int) -> nn.Module:
        """A new last layer, from (N, features) to (N, size)."""

    @abstractmethod
    def mirror_truth(self, truth: Tensor) -> Tensor:
        """The truth for the mirror images of some samples."""

    @abstractmethod
    def mirror_logits(self, logits: Tensor) -> Tensor:
        """What the logits of mirror images say of the samples themselves."""

    @abstractmethod
    def weighted_for(self, truth: Tensor) -> Self:
        """This target, with `weights` that suit a training set."""

    @abstractmethod
    def weights(self, truth: Tensor) -> Tensor:
        """How much each sample counts in training. The mean over the training set is 1."""

    @abstractmethod
    def losses(self, logits: Tensor, truth: Tensor, smoothing: float = 0.0) -> Tensor:
        """Each sample's loss."""

    @abstractmethod
    def misses(self, logits: Tensor, truth: Tensor) -> Tensor:
        """How wrong each sample is, from 0 to 1. Boosting weights the samples by it."""

    @abstractmethod
    def votes(self, logits: Tensor) -> Tensor:
        """Logits in the form in which several networks' can be averaged."""

    @abstractmethod
    def batch_metrics(self, logits: Tensor, truth: Tensor) -> dict[str, Tensor]:
        """Means over a batch, by name, for Lightning to log beside the loss."""

    # Answering

    @abstractmethod
    def prototype_rows(self, rows: Array, truth: Array) -> Array:
        """The first of these shuffled rows that are enough to make the prototypes of."""

    @abstractmethod
    def prototypes(self, embeddings: Array, counts: Array, truth: Array) -> Array:
        """What a bundle keeps of its training embeddings, to tell an unfamiliar recording by.

        Args:
            embeddings: (samples, features), of consecutive recordings.
            counts: How many of the samples each recording has.
            truth: Each recording's.
        """

    @abstractmethod
    def distances(self, prototypes: Array, logits: Array, embeddings: Array) -> Array:
        """How far each recording lies from the prototypes."""

    @abstractmethod
    def for_matching(self, prototypes: Array, embeddings: Array, counts: Array) -> Array:
        """What a gallery keeps: an embedding of length 1 for each recording's samples."""

    @abstractmethod
    def calibrate(self, held: HeldOut, asked: Declining, enough: bool) -> Calibration:
        """The calibration that keeps to the asked rates on held-out outputs.

        If they are not `enough` to speak for the model, it has no limit on distance.
        """

    @abstractmethod
    def held_out_loss(self, held: HeldOut) -> float:
        """How bad some held-out outputs are. Of several settings, the least wins."""

    @abstractmethod
    def decode(self, outputs: Outputs, calibration: Calibration, floors: Array) -> list[Decision]:
        """Answer each recording, or decline it for what its outputs show.

        Args:
            outputs: The model's outputs for the recordings.
            calibration: The model's temperature and limits.
            floors: The probability that each one needs for its domain; 0 for one it was trained on.
        """

    @abstractmethod
    def distance_of_export(self, calibration: Calibration, one: Array, other: Array) -> float:
        """The largest difference, from 0 to about 1, between what two sets of logits would say."""

    # Scoring

    @abstractmethod
    def answers(self, rows: list[Row], decisions: Sequence[Decision], folds: list[str]) -> A:
        """The decisions on some labelled rows, with the name of the fold that tested each."""

    @abstractmethod
    def baselines(self, answers: A) -> dict[str, list[A]]:
        """By title, what rules that never look at a recording say. Several are to be averaged."""

    @abstractmethod
    def score(self, answers: A) -> dict[str, Any]:
        """The scores of `metrics.json` that the answers alone settle."""

    @abstractmethod
    def statistics(self, answers: A) -> dict[str, Statistic]:
        """The scores by which models are compared, under their names in `metrics.json`."""

    @abstractmethod
    def main_terms(self, answers: A) -> Array:
        """What each row adds to the `main_score`, which is their sum."""
