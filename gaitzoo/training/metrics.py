"""Scores, one answer for each row."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import torch
from torch.utils.flop_counter import FlopCounterMode
from torchmetrics.functional import classification

from gaitzoo.files import natural_order
from gaitzoo.models.base import GaitModel
from gaitzoo.recordings import Array
from gaitzoo.zoo.answers import Answers

_PER_CLASS: dict[str, Callable[..., torch.Tensor]] = {
    "precision": classification.multiclass_precision,
    "sensitivity": classification.multiclass_recall,
    "specificity": classification.multiclass_specificity,
    "f1": classification.multiclass_f1_score,
}


def score(answers: Answers) -> dict[str, Any]:
    """`accuracy` is the top class over all rows, declined or not, as papers count it."""
    classes, right = answers.classes, answers.right
    probabilities, truth = torch.tensor(answers.probabilities), torch.tensor(answers.truth)
    pair = (probabilities.argmax(1), truth, len(classes))
    confusion = classification.multiclass_confusion_matrix(*pair)
    present = (confusion.sum(0) + confusion.sum(1)) > 0
    each = {name: metric(*pair, average=None) for name, metric in _PER_CLASS.items()}
    answered = np.array([reason is None for reason in answers.reasons])
    per_subject = _accuracy_by([row.subject for row in answers.rows], right)
    calibration = classification.multiclass_calibration_error(probabilities, truth, len(classes))
    return {
        "accuracy": float(right.mean()),
        "accuracy_interval": _interval(per_subject),
        **{f"macro_{name}": float(values[present].mean()) for name, values in each.items()},
        "answered": float(answered.mean()),
        "accuracy_answered": float(right[answered].mean()) if answered.any() else None,
        "calibration_error": float(calibration),
        "n_test": len(right),
        "classes": classes,
        "confusion_matrix": confusion.tolist(),
        "per_class": {
            label: {"n": int(confusion[k].sum())} | {n: float(v[k]) for n, v in each.items()}
            for k, label in enumerate(classes)
            if present[k]
        },
        "per_subject": per_subject,
        "per_view": _accuracy_by([row.view for row in answers.rows], right),
    }


def card_scores(scores: dict[str, Any]) -> dict[str, float]:
    """The few that a bundle carries."""
    names = ("accuracy", "macro_f1", "answered", "accuracy_answered", "calibration_error")
    return {name: scores[name] for name in names if scores[name] is not None}


def _accuracy_by(groups: Sequence[str], right: Array) -> dict[str, dict[str, Any]]:
    names, index = np.unique(groups, return_inverse=True)
    counts, hits = np.bincount(index), np.bincount(index, right)
    table = {
        str(g): {"n": int(n), "accuracy": h / n}
        for g, n, h in zip(names, counts, hits, strict=True)
        if g
    }
    return dict(sorted(table.items(), key=lambda item: natural_order(item[0])))


def _interval(per_subject: dict[str, dict[str, Any]]) -> list[float] | None:
    """95%, by resampling whole subjects: one person's walks are not independent."""
    if len(per_subject) < 3:
        return None
    counts, shares = np.array([(each["n"], each["accuracy"]) for each in per_subject.values()]).T
    draws = np.random.default_rng(0).integers(len(counts), size=(1000, len(counts)))
    means = (counts * shares)[draws].sum(1) / counts[draws].sum(1)
    return np.quantile(means, [0.025, 0.975]).tolist()


def model_size(model: GaitModel) -> dict[str, int]:
    """Parameters, and the operations for one sample (a multiply-add counts as two)."""
    with FlopCounterMode(display=False) as counter, torch.no_grad():
        model.eval().classify(model.features(model.encode(model.example(1))))
    return {
        "parameters": sum(parameter.numel() for parameter in model.parameters()),
        "flops": counter.get_total_flops(),
    }
