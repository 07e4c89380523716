"""`gaitzoo.create_model`: a LightningModule by name, new or from pretrained weights."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError, unknown
from gaitzoo.core.registry import MODELS, WEIGHTS
from gaitzoo.inference.bundle import FUSED, ONNX, Config, read_config, read_tensors
from gaitzoo.inference.loading import find_bundle, require_plugin
from gaitzoo.inference.state import start_from
from gaitzoo.inputs import Input, parse_input
from gaitzoo.models.base import GaitModel
from gaitzoo.models.factory import build_model
from gaitzoo.models.task import Optimizer


def create_model(
    name: str | Path,
    num_classes: int | None = None,
    *,
    target: str | None = None,
    input: Input | dict[str, Any] | None = None,
    optimizer: Optimizer | dict[str, Any] | None = None,
    mirror: bool | Sequence[int] = True,
    balance_classes: bool = True,
    pretrained_backbones: bool = True,
    **settings: Any,
) -> GaitModel:
    """A model to train, as a LightningModule.

    Args:
        name: A model, such as `"gait-tcn"`, which starts untrained. Or weights to start from: a
            name with a tag, such as `"gait-tcn.gist"`, a run, a bundle or `hf:owner/repo`.
        num_classes: By default, that of the weights or of the model's paper. With another number
            than the weights have, the last layer starts afresh.
        target: `"classes"`, `"score"` for one number, or `"identity"` for an embedding of people.
            By default, that of the weights, or classes.
        input: Changes to the model's input, or to that of the weights.
        optimizer: Changes to the default optimiser, such as `{"lr": 1e-4}`.
        mirror: Whether to train on mirrored walks too, or the class that each class becomes in a
            mirror.
        balance_classes: Whether every class weighs the same under gaitzoo's DataModule.
        pretrained_backbones: Whether to fetch the weights of its image backbones.
        **settings: The model's own settings.

    Raises:
        GaitzooError: If the name or a setting is unknown, or the weights do not fit the settings.
    """
    options: dict[str, Any] = {
        "optimizer": optimizer,
        "balance_classes": balance_classes,
        "pretrained_backbones": pretrained_backbones,
    }
    if isinstance(name, str) and name in MODELS.names():
        return build_model(
            name,
            num_classes,
            target=target or "classes",
            input=input,
            mirror=mirror,
            settings=settings,
            **options,
        )
    if not (name in WEIGHTS.names() or str(name).startswith("hf:") or Path(name).exists()):
        raise GaitzooError(unknown("model", str(name), MODELS.names() + WEIGHTS.names()))

    folder, config = starting_weights(name)
    target = target or config.target
    same_classes = target == config.target and num_classes in (None, config.outputs)
    if same_classes and mirror is True:
        mirror = config.mirrored_classes or False
    model = build_model(
        config.model,
        config.outputs if same_classes else num_classes,
        target=target,
        input=input if isinstance(input, Input) else starting_input(config, input or {}),
        mirror=mirror,
        settings=config.parameters | settings,
        **options,
    )
    start_from(model, config, read_tensors(folder, config), same_classes)
    return model


def starting_weights(name: str | Path) -> tuple[Path, Config]:
    """The folder and the config of weights that a model can be trained from.

    Raises:
        GaitzooError: If there are none of this name, or they are an export or a fused model.
    """
    folder = find_bundle(name)
    config = read_config(folder)
    if config.model == FUSED or ONNX in config.files:
        raise GaitzooError(f"{name} is fused or exported: train from a model that it was made of.")
    require_plugin(config)
    return folder, config


def starting_input(config: Config, changes: dict[str, Any]) -> Input:
    """The input of some starting weights, with these changes."""
    return parse_input(config.preprocessing).updated(changes)
