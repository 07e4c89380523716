"""The baseline "walking speed alone", on the rows and folds of any finished run of walks.

`python benchmarks/walking_speed.py RUN...` prints its scores. The run's data must still be where
it was when it trained.
"""

import json
import sys
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

import numpy as np
from common import WORK
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from gaitzoo.core.code import own_code_digest
from gaitzoo.core.errors import NothingToScore, RecordingError
from gaitzoo.core.files import content_digest, fingerprint, write_text
from gaitzoo.data.balance import balanced_weights
from gaitzoo.data.protocols import Fold
from gaitzoo.data.reading import Job, digest_of
from gaitzoo.data.sources import open_source
from gaitzoo.data.video_poses import read_for_joints
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.row_outputs import RowOutputs
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.gait.analysis import analyse, oriented_walks
from gaitzoo.gait.measures import IN_LEGS
from gaitzoo.gait.quality import walking_speeds
from gaitzoo.models.factory import model_input
from gaitzoo.recordings import Array, Skeleton
from gaitzoo.reports import wording
from gaitzoo.reports.terminal import show_table
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.class_scores import score
from gaitzoo.targets.outputs import Outputs
from gaitzoo.training.recipe import Recipe

NO_SPEED = "no speed can be measured"
LEAST_PROBABILITY = 1e-9  # so that a class that is ruled out has a finite logit


def answers(run: Run) -> Answers:
    """What a logistic regression on speed says of each row that the run tested.

    Each fold's regression is fitted on its training side, with classes, labs and people weighted
    equally. It is calibrated, and declines, as the run's own models do. It also declines what the
    run flagged as no walk and what has no speed, but nothing for being of another domain.
    """
    return fold_outputs(run).results()[0]


def fold_outputs(run: Run) -> FoldOutputs:
    """The run's fold outputs, with the regression's in the place of its model's."""
    return _BySpeed(run).kept


def labels(run: Run, jobs: list[Job], fold: int | None = None) -> list[str | None]:
    """The answers for other recordings, by a fold's regression or by one on all the rows."""
    baseline = _BySpeed(run)
    kept, speeds = baseline.kept, speeds_of(jobs)
    if fold is None:
        rule, trained_on = kept.all_data_rule(), list(range(len(kept.rows)))
    else:
        rule, trained_on = kept.rules[fold], kept.folds[fold].training_side
    flags = [NO_SPEED if np.isnan(speed) else None for speed in speeds]
    outputs = _as_outputs(baseline.logits(trained_on, speeds))
    return [decision.label for decision in rule.decide(outputs, flags, [{} for _ in jobs])]


class _BySpeed:
    """A run's fold outputs, with those of a regression on speed in the place of its model's."""

    def __init__(self, run: Run) -> None:
        self.kept = kept = FoldOutputs(run)
        self.speeds = speeds_of(jobs_of(kept))
        kept.tests = [self._outputs(fold.training_side, fold.test) for fold in kept.folds]
        kept.validations = [self._validation(fold) for fold in kept.folds]
        flags = [
            flag or (NO_SPEED if np.isnan(speed) else None)
            for flag, speed in zip(kept.split.doubts, self.speeds, strict=True)
        ]
        kept.split = replace(kept.split, doubts=flags, domains=[{} for _ in kept.rows])

    def logits(self, trained_on: list[int], speeds: Array) -> Array:
        """For each of these speeds, by a regression on some rows. With no speed, all equal."""
        kept = self.kept
        known = [index for index in self._with_speed(trained_on) if kept.labels[index] >= 0]
        weights = balanced_weights([kept.rows[index] for index in known])
        model = make_pipeline(StandardScaler(), LogisticRegression())
        model.fit(
            self.speeds[known, None], kept.labels[known], logisticregression__sample_weight=weights
        )
        probabilities, has_speed = np.zeros((len(speeds), len(kept.classes))), np.isfinite(speeds)
        if has_speed.any():
            probabilities[np.ix_(has_speed, model.classes_)] = model.predict_proba(
                speeds[has_speed, None]
            )
        return np.log(probabilities.clip(LEAST_PROBABILITY))

    def _with_speed(self, rows: list[int]) -> list[int]:
        return [index for index in rows if np.isfinite(self.speeds[index])]

    def _outputs(self, trained_on: list[int], scored: list[int]) -> RowOutputs:
        outputs = _as_outputs(self.logits(trained_on, self.speeds[scored]))
        hits, models = np.ones((len(scored), 2), int), np.zeros(len(scored), int)
        return RowOutputs(np.array(scored, int), outputs, hits, models)

    def _validation(self, fold: Fold) -> RowOutputs:
        pools_tests = self.kept.protocol.pools_tests(self.kept.folds)
        groups = [fold.test] if pools_tests else fold.inner or [fold.validation]
        side = set(fold.training_side)
        return RowOutputs.joined(
            [self._outputs(sorted(side - set(held)), self._with_speed(held)) for held in groups]
        )


def speeds_of(jobs: list[Job]) -> Array:
    """Each recording's speed, or NaN. They are kept until the files or the code change."""
    code = fingerprint(own_code_digest(("gait", "readers")), content_digest(Path(__file__)))
    cache = WORK / "walking-speeds" / f"{code}.json"
    known = json.loads(cache.read_bytes()) if cache.exists() else {}
    keys = [fingerprint(digest_of(path), reading.model_dump()) for path, reading in jobs]
    for key, job in zip(keys, jobs, strict=True):
        if key not in known:
            known[key] = np.nan
            with suppress(NothingToScore, RecordingError):
                recording = read_for_joints(*job)
                if isinstance(recording, Skeleton):
                    known[key] = speed_of(recording)
    write_text(cache, json.dumps(known))
    return np.array([known[key] for key in keys])


def speed_of(skeleton: Skeleton) -> float:
    """The median speed, in leg lengths a second.

    It is that of the strides that `measure` finds. Where those have none, as when the sensor
    follows the walker, it is that of the standing foot from the pelvis, which reads lower: by
    about a tenth from markers, and by more from a noisy tracker.
    """
    with suppress(NothingToScore):
        of_strides = analyse(skeleton).strides["speed" + IN_LEGS]
        if np.isfinite(of_strides).any():
            return float(np.nanmedian(of_strides))
    longest = max(oriented_walks(skeleton), key=lambda walk: len(walk.stretch))
    return float(walking_speeds(longest.poses[None], longest.stretch.fps)[0])


def jobs_of(kept: FoldOutputs) -> list[Job]:
    """Each row's file and reading options. A run stores no row's own, so they are found again."""
    recipe = Recipe(**kept.split.recipe)
    data, demo = recipe.data, model_input(recipe.model.name, recipe.input).demo
    listed = {row.path: row for row in open_source(data.name, data.root, data.settings, demo).rows}
    return [(row.path, listed[row.path].options(recipe.reading)) for row in kept.rows]


def _as_outputs(logits: Array) -> Outputs:
    """One number has no embedding, so no row is far from its class."""
    return Outputs(logits, np.zeros(len(logits)), np.zeros((len(logits), 0)))


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        scores = score(answers(Run(Path(folder))))
        show_table(f"Walking speed alone, on the folds of {folder}", wording.headline(scores))
        show_table("By lab", wording.by_lab(scores))
