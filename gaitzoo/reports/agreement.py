"""How a score's estimates agree with the truth, as two plots."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes

from gaitzoo.core.numbers import in_figures
from gaitzoo.recordings import Array
from gaitzoo.reports.figures import INK, embedded, figure, literal
from gaitzoo.targets.answers import Estimates


def agreement_figure(answers: Estimates, bias: float, limits: Sequence[float]) -> str:
    """Predicted against true, and the Bland-Altman plot with its bias and limits of agreement."""
    drawn = figure(11, 4.4)
    against, bland_altman = drawn.subplots(1, 2)

    _scatter(against, answers.truth, answers.values, answers.answered)
    ends = [answers.truth.min(), answers.truth.max()]
    against.plot(ends, ends, ":", color="grey")
    against.set(title="Predicted against true", xlabel="True", ylabel="Predicted")
    if answers.grades:
        ticks = list(answers.grades.values()), list(map(literal, answers.grades))
        against.set_xticks(*ticks)
        against.set_yticks(*ticks)
    against.legend(fontsize=8, loc="upper left")

    _scatter(bland_altman, (answers.truth + answers.values) / 2, answers.errors, answers.answered)
    low, high = map(in_figures, limits)
    lines = [
        bland_altman.axhline(bias, color="black", linewidth=1),
        *(bland_altman.axhline(limit, color="grey", linestyle="--") for limit in limits),
    ]
    names = [f"Bias: {in_figures(bias)}", f"95% limits of agreement: {low} to {high}"]
    bland_altman.legend(lines[:2], names, fontsize=8)
    bland_altman.set(
        title="Bland-Altman", xlabel="Mean of predicted and true", ylabel="Predicted less true"
    )
    return embedded(drawn)


def _scatter(axes: Axes, x: Array, y: Array, answered: Array) -> None:
    axes.plot(x[answered], y[answered], "o", color=INK, alpha=0.5, label="Answered")
    if not np.all(answered):
        axes.plot(x[~answered], y[~answered], "x", color="grey", label="Declined")
