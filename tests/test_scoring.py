from pathlib import Path

import numpy as np
import pytest
from sklearn import metrics

from gaitzoo.data.dataset import Row
from gaitzoo.training.gallery import match
from gaitzoo.training.metrics import Answers, score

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
    answers, rank1 = match(rows, np.stack([np.cos(angles), np.sin(angles)], 1))
    assert rank1 == {"nm": (1 / 2 + 1) / 2, "bg": 0}
    assert answers.right.tolist() == [True, False, True, False]
