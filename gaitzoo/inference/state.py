"""A model's weights and settings, to and from a bundle's."""

from typing import Any

import torch

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.registry import MODELS
from gaitzoo.inference.bundle import PROTOTYPES, Config
from gaitzoo.inputs import parse_input
from gaitzoo.models.base import GaitModel
from gaitzoo.models.factory import build_model, model_class
from gaitzoo.nets.backbone import backbones
from gaitzoo.recordings import Array

HEAD = "classifier."  # in the names of the last layer's tensors


def config_of(model: GaitModel, classes: list[str], **others: Any) -> Config:
    """The config of a model's bundle. `others` are its further fields, such as the card."""
    name = model.blueprint["name"]
    return Config(
        model=name,
        package=MODELS.package(name),
        parameters=model.blueprint["settings"],
        target=model.blueprint["target"],
        classes=[] if model.target.name == "identity" else classes,  # it names nobody
        mirrored_classes=model.blueprint["mirror"] or None,
        preprocessing=model.input.for_prediction().model_dump(mode="json"),
        backbones=_named_backbones(model),
        **others,
    )


def tensors_of(model: GaitModel) -> dict[str, Array]:
    """Every weight but those of backbones that can be fetched by name."""
    named = tuple(f"{name}." for name, part in backbones(model).items() if part.by_name)
    return {
        name: tensor.detach().cpu().contiguous().numpy()
        for name, tensor in model.state_dict().items()
        if not name.startswith(named)
    }


def restore(config: Config, tensors: dict[str, Array]) -> GaitModel:
    """A bundle's model, in evaluation mode.

    Raises:
        GaitzooError: If the tensors do not fit it, or a named backbone is not the one it knows.
    """
    model_class(config.model)  # importing a plugin makes its own inputs known
    model = build_model(
        config.model,
        config.outputs,
        target=config.target,
        input=parse_input(config.preprocessing),
        mirror=config.mirrored_classes or False,
        pretrained_backbones=False,
        settings=config.parameters,
    )
    for part in backbones(model).values():
        if part.by_name:
            part.fetch()
    if _named_backbones(model) != config.backbones:
        raise GaitzooError(
            f"The weights of {', '.join(config.backbones)} differ from those that this model was "
            "trained on. Delete them from the Hugging Face cache, and they are fetched again."
        )
    load_tensors(model, tensors)
    return model.eval()


def load_tensors(model: GaitModel, tensors: dict[str, Array]) -> None:
    """The inverse of `tensors_of`.

    Raises:
        GaitzooError: If a tensor is missing, unknown or of another shape.
    """
    state = {name: torch.tensor(values) for name, values in tensors.items() if name != PROTOTYPES}
    unmatched = state.keys() ^ tensors_of(model).keys()
    if unmatched:
        raise GaitzooError(f"The saved weights do not fit the model: {min(unmatched)}")
    try:
        model.load_state_dict(state, strict=False)
    except RuntimeError as error:
        raise GaitzooError(f"The saved weights do not fit the model: {error}") from None


def start_from(
    model: GaitModel, config: Config, tensors: dict[str, Array], same_classes: bool
) -> None:
    """Copy a bundle's weights into a model. For other classes, the last layer starts afresh.

    Raises:
        GaitzooError: If the model was built with settings that the weights do not fit.
    """
    own = model.state_dict()
    wanted = [name for name in tensors if name != PROTOTYPES and (same_classes or HEAD not in name)]
    for name in wanted:
        if name not in own or own[name].shape != tensors[name].shape:
            raise GaitzooError(
                f"The starting weights do not fit this model ({name}): use the model and input "
                "settings that they were trained with."
            )
    model.load_state_dict({name: torch.tensor(tensors[name]) for name in wanted}, strict=False)
    model.parent = config.model_dump(mode="json")


def _named_backbones(model: GaitModel) -> dict[str, str]:
    return {part.name: part.checksum() for part in backbones(model).values() if part.by_name}
