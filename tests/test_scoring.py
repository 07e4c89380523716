from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from gaitzoo.data.dataset import Row
from gaitzoo.evaluation.identification import Trial, identification_results
from gaitzoo.targets.class_scores import Answers, score

RNG = np.random.default_rng(0)


def test_scores_equal_scikit_learns_and_count_declined_rows():
    truth, shares = (
        RNG.integers(3, size=90),
        np.pad(RNG.dirichlet(np.ones(3), 90), ((0, 0), (0, 1))),
    )
    rows = [Row(Path(), "abc"[label], f"s{i % 3}", "") for i, label in enumerate(truth)]
    scores = score(Answers(rows, list("abcd"), shares, ["noise"] * 30 + [None] * 60, ["1"] * 90))
    said = shares.argmax(1)
    expected = metrics.precision_recall_fscore_support(truth, said, average="macro")[:3]
    assert [
        scores[f"macro_{name}"] for name in ("precision", "sensitivity", "f1")
    ] == pytest.approx(expected)
    assert scores["accuracy"] == metrics.accuracy_score(truth, said)
    assert scores["accuracy_answered"] == metrics.accuracy_score(truth[30:], said[30:])
    assert scores["per_class"]["a"]["specificity"] == pytest.approx(
        metrics.recall_score(truth != 0, said != 0)
    )
    assert scores["per_subject"]["s1"]["accuracy"] == metrics.accuracy_score(
        truth[1::3], said[1::3]
    )
    assert (
        scores["confusion_matrix"]
        == metrics.confusion_matrix(truth, said, labels=range(4)).tolist()
    )


def test_gallery_and_probe_worked_by_hand():
    # Embeddings are directions, in degrees.
    entries = [
        ("gallery", "A", "000", "nm", 0),
        ("gallery", "B", "000", "nm", 90),
        ("gallery", "A", "090", "nm", 40),
        ("gallery", "B", "090", "nm", 60),
        (
            "probe",
            "A",
            "000",
            "nm",
            48,
        ),  # right in 090; its own view, where it is wrong, is left out
        ("probe", "B", "000", "nm", 47),  # wrong in 090
        ("probe", "B", "090", "nm", 47),  # right in 000
        ("probe", "A", "090", "bg", 80),  # wrong in 000
    ]
    rows = [
        Row(Path(), who, who, "", view, fold, condition)
        for fold, who, view, condition, _ in entries
    ]
    angles = np.radians([entry[-1] for entry in entries])
    trial = Trial.of(rows, np.stack([np.cos(angles), np.sin(angles)], 1), [None] * len(rows))
    answers, scores = identification_results([trial])
    assert scores["rank1"] == {"nm": (1 / 2 + 1) / 2, "bg": 0}
    assert answers.right.tolist() == [True, False, True, False]


def answers_of(truth, shares, reasons=None, healthy=()):
    rows = [Row(Path(), "abcd"[label], f"s{i % 3}", "") for i, label in enumerate(truth)]
    classes = list("abcd")[: len(shares[0])]
    reasons = reasons or [None] * len(rows)
    return Answers(rows, classes, np.array(shares, float), reasons, ["1"] * len(rows), healthy)


def test_the_calibration_error_worked_by_hand():
    shares = [[0.9, 0.1], [0.9, 0.1], [0.38, 0.62]]  # 1 of 2 right at 0.9, and 1 of 1 at 0.62
    error = score(answers_of([0, 1, 1], np.array(shares)))["calibration_error"]
    assert error == pytest.approx(2 / 3 * 0.4 + 1 / 3 * 0.38)


def test_balanced_accuracy_auc_and_baseline_equal_scikit_learns():
    truth = RNG.choice(3, size=120, p=[0.7, 0.2, 0.1])
    shares = RNG.multinomial(10, [1 / 3] * 3, 120) / 10  # with many ties
    scores = score(answers_of(truth, shares))
    assert scores["balanced_accuracy"] == pytest.approx(
        metrics.balanced_accuracy_score(truth, shares.argmax(1))
    )
    assert scores["auc"] == pytest.approx(metrics.roc_auc_score(truth, shares, multi_class="ovr"))
    assert scores["baseline"] == (truth == 0).mean()


def test_an_untested_class_has_no_scores():
    scores = score(answers_of([0, 0], [[0.9, 0.1]] * 2))
    assert set(scores["per_class"]["b"].values()) == {0, None}
    assert scores["macro_sensitivity"] is scores["balanced_accuracy"] is scores["auc"] is None


def test_both_errors_count_answers_only():
    truth, top = [0, 0, 0, 0, 1, 1, 1, 2, 2], [0, 0, 1, 2, 0, 0, 2, 2, 0]
    reasons = [None, None, None, "odd", None, "odd", None, None, None]
    scores = score(answers_of(truth, np.eye(3)[top], reasons, healthy=["a"]))
    assert (scores["ill_called_well"], scores["well_called_ill"]) == (2 / 5, 1 / 4)
    outcomes = ("answered_rightly", "answered_wrongly", "declined")
    assert [scores["per_class"]["a"][key] for key in outcomes] == [0.5, 0.25, 0.25]
    assert score(answers_of(truth, np.eye(3)[top]))["ill_called_well"] is None
