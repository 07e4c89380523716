"""A run's `report.html`."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from sklearn.metrics import roc_curve

from gaitzoo.recordings import Array
from gaitzoo.reports import wording
from gaitzoo.reports.agreement import agreement_figure
from gaitzoo.reports.curves import Curve
from gaitzoo.reports.figures import INK, embedded, figure, literal
from gaitzoo.reports.page import render
from gaitzoo.targets.answers import Answers, Estimates, Tested

# More than these would not be legible.
MOST_NAMED_CLASSES = 16
MOST_IN_LEGEND = 11
LONGEST_NAME = 20

DARK_CELL = 0.5  # the share of a row above which a cell's count is written in white
MOST_MISTAKES = 15
CALIBRATION_BINS = 10


def run_report(answers: Tested, metrics: dict[str, Any], curves: Sequence[Curve] = ()) -> str:
    """One self-contained page of a run's scores, cautions and worst mistakes."""
    matrix = metrics.get("confusion_matrix")
    shared = {
        "title": wording.title(metrics),
        "cautions": wording.cautions(metrics),
        "headline": wording.headline(metrics),
        "people": wording.by_person(metrics),
        "influences": wording.influences(metrics),
        "chosen": wording.chosen(metrics),
        "metrics": metrics,
        "confusion": _confusion(np.array(matrix), metrics["classes"]) if matrix else None,
        "training": _training(curves) if curves else None,
    }
    if isinstance(answers, Estimates):
        agreement = agreement_figure(answers, metrics["bias"], metrics["limits_of_agreement"])
        mistakes = _largest_mistakes(answers)
        return render("score_run.html", **shared, agreement=agreement, mistakes=mistakes)
    assert isinstance(answers, Answers)
    return render(
        "class_run.html",
        **shared,
        labs=wording.by_lab(metrics),
        mistakes=_surest_mistakes(answers),
        curves=_curves(answers, metrics["per_class"]),
    )


def _largest_mistakes(answers: Estimates) -> list[dict[str, Any]]:
    return [
        {
            "row": answers.rows[index],
            "value": answers.values[index],
            "reason": answers.reasons[index] or "",
        }
        for index in np.argsort(-np.abs(answers.errors))[:MOST_MISTAKES]
    ]


def _training(curves: Sequence[Curve]) -> str:
    """Each fold's loss, epoch by epoch."""
    drawn = figure(7, 3.2, left=0.11, right=0.75, bottom=0.15, top=0.9)
    axes = drawn.subplots()
    for curve in curves:
        name = " " + literal(curve.fold[:LONGEST_NAME])
        (line,) = axes.plot(*zip(*curve.training.items(), strict=True), ".-", label=name)
        if curve.validation:
            axes.plot(*zip(*curve.validation.items(), strict=True), "o:", color=line.get_color())
    validates = any(curve.validation for curve in curves)
    axes.set(xlabel="Epoch", ylabel="Loss", ylim=(0, None))
    axes.set_title("Training, and validation (dotted)" if validates else "Training")
    axes.xaxis.get_major_locator().set_params(integer=True)  # type: ignore[call-arg]
    if len(curves) <= MOST_IN_LEGEND:
        axes.legend(fontsize=7, title="Fold", loc="center left", bbox_to_anchor=(1, 0.5))
    return embedded(drawn)


def _surest_mistakes(answers: Answers) -> list[dict[str, Any]]:
    confidence = answers.probabilities.max(1)
    wrong = np.flatnonzero(~answers.right)
    surest_first = wrong[np.argsort(-confidence[wrong])]
    return [
        {
            "row": answers.rows[index],
            "said": answers.classes[answers.top[index]],
            "confidence": confidence[index],
            "reason": answers.reasons[index] or "",
        }
        for index in surest_first[:MOST_MISTAKES]
    ]


def _confusion(counts: Array, classes: list[str]) -> str:
    """The confusion matrix, shaded by each true class's shares."""
    drawn = figure(6, 5)
    axes = drawn.subplots()
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="Predicted", ylabel="True")
    if len(classes) <= MOST_NAMED_CLASSES:
        names = [literal(label[:LONGEST_NAME]) for label in classes]
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right")
        axes.set_yticks(range(len(names)), names)
        for y, x in np.argwhere(counts):
            colour = "white" if shares[y, x] > DARK_CELL else "black"
            axes.text(x, y, counts[y, x], ha="center", va="center", color=colour)
    return embedded(drawn)


def _curves(answers: Answers, per_class: dict[str, Any]) -> str:
    drawn = figure(11, 3.6, left=0.055, right=0.99, bottom=0.14, top=0.91, wspace=0.3)
    roc, reliability, coverage = drawn.subplots(1, 3)
    _draw_roc(roc, answers, per_class)
    confidence = answers.probabilities.max(1)
    _draw_reliability(reliability, confidence, answers.right)
    _draw_coverage(coverage, confidence, answers.right)
    return embedded(drawn)


def _draw_roc(axes: Axes, answers: Answers, per_class: dict[str, Any]) -> None:
    """The receiver operating characteristic (ROC) of each class that has one."""
    for number, label in enumerate(answers.classes[:MOST_NAMED_CLASSES]):
        is_class = answers.truth == number
        if is_class.any() and not is_class.all():
            false_alarms, sensitivity, _ = roc_curve(is_class, answers.probabilities[:, number])
            # With the space, a legend also shows a label that starts with an underscore.
            name, auc = " " + literal(label[:LONGEST_NAME]), per_class[label]["auc"]
            name += "" if auc is None else f" (AUC {auc:.2f})"
            axes.plot(false_alarms, sensitivity, label=name)
    axes.set(title="ROC, each class against the rest", xlabel="False alarms", ylabel="Sensitivity")
    if 0 < len(axes.lines) <= MOST_IN_LEGEND:
        axes.legend(fontsize=7, loc="lower right")


def _draw_reliability(axes: Axes, confidence: Array, right: Array) -> None:
    """How often the answers of each stated probability are right."""
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    stated = [confidence[bins == each].mean() for each in np.unique(bins)]
    observed = [right[bins == each].mean() for each in np.unique(bins)]
    axes.plot([0, 1], [0, 1], ":", color="grey")
    axes.plot(stated, observed, "o-", color=INK)
    axes.set(title="Calibration", xlabel="Stated probability", ylabel="Share right")


def _draw_coverage(axes: Axes, confidence: Array, right: Array) -> None:
    """The accuracy if only the surest so many recordings were answered."""
    answered = np.arange(1, len(right) + 1)
    accuracy = np.cumsum(right[np.argsort(-confidence)]) / answered
    axes.plot(answered / len(right), accuracy, color=INK)
    axes.set(title="The surest first", xlabel="Share of recordings", ylabel="Accuracy")
    axes.set_ylim(top=min(axes.get_ylim()[1], 1.005))  # no ticks past 1, if every answer is right
