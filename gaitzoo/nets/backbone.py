"""An ImageNet network from timm, taking our uint8 pictures."""

import hashlib
from pathlib import Path
from typing import Any, Self

import torch
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor, nn

from gaitzoo.errors import GaitzooError, unknown


class Backbone(nn.Module):
    """(N, H, W, 1 or 3) from 0 to 255 -> the last feature map (N, C, H/32, W/32), or its mean.

    `spec` is a timm name for the hub's weights, `name=file.safetensors`, or `name=random`.
    With `stage`, the network ends where its maps are 2 ** stage times smaller than the picture.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(
        self, spec: str, *, frozen: bool = True, pooled: bool = False, stage: int | None = None
    ) -> None:
        import timm  # slow, and of no use to the skeleton and sound models

        super().__init__()
        self.name, _, self.source = spec.partition("=")
        if not timm.is_model(self.name) or ":" in self.name:
            raise GaitzooError(
                unknown("backbone", self.name, timm.list_models()).split(" Choose")[0]
            )
        try:
            net: Any = timm.create_model(self.name, num_classes=0)
        except RuntimeError as error:
            raise GaitzooError(f"The backbone '{self.name}' cannot be made: {error}") from None
        if stage:
            net.prune_intermediate_layers([stage - 1])
        self.last_map = nn.Identity()  # where Grad-CAM looks
        self.net: Any = net.to(memory_format=torch.channels_last).requires_grad_(not frozen)
        self.frozen, self.pooled = frozen, pooled
        for buffer, key in (("mean", "mean"), ("deviation", "std")):
            values = 255 * torch.tensor(net.pretrained_cfg[key]).view(3, 1, 1)
            self.register_buffer(buffer, values, persistent=False)
        self.train()

    @property
    def by_name(self) -> bool:
        """Whether a bundle can name these weights instead of holding them."""
        return self.frozen and not self.source

    def fetch(self) -> None:
        """Load the pretrained weights."""
        if self.source == "random":
            return
        path = Path(self.source) if self.source else self._download()
        try:
            missing = self.net.load_state_dict(load_file(path), strict=False).missing_keys
        except (OSError, SafetensorError, RuntimeError) as error:
            raise GaitzooError(f"{path} is no safetensors file for {self.name}: {error}") from None
        if missing:
            raise GaitzooError(f"{path} holds no {self.name}: it lacks {missing[0]}.")

    def _download(self) -> Path:
        from huggingface_hub import hf_hub_download, try_to_load_from_cache

        repository = self.net.pretrained_cfg.get("hf_hub_id") or f"timm/{self.name}"
        if isinstance(found := try_to_load_from_cache(repository, "model.safetensors"), str):
            return Path(found)
        try:
            return Path(hf_hub_download(repository, "model.safetensors"))
        except Exception as error:  # the hub's client raises many kinds
            raise GaitzooError(
                f"The weights of {self.name} cannot be downloaded ({type(error).__name__}). In the "
                "model's backbone setting, name another backbone, such as resnet18.a1_in1k, or "
                f"give a local file as {self.name}=/path/model.safetensors"
            ) from None

    def checksum(self) -> str:
        digest = hashlib.sha256()
        for _, tensor in sorted(self.net.state_dict().items()):
            digest.update(tensor.cpu().numpy().tobytes())
        return digest.hexdigest()

    def train(self, mode: bool = True) -> Self:
        # Frozen weights are not enough: BatchNorm's statistics would still drift.
        return super().train(mode and not self.frozen)

    def forward(self, pictures: Tensor) -> Tensor:
        x = (pictures.permute(0, 3, 1, 2) - self.mean) / self.deviation
        x = self.last_map(
            self.net.forward_features(x.contiguous(memory_format=torch.channels_last))
        )
        return self.net.forward_head(x, pre_logits=True) if self.pooled else x


def backbones(module: nn.Module) -> dict[str, Backbone]:
    return {name: part for name, part in module.named_modules() if isinstance(part, Backbone)}
