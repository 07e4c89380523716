"""Untrained models by name."""

from collections.abc import Sequence
from typing import Any

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.registry import MODELS
from gaitzoo.core.settings import keyword_settings, validate
from gaitzoo.inputs import Input
from gaitzoo.models.base import GaitModel
from gaitzoo.models.task import Optimizer, Task
from gaitzoo.nets.backbone import backbones
from gaitzoo.targets.choosing import make_target


def build_model(
    name: str,
    num_classes: int | None = None,
    *,
    target: str = "classes",
    input: Input | dict[str, Any] | None = None,
    optimizer: Optimizer | dict[str, Any] | None = None,
    mirror: bool | Sequence[int] = True,
    balance_classes: bool = True,
    pretrained_backbones: bool = True,
    settings: dict[str, Any] | None = None,
) -> GaitModel:
    """An untrained model. `gaitzoo.create_model` describes the arguments.

    Raises:
        GaitzooError: If the name or a setting is unknown, or the input does not suit the model.
    """
    kind = model_class(name)
    has_classes = target == "classes"
    outputs = num_classes or kind.default_classes if has_classes else make_target(target, []).size
    if num_classes not in (None, outputs):
        raise GaitzooError(f"The target {target} has no classes: leave out num_classes.")
    num_classes = outputs
    chosen = model_input(name, input or {})
    mirrored = list(range(num_classes) if mirror is True else mirror or ())
    if not has_mirror(chosen):
        mirrored = []
    # Until a model is saved, its classes go by their numbers.
    names = [str(number) for number in range(num_classes)] if has_classes else []
    task = Task(
        make_target(target, names, mirrored=mirrored or None, balanced=balance_classes),
        chosen,
        validate(Optimizer, optimizer or {}, "the optimizer settings"),
    )
    settings = model_settings(name, settings or {})

    model = kind(task, **settings)
    model.blueprint = {
        "name": name,
        "num_classes": num_classes,
        "target": target,
        "input": chosen.model_dump(mode="json"),
        "optimizer": task.optimizer.model_dump(mode="json"),
        "mirror": mirrored,
        "balance_classes": balance_classes,
        "settings": settings,
    }
    if pretrained_backbones:
        for backbone in backbones(model).values():
            backbone.fetch()
    return model


def has_mirror(input: Input) -> bool:
    """Whether an input's samples have a left and a right."""
    return type(input).mirror is not Input.mirror


def model_class(name: str) -> type[GaitModel]:
    """The registered class of this name."""
    kind = MODELS.get(name)
    if not (isinstance(kind, type) and issubclass(kind, GaitModel)):
        raise GaitzooError(f"The model '{name}' must be a subclass of gaitzoo.Classifier.")
    if not hasattr(kind, "default_input"):
        raise GaitzooError(f"The model '{name}' must set default_input.")
    return kind


def model_settings(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    """A model's settings, checked, and with its defaults filled in."""
    return keyword_settings(model_class(name), settings, f"the settings of the model '{name}'")


def model_input(name: str, input: Input | dict[str, Any]) -> Input:
    """A model's default input with these changes, if it can take the result."""
    kind = model_class(name)
    chosen = input if isinstance(input, Input) else kind.default_input.updated(input)
    kinds = (kind.default_input.kind, *kind.accepts)
    if chosen.kind not in kinds:
        raise GaitzooError(f"The model '{name}' takes {' or '.join(kinds)}, not {chosen.kind}.")
    return chosen
