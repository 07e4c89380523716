"""Splits test every class, and no tested person helps to calibrate their own answers."""

from pathlib import Path

import pytest

from gaitzoo.core.errors import GaitzooError
from gaitzoo.data.dataset import Row
from gaitzoo.data.protocols import Protocol
from gaitzoo.evaluation.held_out import barred, with_enough_held_out


def cohort(sizes, walks=1, views=("",), fold=lambda label, number: ""):
    return [
        Row(Path(f"{name}-{walk}-{view}"), label, name, f"{walk}", view, fold(label, number))
        for label, size in sizes.items()
        for number in range(size)
        for name in [f"{label}{number}"]
        for walk in range(walks)
        for view in views
    ]


def labels(rows, indices):
    return {rows[index].label for index in indices}


@pytest.mark.parametrize("name", ["holdout", "random", "kfold", "loso"])
@pytest.mark.parametrize("per_view", [False, True])
def test_every_class_with_two_subjects_is_trained_on_and_tested(name, per_view):
    sizes = {"control": 8, "patient": 2, "other": 2, "lone": 1}
    rows = cohort(sizes, views=("0", "90") if per_view else ("",))
    for seed in range(5):
        folds = Protocol(name=name, per_view=per_view).split(rows, seed)
        for view in {row.view for row in rows}:
            tested = [i for fold in folds for i in fold.test if rows[i].view == view]
            assert labels(rows, tested) == {"control", "patient", "other"}
        assert all(labels(rows, fold.train) >= {"control", "patient", "other"} for fold in folds)


@pytest.mark.parametrize(
    ("fold", "cause"),
    [
        (lambda label, n: "test" if label == "control" and n < 2 else "train", "tests nobody"),
        (lambda label, n: "1" if label == "patient" else str(n % 3), "none to train on"),
    ],
)
def test_given_folds_that_cannot_test_a_class_are_refused(fold, cause):
    rows = cohort({"control": 8, "patient": 2, "other": 1}, fold=fold)
    with pytest.raises(GaitzooError, match=f"{cause}.*'patient'|'patient'.*{cause}"):
        Protocol(name="folds").split(rows, 0)


def test_too_few_validation_rows_are_replaced_by_folds_inside_the_training_side():
    rows, protocol = cohort({"control": 8, "patient": 4}, walks=3), Protocol()
    (fold,) = with_enough_held_out(rows, protocol.split(rows, 0), protocol, 0)
    assert sorted(fold.held_out) == fold.train == sorted(set(range(36)) - set(fold.test))
    subjects = [{rows[i].subject for i in group} for group in fold.inner]
    assert len(subjects) == 3
    assert sum(map(len, subjects)) == len(set().union(*subjects))
    for ample, kind in [(cohort({"a": 20, "b": 20}, 9), protocol), (rows, Protocol(validation=0))]:
        assert not with_enough_held_out(ample, kind.split(ample, 0), kind, 0)[0].inner


def test_no_view_of_a_tested_person_may_calibrate_them():
    rows = cohort({"control": 3, "patient": 3}, views=("0", "90"))
    protocol = Protocol(name="loso", per_view=True, out_of_fold=True)
    for fold in protocol.split(rows, 0):
        (tested,) = fold.test
        own = {i for i, row in enumerate(rows) if row.subject == rows[tested].subject}
        assert barred(rows, fold, protocol.unit(rows)) == own != {tested}


def test_kfold_balances_subjects_and_keeps_each_in_one_fold():
    rows = cohort({"control": 10, "patient": 5}, walks=3)
    splits = [Protocol(name="kfold").split(rows, seed) for seed in (0, 1)]
    for fold in splits[0]:
        tested = {(rows[i].label, rows[i].subject) for i in fold.test}
        assert sorted(label for label, _ in tested) == ["control", "control", "patient"]
        assert len(fold.test) == 9
    assert [fold.test for fold in splits[0]] != [fold.test for fold in splits[1]]
