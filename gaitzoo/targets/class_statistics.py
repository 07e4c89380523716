"""The scores of classes that are given with an interval, or by which models are compared."""

import math

import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.targets.answers import Answers
from gaitzoo.targets.intervals import Statistic, share_of


def statistics(answers: Answers) -> dict[str, Statistic]:
    """Each score under its name in `metrics.json`."""
    right, answered = answers.right, answers.answered
    return {
        "balanced_accuracy": balanced_accuracy(answers.truth, right),
        "accuracy": share_of(right),
        **both_errors(answers),
        "answered_wrongly": share_of(answered & ~right),
        "declined": share_of(~answered),
    }


def balanced_accuracy(truth: Array, right: Array) -> Statistic:
    """The mean over the tested classes, which must be two, of the share of each that is right."""

    def of(kept: Array) -> float:
        counts = np.bincount(truth[kept])
        shares = np.bincount(truth[kept], right[kept])[counts > 0] / counts[counts > 0]
        return shares.mean() if len(shares) > 1 else math.nan

    return Statistic(of, np.ones(len(truth), bool))


def both_errors(answers: Answers) -> dict[str, Statistic]:
    """The shares of the ill, and of the well, that got the opposite answer.

    Declining is neither error. If no class is known to be healthy, no row counts.
    """
    healthy = np.isin(answers.classes, answers.healthy)
    is_well, called_well = healthy[answers.truth], healthy[answers.top]
    return {
        "ill_called_well": share_of(answers.answered & called_well, ~is_well & healthy.any()),
        "well_called_ill": share_of(answers.answered & ~called_well, is_well),
    }
