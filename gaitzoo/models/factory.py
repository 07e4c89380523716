"""Models by name."""

from collections.abc import Sequence
from typing import Any

from gaitzoo.errors import GaitzooError
from gaitzoo.inputs import Input
from gaitzoo.models.base import GaitModel
from gaitzoo.models.task import Optimizer, Task
from gaitzoo.nets.backbone import backbones
from gaitzoo.registry import MODELS
from gaitzoo.settings import keyword_settings, validate


def create_model(
    name: str,
    num_classes: int | None = None,
    *,
    input: Input | dict[str, Any] | None = None,
    optimizer: Optimizer | dict[str, Any] | None = None,
    mirror: bool | Sequence[int] = True,
    balance_classes: bool = True,
    pretrained_backbones: bool = True,
    **settings: Any,
) -> GaitModel:
    """An untrained model, as a LightningModule.

    `input` and `optimizer` change the model's defaults. `mirror` may list the class that each
    class becomes in a mirror. Other keywords are the model's own settings.
    """
    kind = model_class(name)
    num_classes = num_classes or kind.default_classes
    chosen = model_input(name, input or {})
    classes = range(num_classes) if mirror is True else mirror or ()
    has_sides = type(chosen).mirror is not Input.mirror
    task = Task(
        num_classes,
        chosen,
        tuple(classes) if classes and has_sides else None,
        validate(Optimizer, optimizer or {}, "the optimizer settings"),
        balance_classes,
    )
    model = kind(task, **model_settings(name, settings))
    if pretrained_backbones:
        for backbone in backbones(model).values():
            backbone.fetch()
    return model


def model_class(name: str) -> type[GaitModel]:
    kind = MODELS.get(name)
    if not (isinstance(kind, type) and issubclass(kind, GaitModel)):
        raise GaitzooError(f"The model '{name}' must be a subclass of gaitzoo.Classifier.")
    if not hasattr(kind, "default_input"):
        raise GaitzooError(f"The model '{name}' must set default_input.")
    return kind


def model_settings(name: str, settings: dict[str, Any]) -> dict[str, Any]:
    return keyword_settings(model_class(name), settings, f"the settings of the model '{name}'")


def model_input(name: str, input: Input | dict[str, Any]) -> Input:
    kind = model_class(name)
    chosen = input if isinstance(input, Input) else kind.default_input.updated(input)
    if chosen.kind not in (kinds := (kind.default_input.kind, *kind.accepts)):
        raise GaitzooError(f"The model '{name}' takes {' or '.join(kinds)}, not {chosen.kind}.")
    return chosen
