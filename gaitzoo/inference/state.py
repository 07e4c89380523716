"""A model's weights, to and from a bundle's tensors."""

import torch

from gaitzoo.core.errors import GaitzooError
from gaitzoo.inference.bundle import PROTOTYPES, Config
from gaitzoo.inputs import parse_input
from gaitzoo.models.base import GaitModel
from gaitzoo.models.factory import create_model, model_class
from gaitzoo.nets.backbone import backbones
from gaitzoo.recordings import Array


def named_backbones(model: GaitModel) -> dict[str, str]:
    return {part.name: part.checksum() for part in backbones(model).values() if part.by_name}


def tensors_of(model: GaitModel) -> dict[str, Array]:
    """Every weight but those of backbones that can be fetched by name."""
    named = tuple(f"{name}." for name, part in backbones(model).items() if part.by_name)
    state = model.state_dict().items()
    return {k: v.detach().cpu().contiguous().numpy() for k, v in state if not k.startswith(named)}


def restore(config: Config, tensors: dict[str, Array]) -> GaitModel:
    model_class(config.model)  # importing a plugin makes its own inputs known
    model = create_model(
        config.model,
        len(config.classes),
        input=parse_input(config.preprocessing),
        mirror=config.mirrored_classes or False,
        pretrained_backbones=False,
        **config.parameters,
    )
    for part in backbones(model).values():
        if part.by_name:
            part.fetch()
    if named_backbones(model) != config.backbones:
        raise GaitzooError(
            f"The weights of {', '.join(config.backbones)} differ from those that this model was "
            "trained on. Delete them from the Hugging Face cache, and they are fetched again."
        )
    load_tensors(model, tensors)
    return model.eval()


def load_tensors(model: GaitModel, tensors: dict[str, Array]) -> None:
    state = {name: torch.tensor(values) for name, values in tensors.items() if name != PROTOTYPES}
    try:
        if differ := state.keys() ^ tensors_of(model).keys():
            raise RuntimeError(min(differ))
        model.load_state_dict(state, strict=False)
    except RuntimeError as error:
        raise GaitzooError(f"The saved weights do not fit the model: {error}") from None


def start_from(model: GaitModel, tensors: dict[str, Array], same_classes: bool) -> None:
    """Copy in a bundle's weights. For other classes, the last layer starts afresh."""
    own = model.state_dict()
    wanted = {n for n in tensors if n != PROTOTYPES and (same_classes or "classifier." not in n)}
    if odd := sorted(n for n in wanted if n not in own or own[n].shape != tensors[n].shape):
        raise GaitzooError(
            f"The starting weights do not fit this recipe's model ({odd[0]}): use the model and "
            "input settings that they were trained with."
        )
    model.load_state_dict({name: torch.tensor(tensors[name]) for name in wanted}, strict=False)
