"""The target that estimates a number, such as a clinical score, or an ordered grade."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gaitzoo.data.dataset import Row
from gaitzoo.data.scores import in_bands, numbers_of
from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Estimates, nearest
from gaitzoo.targets.base import Decision, Target
from gaitzoo.targets.calibration import Calibration, Declining, HeldOut, fit_limit
from gaitzoo.targets.intervals import Statistic
from gaitzoo.targets.matching import unit
from gaitzoo.targets.outputs import Outputs, pool
from gaitzoo.targets.whitening import whitener

if TYPE_CHECKING:  # an export decodes without torch
    from torch import Tensor, nn

UNLIKE = "unfamiliar: not like the recordings that the model was trained on"
PROTOTYPE_ROWS = 1000  # enough for a mean and a covariance
SHRINKAGE = 0.1  # of that covariance, since a study has fewer walks than a network has features
# In the scores' standard deviations. A larger error costs in proportion, not by its square, so that
# one mistyped score does not pull the rest.
SQUARED_UP_TO = 1.0


@dataclass(frozen=True)
class Estimate(Decision):
    """What is said of one recording's score. Its `best` is the nearest grade, or empty.

    Attributes:
        value: The estimate, whether or not it is answered.
        interval: Where the true score should lie; None if the model is not calibrated.
    """

    value: float = 0.0
    interval: tuple[float, float] | None = None

    def agrees_with(self, other: Decision) -> bool:
        """Whether the other's estimate lies within this one's interval."""
        assert isinstance(other, Estimate)
        low, high = self.interval or (self.value, self.value)
        return low <= other.value <= high

    def fields(self, classes: Sequence[str]) -> dict[str, Any]:
        if self.reason:
            return {}
        return {"value": self.value, "interval": self.interval, "grade": self.best or None}


@dataclass(frozen=True)
class Score(Target[Estimates]):
    """One number for each recording. The head gives it in the score's own unit.

    Attributes:
        names: If the score is a grade, the grades' labels from the lowest; otherwise empty.
        healthy: The grades that mean that nothing is wrong. They give a run both errors.
        mirrors: Whether a walk's mirror image has the same score.
        spread: The standard deviation of the training scores, which `weighted_for` sets.
    """

    name = "score"
    main_score = "mae"

    names: Sequence[str] = ()
    healthy: Sequence[str] = ()
    mirrors: bool = False
    spread: float = 1.0

    @property
    def grades(self) -> dict[str, float]:
        """Each grade's number, by its label."""
        return dict(zip(self.names, self.encode(self.names).tolist(), strict=True))

    @property
    def size(self) -> int:
        return 1

    @property
    def can_mirror(self) -> bool:
        return self.mirrors

    def encode(self, labels: Sequence[str]) -> Array:
        """Each label's number, or NaN for an empty one. Grades in words count from 0."""
        return numbers_of(labels, self.names)

    def is_known(self, truth: Any) -> Any:
        return truth == truth  # not NaN, in NumPy and torch alike

    def as_truth(self, labels: Tensor) -> Tensor:
        return labels.float().flatten()

    def strata(self, rows: Sequence[Row], most: int) -> Sequence[Row]:
        return in_bands(rows, self.encode([row.label for row in rows]), most)

    def head(self, features: int) -> nn.Module:
        from torch import nn

        from gaitzoo.nets.heads import ScoreScale

        return nn.Sequential(nn.Linear(features, 1), ScoreScale())

    def mirror_truth(self, truth: Tensor) -> Tensor:
        return truth

    def mirror_logits(self, logits: Tensor) -> Tensor:
        return logits

    def weighted_for(self, truth: Tensor) -> Self:
        return replace(self, spread=float(truth.float().std(correction=0)) or 1.0)

    def weights(self, truth: Tensor) -> Tensor:
        return truth.float().new_ones(len(truth))

    def losses(self, logits: Tensor, truth: Tensor, smoothing: float = 0.0) -> Tensor:
        """Huber's loss, in standard deviations of the scores. There is nothing to smooth."""
        from torch.nn.functional import huber_loss

        estimates = logits[:, 0].float() / self.spread
        return huber_loss(estimates, truth / self.spread, reduction="none", delta=SQUARED_UP_TO)

    def misses(self, logits: Tensor, truth: Tensor) -> Tensor:
        """The error, in standard deviations of the scores, up to 1."""
        return ((logits[:, 0] - truth).abs() / self.spread).clamp(max=1)

    def votes(self, logits: Tensor) -> Tensor:
        return logits

    def batch_metrics(self, logits: Tensor, truth: Tensor) -> dict[str, Tensor]:
        return {"mae": (logits[:, 0] - truth).abs().mean()}

    def prototype_rows(self, rows: Array, truth: Array) -> Array:
        return rows[self.is_known(truth)][:PROTOTYPE_ROWS]

    def prototypes(self, embeddings: Array, counts: Array, truth: Array) -> Array:
        """(1 + features, features): the embeddings' mean, above the matrix that whitens them."""
        recordings = pool(embeddings, counts)
        mean = recordings.mean(0)
        return np.vstack([mean, whitener(recordings - mean, SHRINKAGE)])

    def distances(self, prototypes: Array, logits: Array, embeddings: Array) -> Array:
        """The Mahalanobis distance from the training embeddings, over the root of their length."""
        return np.sqrt(np.square((embeddings - prototypes[0]) @ prototypes[1:]).mean(1))

    def for_matching(self, prototypes: Array, embeddings: Array, counts: Array) -> Array:
        return unit(pool(embeddings, counts) - prototypes[0])

    def calibrate(self, held: HeldOut, asked: Declining, enough: bool) -> Calibration:
        """Set the intervals' width by split conformal prediction, and the limit on distance."""
        if not len(held.labels):
            return Calibration()
        errors = np.abs(self._values(held.logits) - held.labels)
        margin = held.weighting.threshold(errors, 1 - asked.coverage)
        coverage = min(asked.coverage, 1 - held.weighting.rate(errors > margin))
        calibration = Calibration(margin=margin, coverage=coverage)
        if not enough:
            return calibration
        limit, unfamiliar_rate = fit_limit(held, asked.unfamiliar_rate)
        return replace(calibration, limit=limit, unfamiliar_rate=unfamiliar_rate)

    def held_out_loss(self, held: HeldOut) -> float:
        """The mean absolute error."""
        return float(held.weighting.shares @ np.abs(self._values(held.logits) - held.labels))

    def decode(self, outputs: Outputs, calibration: Calibration, floors: Array) -> list[Decision]:
        values = self._values(outputs.logits)
        strangeness = outputs.distances / (calibration.limit or np.inf)
        best = [""] * len(values)
        if self.names:
            best = [self.names[at] for at in nearest(values, list(self.grades.values()))]
        intervals: list[Any] = [None] * len(values)
        if calibration.margin is not None:
            ends = values[:, None] + [-calibration.margin, calibration.margin]
            intervals = list(map(tuple, self._on_the_scale(ends).tolist()))
        return [
            Estimate(grade, np.zeros(0), strange, None if strange <= 1 else UNLIKE, [], value, ends)
            for grade, strange, value, ends in zip(
                best, strangeness.tolist(), values.tolist(), intervals, strict=True
            )
        ]

    def distance_of_export(self, calibration: Calibration, one: Array, other: Array) -> float:
        """As a share of the largest estimate, or of the intervals' half width if that is more."""
        return float(np.abs(one - other).max() / max(np.abs(one).max(), calibration.margin or 1))

    def answers(self, rows: list[Row], decisions: Sequence[Any], folds: list[str]) -> Estimates:
        return Estimates(
            rows,
            self.encode([row.label for row in rows]),
            np.array([each.value for each in decisions]),
            np.array([each.interval or (np.nan, np.nan) for each in decisions]),
            [each.reason for each in decisions],
            folds,
            self.grades,
            self.healthy,
        )

    def baselines(self, answers: Estimates) -> dict[str, list[Estimates]]:
        def always(value: float) -> list[Estimates]:
            count = len(answers.rows)
            constant = replace(answers, values=np.full(count, value), reasons=[None] * count)
            return [replace(constant, intervals=np.full((count, 2), np.nan))]

        return {
            "Always the mean": always(answers.truth.mean()),
            "Always the median": always(float(np.median(answers.truth))),
        }

    def score(self, answers: Estimates) -> dict[str, Any]:
        from gaitzoo.targets.estimate_scores import score

        return score(answers)

    def statistics(self, answers: Estimates) -> dict[str, Statistic]:
        from gaitzoo.targets.estimate_scores import statistics

        return statistics(answers)

    def main_terms(self, answers: Estimates) -> Array:
        return np.abs(answers.errors) / len(answers.rows)

    def _values(self, logits: Array) -> Array:
        return self._on_the_scale(logits[:, 0].astype(float))

    def _on_the_scale(self, values: Array) -> Array:
        """A grade lies between the lowest and the highest. Any other score is free."""
        numbers = list(self.grades.values())
        return values.clip(numbers[0], numbers[-1]) if numbers else values
