"""The measures of `gaitzoo measure`, as one sample for each recording."""

from typing import Any, Self

import numpy as np
from pydantic import model_validator

from gaitzoo.core.errors import NothingToScore, unknown
from gaitzoo.gait.analysis import analyse
from gaitzoo.gait.measures import ASYMMETRIES, IN_LEGS, MEASURES, STRIDE_MEASURES, Summary
from gaitzoo.inputs.base import Input, Samples
from gaitzoo.inputs.domain import estimator_of
from gaitzoo.inputs.skeletons import as_skeleton
from gaitzoo.recordings import Recording, count

# Lengths are in leg lengths, which need no scale and do not tell a tall person from a short one.
# What follows from the others, as stride time does from cadence, is left out.
USUAL_MEASURES = (
    *("cadence", "stance", "double_support"),
    *("speed" + IN_LEGS, "stride_length" + IN_LEGS, "step_width" + IN_LEGS),
    *("hip_range", "knee_range", "ankle_range", "trunk_lean", "arm_swing"),
    *("stride_time_variability", "stride_length_variability"),
)
USUALLY_SIDED = (
    *("step_time", "stance", "step_length" + IN_LEGS),
    *("hip_range", "knee_range", "arm_swing"),
)


class WalkMeasures(Input):
    """(features,): a walk's measures, then its left less its right, then the sizes of those.

    A measure that the recording cannot support is NaN.

    Attributes:
        measures: Their names, as `gaitzoo measure` gives them.
        sided: The measures of strides whose two sides are also compared. The size of a difference
            shows a limp on either side, and its sign shows which.
    """

    dtype = "float32"
    takes = "skeletons"
    demo = "gist"

    kind: str = "measures"
    measures: tuple[str, ...] = USUAL_MEASURES
    sided: tuple[str, ...] = USUALLY_SIDED

    @model_validator(mode="after")
    def _are_measures(self) -> Self:
        of_both_sides = MEASURES.keys() - ASYMMETRIES.keys()
        for names, choices in ((self.measures, of_both_sides), (self.sided, set(STRIDE_MEASURES))):
            if strangers := set(names) - choices:
                raise ValueError(unknown("measure", min(strangers), choices))
            if len(set(names)) < len(names):
                raise ValueError("a measure is listed twice")
        if not (self.measures or self.sided):
            raise ValueError("it needs at least one measure")
        return self

    @property
    def shape(self) -> tuple[int, ...]:
        """(features,)."""
        return (len(self.measures) + 2 * len(self.sided),)

    @property
    def pose_dimensions(self) -> int:
        """2, since a view from the side gives most measures."""
        return 2

    @property
    def titles(self) -> list[str]:
        """What a report calls each feature, with its unit."""

        def titled(names: tuple[str, ...], detail: str) -> list[str]:
            return [f"{MEASURES[name].title}{detail} ({MEASURES[name].unit})" for name in names]

        return [
            *titled(self.measures, ""),
            *titled(self.sided, ", left less right"),
            *titled(self.sided, ", difference of the sides"),
        ]

    def mirror(self, samples: Any) -> Any:
        """Left less right changes its sign."""
        mirrored = samples * 1  # a copy, in NumPy and torch alike
        mirrored[:, len(self.measures) : len(self.measures) + len(self.sided)] *= -1
        return mirrored

    def samples(self, recording: Recording) -> Samples:
        """One sample, of the whole walk. It is flagged if none of its measures can be known.

        It is then declined and not left out, so that it counts against the model in a comparison.
        """
        skeleton = as_skeleton(self, recording, self.pose_dimensions)
        try:
            summaries = analyse(skeleton).summaries
        except NothingToScore as reason:
            return Samples(np.full((1, *self.shape), np.nan, self.dtype), str(reason))
        differences = np.array([_left_less_right(summaries[name]) for name in self.sided], float)
        of_both = np.array([summaries[name].value for name in self.measures], float)
        values = np.concatenate([of_both, differences, np.abs(differences)])
        if np.isnan(values).all():
            name = (self.measures + self.sided)[0]
            why = summaries[name].reason or "it needs a step of each leg"
            return Samples(values[None].astype(self.dtype), f"nothing to measure: {why}")

        lacking = [name for name in self.measures if summaries[name].value is None]
        count(skeleton.notes, f"not measured, so not used: {', '.join(lacking)}", bool(lacking))
        domain = {"poses": f"{skeleton.positions.shape[-1]}D", **estimator_of(skeleton)}
        # A model that learnt with a whole kind of measure would misjudge a walk that has none.
        kinds = {"times": "cadence", "lengths": "step_length" + IN_LEGS, "angles": "knee_range"}
        for kind, name in kinds.items():
            domain[kind] = "unknown" if summaries[name].value is None else "measured"
        return Samples(values[None].astype(self.dtype), domain=domain)


def _left_less_right(summary: Summary) -> float | None:
    if summary.left is None or summary.right is None:
        return None
    return summary.left - summary.right
