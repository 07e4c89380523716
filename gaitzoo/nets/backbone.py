"""An ImageNet network from timm, taking our uint8 pictures."""

import hashlib
from difflib import get_close_matches
from pathlib import Path
from typing import Any, Self

import torch
from torch import Tensor, nn

from gaitzoo.core.errors import GaitzooError
from gaitzoo.nets.pretrained import USUAL_BACKBONE, load_from_file, load_published

# What timm's networks raise for a picture, or an early end, that does not suit them.
_UNSUITED = (AssertionError, IndexError, RuntimeError, TypeError, ValueError)
WHITE = 255


class Backbone(nn.Module):
    """(N, H, W, 1 or 3) from 0 to 255 -> the last feature map (N, C, H/32, W/32), or (N, C).

    It starts with random weights, which `fetch` replaces.

    Args:
        spec: A timm name for its published weights, `name=file.safetensors`, or `name=random`.
        frozen: Whether the weights, and BatchNorm's statistics, stay as they are in training.
        pooled: Give one vector for each picture, as the network's own classifier would see it.
        stage: End the network after so many of its levels. In MobileNets and ResNets, the maps
            are then 2 ** stage times smaller than the picture.

    Raises:
        GaitzooError: If timm has no such network, or it cannot end early. The first pictures
            that it is given raise this too, if it cannot take them.
    """

    mean: Tensor
    deviation: Tensor

    def __init__(
        self, spec: str, *, frozen: bool = True, pooled: bool = False, stage: int | None = None
    ) -> None:
        super().__init__()
        self.name, _, self.source = spec.partition("=")
        self.frozen, self.pooled, self.stage = frozen, pooled, stage
        net = _create(self.name)
        if stage:
            try:
                net.prune_intermediate_layers([stage - 1])
            except (AttributeError, *_UNSUITED):
                raise GaitzooError(self._cannot_end_early()) from None
        self.last_map = nn.Identity()  # where Grad-CAM looks
        self.net: Any = net.to(memory_format=torch.channels_last).requires_grad_(not frozen)
        for buffer, key in (("mean", "mean"), ("deviation", "std")):  # timm's are for 0 to 1
            values = WHITE * torch.tensor(net.pretrained_cfg[key]).view(3, 1, 1)
            self.register_buffer(buffer, values, persistent=False)
        self._has_worked = False
        self.train()

    @property
    def by_name(self) -> bool:
        """Whether a bundle can name these weights instead of holding them."""
        return self.frozen and not self.source

    def fetch(self) -> None:
        """Load the pretrained weights.

        Raises:
            GaitzooError: If there are none, they cannot be had, or they do not fit.
        """
        if not self.source:
            load_published(self.net, self.name)
        elif self.source != "random":
            load_from_file(self.net, self.name, Path(self.source))

    def checksum(self) -> str:
        """The SHA-256 of the weights, by which a bundle knows those that it was trained on."""
        digest = hashlib.sha256()
        for _, tensor in sorted(self.net.state_dict().items()):
            digest.update(tensor.cpu().numpy().tobytes())
        return digest.hexdigest()

    def train(self, mode: bool = True) -> Self:
        """A frozen backbone stays in eval mode, or BatchNorm's statistics would still drift."""
        return super().train(mode and not self.frozen)

    def forward(self, pictures: Tensor) -> Tensor:
        x = (pictures.permute(0, 3, 1, 2) - self.mean) / self.deviation
        x = x.contiguous(memory_format=torch.channels_last)
        x = self.net.forward_features(x) if self._has_worked else self._first_features(x)
        if self._is_map(x):
            x = self.last_map(x)
        return self.net.forward_head(x, pre_logits=True) if self.pooled else x

    def _is_map(self, features: object) -> bool:
        """Whether they are (N, C, H, W). Others give tokens, several maps, or channels last."""
        channels_first = getattr(self.net, "output_fmt", "NCHW") == "NCHW"
        return isinstance(features, Tensor) and features.ndim == 4 and channels_first

    def _first_features(self, x: Tensor) -> Tensor:
        """Each model tries its backbone on an example as it is built, so a misfit shows here."""
        try:
            features = self.net.forward_features(x)
        except _UNSUITED as error:
            raise GaitzooError(self._why_it_failed(x, error)) from error
        self._check_map(features)
        self._has_worked = True
        return features

    def _check_map(self, features: Tensor) -> None:
        if not self.pooled and not self._is_map(features):
            raise GaitzooError(
                f"The backbone '{self.name}' gives no single feature map, which this model needs. "
                f"Choose a plain convolutional one, such as {USUAL_BACKBONE}, or the model "
                "mobilenet-xception-svm, which also takes transformers."
            )

    def _why_it_failed(self, x: Tensor, error: Exception) -> str:
        """The pictures' size is to blame only if the network works at the size it was made for."""
        settings = self.net.pretrained_cfg
        _, height, width = settings["input_size"]
        try:
            with torch.no_grad():
                self._check_map(self.net.eval().forward_features(x.new_zeros(1, 3, height, width)))
        except _UNSUITED:
            if self.stage:
                return self._cannot_end_early()
            return f"The backbone '{self.name}' fails ({error}). Choose another: {USUAL_BACKBONE}."
        only = "only " if settings.get("fixed_input_size") else ""
        return (
            f"The backbone '{self.name}' cannot take pictures of {x.shape[3]}x{x.shape[2]}. It is "
            f"made {only}for {width}x{height}: set input.size to {height}, or choose another "
            f"backbone, such as {USUAL_BACKBONE}."
        )

    def _cannot_end_early(self) -> str:
        return (
            f"The backbone '{self.name}' cannot end at stage {self.stage}. Set model.stage to "
            f"null, or choose another backbone, such as {USUAL_BACKBONE}."
        )


def _create(name: str) -> Any:
    """timm's network of this name, with random weights and no classifier."""
    import timm  # slow, and of no use to the skeleton and sound models

    # With a prefix such as hf-hub:, a bundle could have any repository fetched.
    if ":" in name or not timm.is_model(name):
        nearest = get_close_matches(name.lower(), timm.list_models(), n=1)
        hint = f"Did you mean '{nearest[0]}'?" if nearest else "timm.list_models() has the names."
        raise GaitzooError(f"Unknown backbone '{name}'. {hint}")
    try:
        return timm.create_model(name, num_classes=0)
    except RuntimeError as error:
        raise GaitzooError(f"The backbone '{name}' cannot be made: {error}") from None


def backbones(module: nn.Module) -> dict[str, Backbone]:
    """Every backbone in a model, by its name there."""
    return {name: part for name, part in module.named_modules() if isinstance(part, Backbone)}
