"""What every model is told about its job."""

from dataclasses import dataclass, field
from typing import Any, Literal

from pydantic import Field

from gaitzoo.core.settings import Settings
from gaitzoo.inputs import Input
from gaitzoo.targets.base import Target


class Optimizer(Settings):
    """The `optimizer` section of a recipe.

    Attributes:
        name: The optimiser. SGD has momentum.
        lr: The highest learning rate.
        weight_decay: As that optimiser applies it.
        schedule: `one-cycle` raises the rate over the first eighth of the steps, then lowers it.
        label_smoothing: The share of each label that is spread over all the classes.
    """

    name: Literal["adamw", "adam", "sgd"] = "adamw"
    lr: float = Field(1e-3, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    schedule: Literal["one-cycle", "constant"] = "one-cycle"
    label_smoothing: float = Field(0.05, ge=0, lt=1)


@dataclass(frozen=True)
class Task:
    """What a model is built for.

    Attributes:
        target: What it predicts.
        input: How recordings become its samples. `input.shape` is that of one sample.
        optimizer: How it is trained.
    """

    target: Target[Any]
    input: Input
    optimizer: Optimizer = field(default_factory=Optimizer)

    @property
    def num_classes(self) -> int:
        """How many logits the model gives: 1 for a score."""
        return self.target.size
