"""The target that tells classes apart: kinds of gait, sounds, or a closed set of people."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.base import UNFAMILIAR, Decision, Part, Target, described
from gaitzoo.targets.calibration import Calibration, Declining, HeldOut, fit_temperature, log_loss
from gaitzoo.targets.class_scores import score
from gaitzoo.targets.class_statistics import statistics
from gaitzoo.targets.intervals import Statistic
from gaitzoo.targets.matching import unit
from gaitzoo.targets.outputs import Outputs, class_prototypes, distance_to_class, pool

if TYPE_CHECKING:  # an export decodes without torch
    from torch import Tensor, nn

PROTOTYPE_ROWS = 200  # of each class: enough for a mean


@dataclass(frozen=True)
class Classes(Target[Answers]):
    """One of several named classes for each recording.

    Attributes:
        names: The classes, in the order of the logits.
        healthy: Those that mean that nothing is wrong. They are never easier to answer. They give
            a run both errors, and settle the answer for a walk that changes class.
        mirrored: The class that each class becomes in a mirror; None if that is not known.
        balanced: Whether every class weighs the same in training, however rare it is.
        class_weights: Set by `weighted_for`. With none, every sample counts the same.
    """

    name = "classes"
    main_score = "balanced_accuracy"

    names: Sequence[str] = ()
    healthy: Sequence[str] = ()
    mirrored: Sequence[int] | None = None
    balanced: bool = True
    class_weights: Sequence[float] | None = None

    @property
    def size(self) -> int:
        return len(self.names)

    @property
    def can_mirror(self) -> bool:
        return self.mirrored is not None

    def encode(self, labels: Sequence[str]) -> Array:
        """Each label's place among the classes, or -1 for one that is none of them."""
        places = {name: place for place, name in enumerate(self.names)}
        return np.array([places.get(label, -1) for label in labels], int)

    def is_known(self, truth: Any) -> Any:
        return truth >= 0

    def as_truth(self, labels: Tensor) -> Tensor:
        return labels.long()

    def strata(self, rows: Sequence[Row], most: int) -> Sequence[Row]:
        return rows

    def head(self, features: int) -> nn.Module:
        from torch import nn

        return nn.Linear(features, self.size)

    def mirror_truth(self, truth: Tensor) -> Tensor:
        return truth.new_tensor(self.mirrored)[truth]

    def mirror_logits(self, logits: Tensor) -> Tensor:
        return logits[:, list(self.mirrored or ())]

    def weighted_for(self, truth: Tensor) -> Self:
        if not self.balanced:
            return self
        counts = truth.bincount(minlength=self.size).float()
        present = counts > 0
        weights = (counts[present].mean() / counts).where(present, 1)
        return replace(self, class_weights=tuple(weights.tolist()))

    def weights(self, truth: Tensor) -> Tensor:
        by_class = self.class_weights or [1.0] * self.size
        return truth.float().new_tensor(by_class)[truth]

    def losses(self, logits: Tensor, truth: Tensor, smoothing: float = 0.0) -> Tensor:
        """The cross-entropy, with this much label smoothing."""
        from torch.nn.functional import cross_entropy

        return cross_entropy(logits, truth, reduction="none", label_smoothing=smoothing)

    def misses(self, logits: Tensor, truth: Tensor) -> Tensor:
        return (logits.argmax(1) != truth).float()

    def votes(self, logits: Tensor) -> Tensor:
        """Log probabilities, so that their mean can be calibrated."""
        return logits.log_softmax(1)

    def batch_metrics(self, logits: Tensor, truth: Tensor) -> dict[str, Tensor]:
        return {"accuracy": (logits.argmax(1) == truth).float().mean()}

    def prototype_rows(self, rows: Array, truth: Array) -> Array:
        return np.concatenate([rows[truth == k][:PROTOTYPE_ROWS] for k in range(self.size)])

    def prototypes(self, embeddings: Array, counts: Array, truth: Array) -> Array:
        """(classes, features): each class's mean embedding."""
        return class_prototypes(pool(embeddings, counts), truth, self.size)

    def distances(self, prototypes: Array, logits: Array, embeddings: Array) -> Array:
        return distance_to_class(prototypes, logits, embeddings)

    def for_matching(self, prototypes: Array, embeddings: Array, counts: Array) -> Array:
        return unit(pool(embeddings, counts) - prototypes.mean(0))

    def calibrate(self, held: HeldOut, asked: Declining, enough: bool) -> Calibration:
        return Calibration.fit(held, asked, enough)

    def held_out_loss(self, held: HeldOut) -> float:
        """The log loss, once calibrated. On few walks it is steadier than a count of errors."""
        return log_loss(held)(fit_temperature(held))

    def decode(self, outputs: Outputs, calibration: Calibration, floors: Array) -> list[Decision]:
        decisions = self._decide(outputs.logits, outputs.distances, calibration, floors)
        for index in np.unique(outputs.part_owners).tolist():
            own = outputs.part_owners == index
            logits, distances = outputs.part_logits[own], outputs.part_distances[own]
            pieces = self._decide(logits, distances, calibration, floors[index])
            # In a shifted domain a tracker's slips pass for a limp, so the whole must be sure too.
            least = floors[index]
            spans = outputs.part_spans[own].round(1).tolist()
            decisions[index] = self._changing_walk(decisions[index], pieces, spans, least)
        return decisions

    def distance_of_export(self, calibration: Calibration, one: Array, other: Array) -> float:
        """In a probability."""
        return float(
            np.abs(calibration.probabilities(one) - calibration.probabilities(other)).max()
        )

    def answers(self, rows: list[Row], decisions: Sequence[Decision], folds: list[str]) -> Answers:
        probabilities = np.array([decision.probabilities for decision in decisions])
        reasons = [decision.reason for decision in decisions]
        return Answers(rows, list(self.names), probabilities, reasons, folds, self.healthy)

    def baselines(self, answers: Answers) -> dict[str, list[Answers]]:
        def always(label: int) -> Answers:
            sure = np.arange(len(answers.classes)) == label
            probabilities = np.broadcast_to(sure, answers.probabilities.shape)
            return replace(answers, probabilities=probabilities, reasons=[None] * len(answers.rows))

        tested, counts = np.unique(answers.truth, return_counts=True)
        return {
            "Always the commonest class": [always(tested[counts.argmax()])],
            "Guessing": [always(label) for label in tested],
        }

    def statistics(self, answers: Answers) -> dict[str, Statistic]:
        return statistics(answers)

    def main_terms(self, answers: Answers) -> Array:
        tested, of_row, counts = np.unique(answers.truth, return_inverse=True, return_counts=True)
        return answers.right / counts[of_row] / len(tested)

    def score(self, answers: Answers) -> dict[str, Any]:
        return score(answers)

    def _decide(
        self, logits: Array, distances: Array, calibration: Calibration, floors: Array
    ) -> list[Decision]:
        probabilities = calibration.probabilities(logits)
        strangeness = calibration.strangeness(logits, distances, floors).tolist()
        decisions = []
        for shares, strange in zip(probabilities, strangeness, strict=True):
            reason = None if strange <= 1 else UNFAMILIAR
            decisions.append(Decision(self.names[shares.argmax()], shares, strange, reason))
        return decisions

    def _changing_walk(
        self, whole: Decision, pieces: list[Decision], spans: list[list[float]], least: float
    ) -> Decision:
        """Such a walk is answered only if it is ill in one way, and is so on the whole."""
        parts = [Part(piece.label, *span) for piece, span in zip(pieces, spans, strict=True)]
        labels = {part.label for part in parts if part.label}
        if not labels:
            return replace(whole, reason=UNFAMILIAR)
        ill = labels - set(self.healthy)
        if self.healthy and ill == {whole.best} and whole.probabilities.max() >= least:
            piece = next(piece for piece in pieces if piece.label == whole.best)
            return replace(piece, parts=parts)
        return replace(whole, reason=f"the walk changes: {described(parts)}", parts=parts)
