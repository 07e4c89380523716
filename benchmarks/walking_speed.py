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
from gaitzoo.data.dataset import Row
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
    kept = FoldOutputs(run)
    speeds = speeds_of(_jobs(kept))

    def outputs(trained_on: list[int], scored: list[int]) -> RowOutputs:
        known = [i for i in trained_on if kept.labels[i] >= 0 and np.isfinite(speeds[i])]
        rows = [kept.rows[index] for index in known]
        logits = _logits(rows, speeds[known], speeds[scored], kept.classes)
        return _as_outputs(scored, logits)

    def with_speed(rows: list[int]) -> list[int]:
        return [index for index in rows if np.isfinite(speeds[index])]

    kept.tests = [outputs(fold.training_side, fold.test) for fold in kept.folds]
    kept.validations = []
    for fold in kept.folds:
        groups = [fold.test] if kept.protocol.pools_tests(kept.folds) else fold.inner
        pieces = [
            outputs(sorted(set(fold.training_side) - set(held)), with_speed(held))
            for held in groups or [fold.validation]
        ]
        kept.validations.append(RowOutputs.joined(pieces))
    flags = [
        flag or (NO_SPEED if np.isnan(speed) else None)
        for flag, speed in zip(kept.split.doubts, speeds, strict=True)
    ]
    kept.split = replace(kept.split, doubts=flags, domains=[{} for _ in kept.rows])
    return kept.results()[0]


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


def _jobs(kept: FoldOutputs) -> list[Job]:
    """Each row's file and reading options. A run stores no row's own, so they are found again."""
    recipe = Recipe(**kept.split.recipe)
    data, demo = recipe.data, model_input(recipe.model.name, recipe.input).demo
    listed = {row.path: row for row in open_source(data.name, data.root, data.settings, demo).rows}
    return [(row.path, listed[row.path].options(recipe.reading)) for row in kept.rows]


def _logits(rows: list[Row], speeds: Array, scored: Array, classes: list[str]) -> Array:
    """For each of the `scored` speeds, by a regression on these rows. With no speed, all equal."""
    model = make_pipeline(StandardScaler(), LogisticRegression())
    labels = [classes.index(row.label) for row in rows]
    model.fit(speeds[:, None], labels, logisticregression__sample_weight=balanced_weights(rows))
    probabilities, known = np.zeros((len(scored), len(classes))), np.isfinite(scored)
    if known.any():
        probabilities[np.ix_(known, model.classes_)] = model.predict_proba(scored[known, None])
    return np.log(probabilities.clip(LEAST_PROBABILITY))


def _as_outputs(rows: list[int], logits: Array) -> RowOutputs:
    """One number has no embedding, so no row is far from its class."""
    count = len(rows)
    outputs = Outputs(logits, np.zeros(count), np.zeros((count, 0)))
    return RowOutputs(np.array(rows, int), outputs, np.ones((count, 2), int))


if __name__ == "__main__":
    for folder in sys.argv[1:]:
        scores = score(answers(Run(Path(folder))))
        show_table(f"Walking speed alone, on the folds of {folder}", wording.headline(scores))
        show_table("By lab", wording.by_lab(scores))
