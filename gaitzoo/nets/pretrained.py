"""Pretrained weights for a timm network.

timm does the loading, because only it knows where each network's weights are published and how
their names must be mended. It reads safetensors, or tensors alone from a torch file: never code.
"""

from pathlib import Path
from typing import Any

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor

from gaitzoo.core.errors import GaitzooError

USUAL_BACKBONE = "resnet18.a1_in1k"  # what messages offer in place of one that cannot work


def load_published(net: Any, name: str) -> None:
    """Give `net` the weights that timm publishes as `name`: from the cache, or else downloaded.

    Raises:
        GaitzooError: If there are none, or they cannot be had.
    """
    mends = (
        f"In the model's backbone setting, name another backbone, such as {USUAL_BACKBONE}, give "
        f"a local file as {name}=/path/model.safetensors, or start from nothing with {name}=random"
    )
    settings = net.pretrained_cfg
    if not (settings.get("hf_hub_id") or settings.get("url")):
        raise GaitzooError(f"timm has no pretrained weights for {name}. {mends}")
    cached = _cached_file(settings)
    try:
        _load_through_timm(net, name, load_file(cached) if cached else None)
    except Exception as error:  # the hub's client raises many kinds
        failure = f"read from {cached}" if cached else "downloaded"
        raise GaitzooError(
            f"The weights of {name} cannot be {failure} ({type(error).__name__}). {mends}"
        ) from error


def load_from_file(net: Any, name: str, path: Path) -> None:
    """Give `net` a safetensors file's weights: its own state, or a checkpoint that timm reads.

    Raises:
        GaitzooError: If the file cannot be read, or holds another network.
    """
    try:
        tensors = load_file(path)
    except (OSError, SafetensorError) as error:
        raise GaitzooError(f"{path} is no safetensors file for {name}: {error}") from None
    lacking = [key for key in net.state_dict() if key not in tensors]
    try:
        if tensors and lacking:
            _load_through_timm(net, name, tensors)
        else:
            _copy_into(net, tensors)
    except Exception as error:  # timm's filters assume that the file is of their own network
        fault = f"it lacks {lacking[0]}" if lacking else "its tensors have other shapes"
        raise GaitzooError(f"{path} holds no {name}: {fault}.") from error


def _cached_file(settings: dict[str, Any]) -> str | None:
    """timm would first ask the hub for a newer file, which stalls where there is no network."""
    from huggingface_hub import try_to_load_from_cache
    from huggingface_hub.constants import SAFETENSORS_SINGLE_FILE

    if not settings.get("hf_hub_id"):
        return None
    repository, _, revision = settings["hf_hub_id"].partition("@")
    stem = Path(settings.get("hf_hub_filename") or SAFETENSORS_SINGLE_FILE).stem
    found = try_to_load_from_cache(repository, f"{stem}.safetensors", revision=revision or None)
    return found if isinstance(found, str) else None


def _load_through_timm(net: Any, name: str, checkpoint: dict[str, Tensor] | None) -> None:
    """timm loads weights only as it builds a network, so `net` copies them from a second one.

    That one keeps its classifier, as timm then insists that the checkpoint lacks nothing.
    """
    import timm

    overlay = {"state_dict": checkpoint} if checkpoint else None
    with torch.random.fork_rng(devices=[]):  # building it must not change a run's random numbers
        whole = timm.create_model(name, pretrained=True, pretrained_cfg_overlay=overlay)
    _copy_into(net, whole.state_dict())


def _copy_into(net: Any, tensors: dict[str, Tensor]) -> None:
    """`net` may end early, and has no classifier, so some of the tensors are left over."""
    net.load_state_dict({key: tensors[key] for key in net.state_dict()})
