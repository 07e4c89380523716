"""What every target provides, and the decisions that it decodes."""

from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, Self

from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.calibration import Calibration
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


class Target(ABC):
    """What a model predicts: its last layer, its loss, its metrics and its decoding.

    "Truth" is a tensor of labels as `encode` gives them, and "logits" are the head's outputs.
    """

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
    def batch_metrics(self, logits: Tensor, truth: Tensor) -> dict[str, Tensor]:
        """Means over a batch, by name, for Lightning to log beside the loss."""

    @abstractmethod
    def decode(self, outputs: Outputs, calibration: Calibration, floors: Array) -> list[Decision]:
        """Answer each recording, or decline it for what its outputs show.

        Args:
            outputs: The model's outputs for the recordings.
            calibration: The model's temperature and limits.
            floors: The probability that each one needs for its domain; 0 for one it was trained on.
        """

    @abstractmethod
    def score(self, answers: Answers) -> dict[str, Any]:
        """The scores of `metrics.json` that the answers alone settle."""
