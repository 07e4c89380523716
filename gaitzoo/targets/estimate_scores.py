"""How well a score was estimated, one answer for each row.

A figure that the tested rows do not define is None. All rows count, declined or not, unless a
figure's name says otherwise.
"""

import math
from typing import Any

import numpy as np
from scipy.stats import rankdata

from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Estimates, in_brief_by
from gaitzoo.targets.class_statistics import both_errors
from gaitzoo.targets.intervals import Statistic, share_of

# Bland and Altman's limits of agreement, in standard deviations: 95% of normal errors lie within.
AGREEMENT = 1.96
WITH_INTERVALS = ("mae", "spearman", "kappa")


def score(answers: Estimates) -> dict[str, Any]:
    """Every figure of `metrics.json` that the answers alone settle."""
    errors, answered = answers.errors, answers.answered
    widths = np.diff(answers.intervals)
    bias, spread = float(errors.mean()), float(errors.std(ddof=1)) if len(errors) > 1 else 0.0
    scores = {
        "target": "score",
        **_main_scores(answers),
        "rmse": float(np.sqrt(np.square(errors).mean())),
        "baseline": float(np.abs(answers.truth - answers.truth.mean()).mean()),
        "bias": bias,
        "limits_of_agreement": [bias - AGREEMENT * spread, bias + AGREEMENT * spread],
        "interval_width": None if np.isnan(widths).all() else float(np.nanmean(widths)),
        "mae_answered": float(np.abs(errors[answered]).mean()) if answered.any() else None,
        "per_subject": in_brief_by(answers.subjects, answers),
        "per_view": in_brief_by([row.view for row in answers.rows], answers),
    }
    if answers.grades:
        graded = answers.as_grades()
        scores |= {
            "classes": graded.classes,
            "confusion_matrix": _confusion(graded.truth, graded.top, len(graded.classes)).tolist(),
        }
    if people := answers.by_person():
        scores["by_person"] = _main_scores(people)
    return scores


def statistics(answers: Estimates) -> dict[str, Statistic]:
    """The figures by which models are compared."""
    truth, values, sizes = answers.truth, answers.values, np.abs(answers.errors)
    low, high = answers.intervals.T
    everyone = np.ones(len(truth), bool)
    figures = {
        "mae": Statistic(lambda kept: sizes[kept].mean(), everyone, highest=math.inf),
        "spearman": Statistic(lambda kept: spearman(truth[kept], values[kept]), everyone, -1),
    }
    if answers.grades:
        graded = answers.as_grades()
        true, given = graded.truth, graded.top
        figures["kappa"] = Statistic(lambda kept: kappa(true[kept], given[kept]), everyone, -1)
        figures |= both_errors(graded)
    return figures | {
        "coverage": share_of((low <= truth) & (truth <= high), among=~np.isnan(low)),
        "declined": share_of(~answers.answered),
    }


def spearman(one: Array, other: Array) -> float:
    """The correlation of two series' ranks; NaN if either is constant."""
    if not (np.ptp(one) and np.ptp(other)):
        return math.nan
    return float(np.corrcoef(rankdata(one), rankdata(other))[0, 1])


def kappa(true: Array, given: Array) -> float:
    """Cohen's kappa with quadratic weights, of grades that are given by their places.

    It is 1 less the mean squared difference, over what that would be if the two were unrelated.
    """
    by_chance = true.var() + given.var() + (true.mean() - given.mean()) ** 2
    return float(1 - np.square(true - given).mean() / by_chance) if by_chance else math.nan


def _main_scores(answers: Estimates) -> dict[str, Any]:
    figures = statistics(answers)
    scores: dict[str, Any] = {}
    for name, figure in figures.items():
        scores[name] = figure.value
        if name in WITH_INTERVALS:
            scores[f"{name}_interval"] = figure.interval(answers.subjects)
    del scores["declined"]
    return scores | {"answered": float(answers.answered.mean()), "n_test": len(answers.rows)}


def _confusion(true: Array, given: Array, grades: int) -> Array:
    return np.bincount(true * grades + given, minlength=grades**2).reshape(grades, grades)
