"""Splits and scores by lab, and where rows without labels go."""

from collections import Counter
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import Fold, Protocol, without_unlabelled_of_held_out
from gaitzoo.evaluation.held_out import with_enough_held_out
from gaitzoo.evaluation.leaks import _named_among
from gaitzoo.reports.wording import by_lab
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.class_scores import score


def row(label, subject, lab="", **others):
    return Row(Path(f"{lab}-{subject}-{label}"), label, subject, "walk", lab=lab, **others)


ROWS = [
    row(label, f"{lab}-{label}-{number}", lab)
    for lab, people in {"leeds": 5, "york": 10, "bath": 5}.items()
    for label in ("well", "ill")
    for number in range(people)
]
# One more walk of everyone, a stranger in one of their labs, and one elsewhere.
UNLABELLED = [replace(each, label="") for each in ROWS] + [
    row("", "x", "york"),
    row("", "y", "rye"),
]


def subjects(rows, indices):
    return {rows[index].subject for index in indices}


def test_each_lab_is_left_out_with_everyone_whom_it_recorded():
    rows = [*ROWS, row("well", "york-well-0", "bath")]
    protocol = Protocol(name="lolo", out_of_fold=True)
    folds = protocol.split(rows, 0)
    assert [fold.name for fold in folds] == ["bath", "leeds", "york"]
    assert protocol.pools_tests(folds)
    for fold in folds:
        assert fold.test == [i for i, each in enumerate(rows) if each.lab == fold.name]
        everyone_else = subjects(rows, range(len(rows))) - subjects(rows, fold.test)
        assert subjects(rows, fold.train) == everyone_else


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        ([replace(each, lab="") for each in ROWS], "has no lab"),
        ([*ROWS[:10], row("", "x", "york")], "needs two labs"),
        ([*ROWS, row("odd", "x", "york"), row("odd", "y", "york")], "must come from two labs"),
    ],
)
def test_labs_that_cannot_be_left_out_get_a_message(rows, cause):
    with pytest.raises(GaitzooError, match=cause):
        Protocol(name="lolo").split(rows, 0)


@pytest.mark.parametrize("name", ["kfold", "holdout"])
def test_tests_are_even_across_labs_and_classes(name):
    a_fifth = {(lab, label): 1 + (lab == "york") for lab, label in {(r.lab, r.label) for r in ROWS}}
    for seed in range(5):
        for fold in Protocol(name=name).split(ROWS, seed):
            assert Counter((ROWS[i].lab, ROWS[i].label) for i in fold.test) == a_fifth


@pytest.mark.parametrize("name", ["holdout", "kfold", "loso", "lolo"])
@pytest.mark.parametrize("out_of_fold", [False, True])
def test_rows_without_labels_only_train_and_never_of_anyone_held_out(name, out_of_fold):
    rows, protocol = ROWS + UNLABELLED, Protocol(name=name, out_of_fold=out_of_fold)
    assert protocol.classes(rows) == ["ill", "well"]
    for fold, alone in zip(protocol.split(rows, 0), protocol.split(ROWS, 0), strict=True):
        assert replace(fold, train=fold.train[: len(alone.train)]) == alone
        strangers = {"y"} if fold.name == "york" else {"x", "y"}
        added = fold.train[len(alone.train) :]
        assert subjects(rows, added) == subjects(rows, alone.train) | strangers


def test_rows_without_labels_do_not_calibrate():
    rows, protocol = ROWS + UNLABELLED, Protocol()
    (fold,) = with_enough_held_out(rows, protocol.split(rows, 0), protocol, 0)
    assert sorted(fold.held_out) == sorted(set(range(len(ROWS))) - set(fold.test))
    held = fold.inner[0]
    inner = Fold("inner", sorted(set(fold.train) - set(held)), held, [])
    trained = subjects(rows, without_unlabelled_of_held_out(rows, inner).train)
    assert trained == subjects(rows, fold.train) - subjects(rows, held)


def test_people_are_known_in_and_out_of_a_mix_but_not_across_its_sets():
    in_a_mix = [row("well", name, own_label="a/well") for name in ("a/1", "b/1", "b/ann")]
    assert _named_among(in_a_mix, ["a/01", "Ann"]) == {"a/1", "b/ann"}
    assert _named_among([row("well", "1"), row("well", "2")], ["a/01", "a/2", "a/3"]) == {"1", "2"}


def test_a_name_that_a_study_shares_with_a_large_mix_by_chance_is_no_leak():
    study = [row("well", name) for name in ("P01", "P02", "P03")]
    assert _named_among(study, ["a/P01", "a/P03", "b/7"]) == set()
    assert _named_among(study, ["P01", "b/7"]) == {"P01"}


def test_scores_by_lab_and_their_mean():
    said = [
        (row("ill", "1", "leeds"), "well", None),
        (row("ill", "1", "leeds"), "well", "unfamiliar"),
        (row("ill", "2", "leeds"), "ill", None),
        (row("well", "3", "leeds"), "well", None),
        (row("well", "4", "york"), "ill", None),
        (row("well", "4", "york"), "well", None),
    ]
    rows, tops, reasons = map(list, zip(*said, strict=True))
    shares = np.array([[0.9, 0.1] if top == "ill" else [0.1, 0.9] for top in tops])
    answers = Answers(rows, ["ill", "well"], shares, reasons, ["test"] * 6, ["well"])
    scores = score(answers)
    assert scores["lab_mean"] == pytest.approx(
        {"accuracy": 0.5, "ill_called_well": 1 / 3, "well_called_ill": 0.25, "declined": 0.125}
    )
    assert scores["per_lab"]["york"]["ill_called_well"] is None
    assert by_lab(scores)[1:3] == [
        ("leeds", "3", "50% (2/4)", "33% (1/3)", "0% (0/1)", "25% (1/4)"),
        ("york", "1", "50% (1/2)", "-", "50% (1/2)", "0% (0/2)"),
    ]
    no_labs = score(replace(answers, rows=[replace(each, lab="") for each in rows]))
    assert not {"per_lab", "lab_mean"} & no_labs.keys()
