"""The baseline that a network has to beat: a simple model of a gait lab's measures."""

from typing import Literal

from pydantic import PositiveFloat, PositiveInt
from torch import Tensor

from gaitzoo.inputs import WalkMeasures
from gaitzoo.models.at_once import FittedAtOnce
from gaitzoo.models.task import Task
from gaitzoo.nets.heads import Forest, Linear, Standardiser
from gaitzoo.recordings import Array


class GaitMeasures(FittedAtOnce):
    """`gait-measures`: a walk's measures -> standardised -> a linear model or a random forest.

    A measure that a walk lacks takes the training mean, so it speaks neither for nor against.

    Args:
        task: What it is built for.
        head: `linear` is logistic regression for classes, and ridge regression for a score.
        penalty: On the linear model's squared weights. More suits fewer people.
        trees: In the forest.
    """

    default_input = WalkMeasures()

    def __init__(
        self,
        task: Task,
        head: Literal["linear", "forest"] = "linear",
        penalty: PositiveFloat = 10.0,
        trees: PositiveInt = 200,
    ) -> None:
        super().__init__(task)
        (measures,) = task.input.shape
        self.standardiser = Standardiser(measures)
        self.head = (
            Forest(task.num_classes, trees)
            if head == "forest"
            else Linear(measures, task.num_classes, penalty)
        )

    def features(self, encoded: Tensor) -> Tensor:
        return self.standardiser(encoded)

    def fit_features(self, encoded: Array) -> None:
        self.standardiser.fit(encoded)
