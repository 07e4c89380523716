"""Weights that were saved when the attention layers were gaitzoo's own, not torch's and timm's.

The libraries' layers compute the same from the same numbers, under other names.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from gaitzoo.recordings import Array


class _Layer(NamedTuple):
    """An attention layer that is saved under old names.

    Attributes:
        place: A pattern for the start of its tensors' names in a model.
        names: The new name of each of its tensors, by the old one.
    """

    place: str
    names: dict[str, str]


def _weights_and_biases(modules: dict[str, str]) -> dict[str, str]:
    return {
        f"{old}.{kind}": f"{new}.{kind}"
        for old, new in modules.items()
        for kind in ("weight", "bias")
    }


_IN_GAF_MEMBER = r"members\.\d+\.1\.attention\."
_IN_FACN = r"net\.(1\.)?attention\."  # a backbone that is fine-tuned comes before it, as net.0
_MULTI_HEAD = _Layer(
    _IN_GAF_MEMBER,
    {
        "inward.weight": "multi_head.in_proj_weight",
        "inward.bias": "multi_head.in_proj_bias",
        **_weights_and_biases({"outward": "multi_head.out_proj"}),
    },
)
_SQUEEZE_EXCITE = _Layer(_IN_FACN, _weights_and_biases({"mlp.0": "fc1", "mlp.2": "fc2"}))
_CBAM = _Layer(
    _IN_FACN,
    _weights_and_biases(
        {"channel.mlp.0": "channel.fc1", "channel.mlp.2": "channel.fc2", "spatial": "spatial.conv"}
    ),
)
_POINTWISE_WEIGHTS = ("fc1.weight", "fc2.weight")  # timm's dense layers are 1x1 convolutions


def renamed_tensors(tensors: dict[str, Array]) -> dict[str, Array]:
    """A model's saved tensors, under the names and in the shapes that its layers have.

    Args:
        tensors: As read from a bundle or from a run's fold. They are not changed.

    Returns:
        The same values. Any that need no new name are passed on as they are.
    """
    new_names = {
        place + old: place + new
        for layer in (_MULTI_HEAD, _SQUEEZE_EXCITE, _CBAM)
        for place in _places(layer, tensors)
        for old, new in layer.names.items()
    }
    renamed = {}
    for name, values in tensors.items():
        new_name = new_names.get(name, name)
        is_dense_layer = new_name != name and new_name.endswith(_POINTWISE_WEIGHTS)
        renamed[new_name] = values[..., None, None] if is_dense_layer else values
    return renamed


def _places(layer: _Layer, tensors: dict[str, Array]) -> Iterator[str]:
    """Where the model has this layer whole. ICBAM shares some of CBAM's names, and keeps them."""
    matches = (re.match(layer.place, name) for name in tensors)
    for place in {match[0] for match in matches if match}:
        if all(place + old in tensors for old in layer.names):
            yield place
