"""Writes docs/patients.md: how the weights that saw real patients score on other people."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cache, partial
from typing import NamedTuple

import numpy as np
import tally
import walking_speed
from common import ROOT, make_page, real, table
from poses_clips import CAMERAS, clips
from robustness import labels_by, refilmed
from runs import kept, run
from sklearn.metrics import balanced_accuracy_score

import gaitzoo
from gaitzoo.core.settings import read_yaml
from gaitzoo.data.balance import PEOPLE_OF_A_FULL_LAB
from gaitzoo.data.dataset import Row
from gaitzoo.data.reading import as_recording
from gaitzoo.data.sources import open_source
from gaitzoo.evaluation.fold_outputs import FoldOutputs
from gaitzoo.evaluation.run_folder import Run
from gaitzoo.readers import Reading
from gaitzoo.reports.wording import percent
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.class_scores import lab_scores
from gaitzoo.vision.poses import load_estimator

SEEDS = range(3)
WEIGHTS = {"gait-tcn.multilab": "multilab-kfold", "gait-tcn.koa-pd-nm": "koa-pd-nm-seed0"}
SHARES = ("ill_called_well", "well_called_ill", "declined")
SET_ASIDE = read_yaml(ROOT / "benchmarks/set_aside.yaml")
SLOWER_CAMERA = 30  # Hz, where KOA-PD-NM's patients were filmed at 50


@cache
def answers_of(name: str) -> Answers:
    return FoldOutputs(run(name)).results()[0]


@cache
def by_speed(name: str) -> Answers:
    return walking_speed.answers(run(name))


def only(answers: Answers, keeps: Callable[[Row], bool]) -> Answers:
    return answers.among([place for place, row in enumerate(answers.rows) if keeps(row)])


def is_set_aside(row: Row) -> bool:
    data_set, _, name = row.subject.rpartition("/")
    return name in SET_ASIDE[data_set or "koa-pd-nm"]


def in_a_new_lab(outputs_of: Callable[[Run], FoldOutputs]) -> Answers:
    """The answers for each lab that is left out, by a rule like that of the shipped weights.

    Those are calibrated on other people of the labs that they know. So each model here is
    calibrated on the five folds' outputs for the people of the other labs.
    """
    by_people, by_labs = outputs_of(run("multilab-kfold")), outputs_of(run("multilab-lolo"))
    assert by_people.rows == by_labs.rows
    for number, fold in enumerate(by_labs.folds):
        calibration = by_people.calibration(
            by_people.validations, fold.training_side, set(fold.test)
        )
        by_labs.rules[number] = replace(by_labs.rules[number], calibration=calibration)
    return by_labs.results()[0]


def by_lab(answers: Answers, speed: Answers, others: dict[str, Answers]) -> str:
    """Each lab's errors and share declined, and their means. `others` get a mean each."""
    labs = lab_scores(answers)["per_lab"]
    large = [lab for lab, each in labs.items() if each["people"] >= PEOPLE_OF_A_FULL_LAB]

    def counted(lab: str) -> list[object]:
        cells = [tally.share(*labs[lab]["counts"][share]) for share in SHARES]
        return [f"`{lab}`", labs[lab]["people"], *cells]

    def mean(title: str, scored: Answers) -> list[object]:
        means = lab_scores(scored)["lab_mean"]
        people = len({row.subject for row in scored.rows})
        return [title, people, *(percent(means[share]) for share in SHARES)]

    def in_large_lab(row: Row) -> bool:
        return row.lab in large

    lines = [
        *map(counted, sorted(labs, key=lambda lab: -labs[lab]["people"])),
        mean("**Mean of the labs**", answers),
        mean("The same, of the people set aside", only(answers, is_set_aside)),
        mean(
            f"Mean of the labs of {PEOPLE_OF_A_FULL_LAB} people or more",
            only(answers, in_large_lab),
        ),
        *(mean(*other) for other in others.items()),
        mean(f"{tally.SPEED_ALONE}: mean of the labs", speed),
        mean(
            f"{tally.SPEED_ALONE}: labs of {PEOPLE_OF_A_FULL_LAB} people or more",
            only(speed, in_large_lab),
        ),
    ]
    return table(["Lab", "People", *tally.HEADER], lines)


class Said(NamedTuple):
    """A recording's true class, its top class (empty if nothing can be scored) and its answer."""

    truth: str
    top: str
    answer: str | None


def _said(answers: Answers) -> list[Said]:
    pairs = zip(tally.said_in(answers), answers.top, strict=True)
    return [Said(truth, answers.classes[top], answer) for (truth, answer), top in pairs]


def _errors(said: Sequence[Said]) -> list[str]:
    return tally.cells(tally.tally((each.truth, each.answer) for each in said))


def _three_classes(title: str, of_seeds: Sequence[Sequence[Said]]) -> list[str]:
    """A line of KOA-PD-NM's table: the mean balanced accuracy, and counts over all the seeds."""
    balanced = [
        balanced_accuracy_score(
            *zip(*((each.truth, each.top) for each in said if each.top), strict=True)
        )
        for said in of_seeds
    ]
    each_seed = ", ".join(f"{score:.0%}" for score in balanced)
    everything = [each for said in of_seeds for each in said]
    patients = [each for each in everything if each.truth != "healthy"]
    mistaken = sum(each.answer not in (None, "healthy", each.truth) for each in patients)
    return [
        title,
        f"{np.mean(balanced):.1%} ({each_seed})",
        *_errors(everything),
        tally.share(mistaken, len(patients)),
    ]


def _of_test_people(name: str, view: str) -> list[Said]:
    """What each fold's model says of its test people's files of one of KOA-PD-NM's views."""

    def predicted() -> Iterator[Said]:
        outputs = FoldOutputs(run(name))
        rows = open_source("koa-pd-nm", real("koa-pd-nm"), {"views": [view]}).rows
        for number, fold in enumerate(outputs.folds):
            predictor = outputs.predictor(number)
            tested = {outputs.rows[index].subject.removeprefix("koa-pd-nm/") for index in fold.test}
            for row in (row for row in rows if row.subject in tested):
                (said,) = predictor.predict([row.path], **row.reading)
                shares = said.probabilities or {}
                top = max(shares, key=shares.__getitem__, default="")
                yield Said(row.label, top, said.label)

    return [Said(*each) for each in kept(name, view, lambda: list(predicted()))]


def koa_pd_nm() -> str:
    both = [f"koa-pd-nm-seed{seed}" for seed in SEEDS]
    openpose = [f"koa-openpose-seed{seed}" for seed in SEEDS]
    said = {
        "**Both estimators**": [_said(answers_of(name)) for name in both],
        "The same, of the people set aside": [
            _said(only(answers_of(name), is_set_aside)) for name in both
        ],
        tally.SPEED_ALONE: [_said(by_speed(name)) for name in both],
        "Trained and tested on OpenPose": [_said(answers_of(name)) for name in openpose],
        "Trained on OpenPose, tested on MediaPipe": [
            _of_test_people(name, "mediapipe") for name in openpose
        ],
    }
    header = ["Poses", "Balanced accuracy (each seed)", *tally.HEADER, "Given the other illness"]
    return table(header, (_three_classes(*line) for line in said.items()))


def videos() -> str:
    lines = (
        [f"`{weights}`", *_errors(_of_test_people(name, "video"))]
        for weights, name in WEIGHTS.items()
    )
    return table(["Recipe of", *tally.HEADER], lines)


def _through_cameras() -> list[list[str]]:
    """What `multilab`'s folds, and the 2D GIST weights, say of the videos through each camera."""
    outputs, estimator, everyone = FoldOutputs(run("multilab-kfold")), load_estimator(), clips()
    fold_of = {
        outputs.rows[index].subject.removeprefix("koa-pd-nm/"): number
        for number, fold in enumerate(outputs.folds)
        for index in fold.test
    }
    of_fold, acted = cache(outputs.predictor), gaitzoo.load("gait-tcn.gist-2d")
    models = {
        "Recipe of `gait-tcn.multilab`": [of_fold(fold_of[clip.subject]) for clip in everyone],
        "`gait-tcn.gist-2d`": [acted] * len(everyone),
    }
    lines = []
    for title, camera in CAMERAS.items():
        walkers = [clip.walker(camera, estimator) for clip in everyone]
        for name, predictors in models.items():
            said = [
                (clip.label, walker and predictor.predict(walker).label)
                for clip, walker, predictor in zip(everyone, walkers, predictors, strict=True)
            ]
            lines.append([name, title, *tally.cells(tally.tally(said))])
    return sorted(lines, key=lambda line: line[0])


def cameras() -> str:
    lines = kept("multilab-kfold", "cameras", _through_cameras)
    return table(["Model", "Camera", *tally.HEADER], lines)


def _at_both_rates(name: str) -> dict[str, dict[str, int]]:
    """The answers for the held-out walks that were filmed at 50 Hz, as they are and at 30 Hz."""
    outputs = FoldOutputs(run(name))
    jobs = walking_speed.jobs_of(outputs)
    said: dict[str, list[tally.Said]] = {"50": [], "30": []}
    for number, fold in enumerate(outputs.folds):
        predictor = outputs.predictor(number)
        for index in fold.test:
            row = outputs.rows[index]
            if "koa-pd-nm" not in row.path.parts:
                continue
            walk = as_recording(*jobs[index])
            if round(1 / np.median(np.diff(walk.times))) == 50:
                pair = [(walk, Reading()), (refilmed(walk, SLOWER_CAMERA), Reading())]
                for rate, answer in zip(said, labels_by(predictor, pair), strict=True):
                    said[rate].append((row.label, answer))
    both = [(a, b) for (_, a), (_, b) in zip(*said.values(), strict=True) if a and b]
    changed = {"changed": sum(a != b for a, b in both), "both": len(both)}
    return {rate: tally.tally(each) for rate, each in said.items()} | {"labels": changed}


def frame_rates() -> str:
    lines = []
    for weights, name in WEIGHTS.items():
        counts = kept(name, "rates", partial(_at_both_rates, name))
        changed = tally.share(counts["labels"]["changed"], counts["labels"]["both"])
        lines.append([f"`{weights}`", "50 Hz", *tally.cells(counts["50"]), ""])
        lines.append([f"`{weights}`", "30 Hz", *tally.cells(counts["30"]), changed])
    return table(["Recipe of", "Rate", *tally.HEADER, "Another label"], lines)


def held_out_people() -> str:
    return by_lab(answers_of("multilab-kfold"), by_speed("multilab-kfold"), {})


def labs_left_out() -> str:
    wary = {"Mean of the labs, calibrated on labs left out": answers_of("multilab-lolo")}
    return by_lab(in_a_new_lab(FoldOutputs), in_a_new_lab(walking_speed.fold_outputs), wary)


if __name__ == "__main__":
    tables = held_out_people, labs_left_out, koa_pd_nm, videos, cameras, frame_rates
    make_page("patients", tables)
