"""The measures of a walk: what each is, and how strides are summed up."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from statistics import fmean, median, quantiles
from typing import NamedTuple

import numpy as np

from gaitzoo.recordings import Array
from gaitzoo.recordings.joints import SIDES

# With fewer strides than this, a standard deviation is uncertain by over a third of itself.
LEAST_STRIDES_FOR_VARIABILITY = 6
IN_LEGS = "_in_legs"  # ends the name of a length or a speed that is in leg lengths


class Measure(NamedTuple):
    """What a measure is called in a table, and its unit."""

    title: str
    unit: str


_LENGTHS = {
    "speed": Measure("Speed", "m/s"),
    "stride_length": Measure("Stride length", "m"),
    "step_length": Measure("Step length", "m"),
    "step_width": Measure("Step width", "m"),
}
LENGTHS = tuple(_LENGTHS)

# Those that each stride has. docs/measures.md defines them.
STRIDE_MEASURES = {
    "cadence": Measure("Cadence", "steps/min"),
    "stride_time": Measure("Stride time", "s"),
    "step_time": Measure("Step time", "s"),
    "stance": Measure("Stance", "% of cycle"),
    "swing": Measure("Swing", "% of cycle"),
    "double_support": Measure("Double support", "% of cycle"),
    **_LENGTHS,
    **{
        name + IN_LEGS: Measure(title, unit.replace("m", "leg lengths"))
        for name, (title, unit) in _LENGTHS.items()
    },
    "hip_range": Measure("Hip flexion range", "degrees"),
    "knee_range": Measure("Knee flexion range", "degrees"),
    "ankle_range": Measure("Ankle flexion range", "degrees"),
    "trunk_lean": Measure("Trunk lean", "degrees"),
    "arm_swing": Measure("Arm swing", "degrees"),
}
# Those of them that span a step of each leg, so that left and right strides measure the same thing.
OF_BOTH_LEGS = (
    *("cadence", "stride_time", "speed", "stride_length"),
    *("speed" + IN_LEGS, "stride_length" + IN_LEGS),
)
# Those of a whole walk, each with the measure of its strides that it is made from.
ASYMMETRIES = {
    "step_time_asymmetry": "step_time",
    "stance_asymmetry": "stance",
    "step_length_asymmetry": "step_length" + IN_LEGS,
}
VARIABILITIES = {
    "stride_time_variability": "stride_time",
    "stride_length_variability": "stride_length" + IN_LEGS,
}
MEASURES = STRIDE_MEASURES | {
    name: Measure(name.replace("_", " ").capitalize(), "%") for name in ASYMMETRIES | VARIABILITIES
}


@dataclass(frozen=True)
class Summary:
    """One measure of a whole walk. What cannot be known is None.

    Attributes:
        value: For a measure of strides, midway between the two sides' medians. For
            those in OF_BOTH_LEGS, a robust mean of all the strides.
        spread: The interquartile range of its strides, if there are several.
        left: The median of the left strides.
        right: The median of the right strides.
        strides: How many strides it rests on.
        reason: Why there is no `value`.
    """

    value: float | None = None
    spread: float | None = None
    left: float | None = None
    right: float | None = None
    strides: int = 0
    reason: str | None = None


def summarise(strides: Mapping[str, Array], reasons: Mapping[str, str]) -> dict[str, Summary]:
    """Sum up a walk's strides. Those in a turn count only if it has no others.

    Args:
        strides: The columns `side`, `turning` and each of STRIDE_MEASURES, with NaN for unknown.
        reasons: For each of STRIDE_MEASURES, what to say if no stride has it.

    Returns:
        A summary for each of MEASURES.
    """
    values = {name: _by_side(strides, name) for name in STRIDE_MEASURES}
    summaries = {name: _of_strides(*values[name], reasons[name]) for name in STRIDE_MEASURES}
    for name in OF_BOTH_LEGS:
        if summaries[name].value is not None:
            both_legs = np.concatenate(values[name])
            summaries[name] = replace(summaries[name], value=_winsorised_mean(both_legs))
    for name, source in ASYMMETRIES.items():
        summaries[name] = _asymmetry(summaries[source])
    for name, source in VARIABILITIES.items():
        summaries[name] = _variability(*values[source], summaries[source])
    return summaries


def straight_if_any(known: Array, turning: Array) -> Array:
    """Which of the `known` strides count: those in a turn do only if there are no others."""
    straight = known & ~turning
    return straight if straight.any() else known


def _by_side(strides: Mapping[str, Array], name: str) -> tuple[list[float], list[float]]:
    """The left values of a measure that count, and the right ones."""
    counted = straight_if_any(~np.isnan(strides[name]), strides["turning"])
    left, right = (strides[name][counted & (strides["side"] == side)].tolist() for side in SIDES)
    return left, right


def _of_strides(left: list[float], right: list[float], reason: str) -> Summary:
    """The sides weigh alike, or the median of an uneven gait would be that of one side alone."""
    medians = [median(own) if own else None for own in (left, right)]
    known = [each for each in medians if each is not None]
    if not known:
        return Summary(reason=reason)
    spread = None
    if len(left + right) > 1:
        lower, _, upper = quantiles(left + right, method="inclusive")
        spread = upper - lower
    return Summary(fmean(known), spread, medians[0], medians[1], len(left + right))


def _winsorised_mean(values: Array) -> float:
    """The mean, after what lies beyond the quartiles is moved to them.

    It resists a stray stride as a median does, and is steadier over the few strides of one pass.
    """
    return float(values.clip(*np.quantile(values, [0.25, 0.75])).mean())


def _asymmetry(source: Summary) -> Summary:
    """The symmetry index of Robinson et al. (1987): left less right, in percent of their mean."""
    if source.left is None or source.right is None:
        return Summary(reason=source.reason or "it needs a step of each leg")
    # A foot that lands behind the other has a step of negative length.
    size = (abs(source.left) + abs(source.right)) / 2 or 1
    return Summary(100 * (source.left - source.right) / size, strides=source.strides)


def _variability(left: list[float], right: list[float], source: Summary) -> Summary:
    """The coefficient of variation."""
    if source.strides < LEAST_STRIDES_FOR_VARIABILITY:
        few = f"it needs {LEAST_STRIDES_FOR_VARIABILITY} strides, and has {source.strides}"
        return Summary(reason=source.reason or few)
    return Summary(
        float(100 * np.std(left + right, ddof=1) / np.mean(left + right)), strides=source.strides
    )
