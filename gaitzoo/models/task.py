"""What every model is told about its job."""

from dataclasses import dataclass, field
from typing import Literal

from pydantic import Field

from gaitzoo.core.settings import Settings
from gaitzoo.inputs import Input


class Optimizer(Settings):
    """The `optimizer` section of a recipe."""

    name: Literal["adamw", "adam", "sgd"] = "adamw"
    lr: float = Field(1e-3, gt=0)
    weight_decay: float = Field(0.05, ge=0)
    schedule: Literal["one-cycle", "constant"] = "one-cycle"
    label_smoothing: float = Field(0.05, ge=0, lt=1)


@dataclass(frozen=True)
class Task:
    """The classes, the input and the way of training that a model is built for."""

    num_classes: int
    input: Input
    # The class that each class becomes in a mirror; None if samples must not be mirrored.
    mirrored_classes: tuple[int, ...] | None = None
    optimizer: Optimizer = field(default_factory=Optimizer)
    balance_classes: bool = True  # whether every class weighs the same in training
