"""A run's `report.html`."""

from typing import Any

import numpy as np

from gaitzoo.reports import wording
from gaitzoo.reports.page import INK, embedded, figure, literal, render
from gaitzoo.targets.answers import Answers

MOST_NAMED_CLASSES = 16
MOST_IN_LEGEND = 11
MOST_MISTAKES = 15
CALIBRATION_BINS = 10


def run_report(answers: Answers, metrics: dict[str, Any]) -> str:
    """One self-contained page of a run's scores, cautions and surest mistakes."""
    confidence = answers.probabilities.max(1)
    wrong = np.flatnonzero(~answers.right)
    mistakes = [
        {
            "row": answers.rows[i],
            "said": answers.classes[answers.probabilities[i].argmax()],
            "confidence": confidence[i],
            "reason": answers.reasons[i] or "",
        }
        for i in wrong[np.argsort(-confidence[wrong])][:MOST_MISTAKES]
    ]
    return render(
        "run.html",
        title=wording.title(metrics),
        cautions=wording.cautions(metrics),
        headline=wording.headline(metrics),
        metrics=metrics,
        mistakes=mistakes,
        confusion=_confusion(np.array(metrics["confusion_matrix"]), answers.classes),
        curves=_curves(answers),
    )


def _confusion(counts: Any, classes: list[str]) -> str:
    drawn = figure(6, 5)
    axes = drawn.subplots()
    shares = counts / np.maximum(counts.sum(1, keepdims=True), 1)
    axes.imshow(shares, cmap="Blues", vmin=0, vmax=1)
    axes.set(xlabel="Predicted", ylabel="True")
    if len(classes) <= MOST_NAMED_CLASSES:
        names = [literal(label[:20]) for label in classes]
        axes.set_xticks(range(len(names)), names, rotation=40, ha="right")
        axes.set_yticks(range(len(names)), names)
        for y, x in np.argwhere(counts):
            colour = "white" if shares[y, x] > 0.5 else "black"
            axes.text(x, y, counts[y, x], ha="center", va="center", color=colour)
    return embedded(drawn)


def _curves(answers: Answers) -> str:
    drawn = figure(11, 3.6)
    roc, reliability, coverage = drawn.subplots(1, 3)
    truth = answers.truth
    for k, label in list(enumerate(answers.classes))[:MOST_NAMED_CLASSES]:
        is_class = (truth == k)[np.argsort(-answers.probabilities[:, k])]
        if is_class.any() and not is_class.all():
            rates = [np.r_[0, np.cumsum(hit) / hit.sum()] for hit in (~is_class, is_class)]
            roc.plot(*rates, label=" " + literal(label[:20]))
    roc.set(title="ROC, each class against the rest", xlabel="False alarms", ylabel="Sensitivity")
    if 0 < len(roc.lines) <= MOST_IN_LEGEND:
        roc.legend(fontsize=7, loc="lower right")

    order = np.argsort(-answers.probabilities.max(1))
    confidence, right = answers.probabilities.max(1)[order], answers.right[order]
    bins = np.minimum(confidence * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    points = [(confidence[bins == b].mean(), right[bins == b].mean()) for b in np.unique(bins)]
    reliability.plot([0, 1], [0, 1], ":", color="grey")
    reliability.plot(*zip(*points, strict=True), "o-", color=INK)
    reliability.set(title="Calibration", xlabel="Stated probability", ylabel="Share right")

    taken = np.arange(1, len(right) + 1)
    coverage.plot(taken / len(right), np.cumsum(right) / taken, color=INK)
    coverage.set(title="The surest first", xlabel="Share of recordings", ylabel="Accuracy")
    return embedded(drawn)
