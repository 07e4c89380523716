"""The scores of classes, one answer for each row.

A score that the tested rows do not define is None.
"""

from typing import Any

import numpy as np

from gaitzoo.data.splitting import grouped
from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Answers, in_brief_by
from gaitzoo.targets.class_statistics import statistics

AVERAGED = ("precision", "sensitivity", "specificity", "f1", "auc")
OUTCOMES = ("answered_rightly", "answered_wrongly", "declined")
BY_LAB = ("accuracy", "ill_called_well", "well_called_ill", "declined")
CALIBRATION_BINS = 15  # as is usual
BY_PERSON = (
    *("accuracy", "accuracy_interval", "balanced_accuracy", "balanced_accuracy_interval", "auc"),
    *("answered", "accuracy_answered", "ill_called_well", "well_called_ill", "n_test"),
)


def score(answers: Answers) -> dict[str, Any]:
    """Every score of `metrics.json` that the answers alone settle.

    `accuracy` is the top class over all rows, declined or not, as papers count it. Means over
    classes take in those that were tested, and need two of them.
    """
    scores = _of_rows(answers) | {
        "per_subject": in_brief_by(answers.subjects, answers),
        "per_view": in_brief_by([row.view for row in answers.rows], answers),
        **lab_scores(answers),
    }
    if people := answers.by_person():
        of_people = _of_rows(people)
        scores["by_person"] = {name: of_people[name] for name in BY_PERSON}
    return scores


def _of_rows(answers: Answers) -> dict[str, Any]:
    classes, truth, right = answers.classes, answers.truth, answers.right
    confusion = np.zeros((len(classes), len(classes)), int)
    np.add.at(confusion, (truth, answers.top), 1)
    per_class = dict(zip(classes, _per_class(answers), strict=True))
    tested = [each for each in per_class.values() if each["n"]]
    macro = {
        name: float(np.mean([each[name] for each in tested])) if len(tested) > 1 else None
        for name in AVERAGED
    }
    figures = statistics(answers)
    return {
        "accuracy": float(right.mean()),
        "accuracy_interval": figures["accuracy"].interval(answers.subjects),
        "balanced_accuracy": macro["sensitivity"],
        "balanced_accuracy_interval": figures["balanced_accuracy"].interval(answers.subjects),
        "baseline": float(confusion.sum(1).max() / len(truth)),
        "auc": macro.pop("auc"),
        **{f"macro_{name}": value for name, value in macro.items()},
        "answered": float(answers.answered.mean()),
        "accuracy_answered": _share(right[answers.answered]),
        **{name: figures[name].value for name in ("ill_called_well", "well_called_ill")},
        "calibration_error": _calibration_error(answers.probabilities.max(1), right),
        "n_test": len(right),
        "classes": classes,
        "confusion_matrix": confusion.tolist(),
        "per_class": per_class,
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
            auc = _auc(probabilities[is_class], probabilities[~is_class])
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


def _auc(own: Array, others: Array) -> float:
    """The chance that one of a class's own rows has a higher probability than another's row."""
    in_order = np.sort(others)
    below, not_above = np.searchsorted(in_order, own), np.searchsorted(in_order, own, "right")
    return float((below + not_above).mean() / 2 / len(others))  # a tie counts as half


def _calibration_error(stated: Array, right: Array) -> float:
    """How far the share that is right lies from the stated probability, averaged over its bins."""
    bins = (stated * CALIBRATION_BINS).astype(int).clip(max=CALIBRATION_BINS - 1)
    return float(np.abs(np.bincount(bins, right - stated)).sum() / len(right))


def _of_one_lab(answers: Answers) -> dict[str, Any]:
    """Its shares, and under `counts` each one's [recordings, out of]."""
    figures = statistics(answers)
    shares = {name: figures[name].value for name in BY_LAB}
    out_of = {name: int(figures[name].counted.sum()) for name in BY_LAB}
    return {
        "n": len(answers.rows),
        "people": len(set(answers.subjects)),
        **shares,
        "counts": {name: [round((shares[name] or 0) * n), n] for name, n in out_of.items()},
    }


def _share(flags: Array) -> float | None:
    return float(flags.mean()) if len(flags) else None
