"""The scores of classes, one answer for each row.

A score that the tested rows do not define is None.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import torch
from torchmetrics.functional.classification import binary_auroc, multiclass_calibration_error

from gaitzoo.core.files import natural_order
from gaitzoo.data.splitting import grouped
from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Answers

AVERAGED = ("precision", "sensitivity", "specificity", "f1", "auc")
OUTCOMES = ("answered_rightly", "answered_wrongly", "declined")
BY_LAB = ("accuracy", "ill_called_well", "well_called_ill", "declined")
ON_THE_CARD = (
    "accuracy",
    "balanced_accuracy",
    "baseline",
    "auc",
    "macro_f1",
    "answered",
    "accuracy_answered",
    "ill_called_well",
    "well_called_ill",
    "calibration_error",
)
LEAST_SUBJECTS_FOR_INTERVAL = 3
BOOTSTRAP_DRAWS = 1000


def score(answers: Answers) -> dict[str, Any]:
    """Every score of `metrics.json` that the answers alone settle.

    `accuracy` is the top class over all rows, declined or not, as papers count it. Means over
    classes take in those that were tested, and need two of them.
    """
    classes, truth, right = answers.classes, answers.truth, answers.right
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (truth, answers.top), 1)
    per_class = dict(zip(classes, _per_class(answers), strict=True))
    tested = [each for each in per_class.values() if each["n"]]
    macro = {
        name: float(np.mean([each[name] for each in tested])) if len(tested) > 1 else None
        for name in AVERAGED
    }
    per_subject = _accuracy_by([row.subject for row in answers.rows], right)
    calibration_error = multiclass_calibration_error(
        torch.tensor(answers.probabilities), torch.tensor(truth), len(classes)
    )
    return {
        "accuracy": float(right.mean()),
        "accuracy_interval": _interval(per_subject),
        "balanced_accuracy": macro["sensitivity"],
        "baseline": float(confusion.sum(1).max() / len(truth)),
        "auc": macro.pop("auc"),
        **{f"macro_{name}": value for name, value in macro.items()},
        "answered": float(answers.answered.mean()),
        "accuracy_answered": _share(right[answers.answered]),
        **{name: _share(errs) for name, errs in _both_errors(answers).items()},
        "calibration_error": float(calibration_error),
        "n_test": len(right),
        "classes": classes,
        "confusion_matrix": confusion.tolist(),
        "per_class": per_class,
        "per_subject": per_subject,
        "per_view": _accuracy_by([row.view for row in answers.rows], right),
        **lab_scores(answers),
    }


def lab_scores(answers: Answers) -> dict[str, Any]:
    """`per_lab` and `lab_mean`, or nothing if no row has a lab.

    In the mean every lab counts the same, however few its people, for each share that it defines.
    """
    labs = grouped(range(len(answers.rows)), lambda place: answers.rows[place].lab)
    per_lab = {lab: _of_one_lab(answers.among(places)) for lab, places in labs.items() if lab}
    if not per_lab:
        return {}
    lab_mean = {
        name: _share(np.array([each[name] for each in per_lab.values() if each[name] is not None]))
        for name in BY_LAB
    }
    return {"per_lab": per_lab, "lab_mean": lab_mean}


def card_scores(scores: dict[str, Any]) -> dict[str, float]:
    """The few that a bundle carries. Means over labs come first: a large lab sways the others."""
    over_labs = {f"lab_mean_{name}": share for name, share in scores.get("lab_mean", {}).items()}
    chosen = over_labs | {name: scores[name] for name in ON_THE_CARD}
    return {name: value for name, value in chosen.items() if value is not None}


def _per_class(answers: Answers) -> list[dict[str, Any]]:
    """Each class against the rest."""
    truth, top, answered = answers.truth, answers.top, answers.answered
    scores: list[dict[str, Any]] = []
    for number, probabilities in enumerate(answers.probabilities.clip(0, 1).T):
        is_class, called = truth == number, top == number
        if not is_class.any():
            scores.append({"n": 0} | dict.fromkeys(AVERAGED + OUTCOMES))
            continue
        auc = None
        if not is_class.all():
            auc = float(binary_auroc(torch.tensor(probabilities), torch.tensor(is_class)))
        scores.append(
            {
                "n": int(is_class.sum()),
                "precision": _share(is_class[called]) or 0.0,
                "sensitivity": _share(called[is_class]),
                "specificity": _share(~called[~is_class]),
                "f1": float(2 * (is_class & called).sum() / (is_class.sum() + called.sum())),
                "auc": auc,
                "answered_rightly": _share((answered & called)[is_class]),
                "answered_wrongly": _share((answered & ~called)[is_class]),
                "declined": _share(~answered[is_class]),
            }
        )
    return scores


def _of_one_lab(answers: Answers) -> dict[str, Any]:
    """Its shares, and under `counts` each one's [recordings, out of]."""
    flags = {"accuracy": answers.right, **_both_errors(answers), "declined": ~answers.answered}
    return {
        "n": len(answers.rows),
        "people": len({row.subject for row in answers.rows}),
        **{name: _share(flags[name]) for name in BY_LAB},
        "counts": {name: [int(flags[name].sum()), len(flags[name])] for name in BY_LAB},
    }


def _both_errors(answers: Answers) -> dict[str, Array]:
    """Whether each ill, and each well, recording got the opposite answer. Declining is no error."""
    if not answers.healthy:
        return dict.fromkeys(("ill_called_well", "well_called_ill"), np.zeros(0, bool))
    healthy = np.isin(answers.classes, answers.healthy)
    is_well, called_well = healthy[answers.truth], healthy[answers.top]
    return {
        "ill_called_well": (answers.answered & called_well)[~is_well],
        "well_called_ill": (answers.answered & ~called_well)[is_well],
    }


def _share(flags: Array) -> float | None:
    return float(flags.mean()) if len(flags) else None


def _accuracy_by(groups: Sequence[str], right: Array) -> dict[str, dict[str, Any]]:
    names, index = np.unique(groups, return_inverse=True)
    counts, hits = np.bincount(index), np.bincount(index, right)
    table = {
        str(name): {"n": int(count), "accuracy": hit / count}
        for name, count, hit in zip(names, counts, hits, strict=True)
        if name
    }
    return dict(sorted(table.items(), key=lambda item: natural_order(item[0])))


def _interval(per_subject: dict[str, dict[str, Any]]) -> list[float] | None:
    """95%, by resampling whole subjects: one person's walks are not independent."""
    if len(per_subject) < LEAST_SUBJECTS_FOR_INTERVAL:
        return None
    counts, shares = np.array([(each["n"], each["accuracy"]) for each in per_subject.values()]).T
    draws = np.random.default_rng(0).integers(len(counts), size=(BOOTSTRAP_DRAWS, len(counts)))
    means = (counts * shares)[draws].sum(1) / counts[draws].sum(1)
    return np.quantile(means, [0.025, 0.975]).tolist()
