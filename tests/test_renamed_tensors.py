"""Weights that were saved before the attention layers were the libraries'."""

import numpy as np
import pytest
import torch
from torch.nn.functional import batch_norm, conv2d, linear

from gaitzoo.inference.renamed_tensors import renamed_tensors
from gaitzoo.nets.gaf import AttendedPair
from gaitzoo.nets.icbam import FACN

PERCEPTRON = {"0.weight": (2, 32), "0.bias": (2,), "2.weight": (32, 2), "2.bias": (32,)}


def random_weights(shapes):
    torch.manual_seed(0)
    return {name: 0.3 * torch.randn(shape) for name, shape in shapes.items()}


def load(module, place, old):
    saved = {place + name: values.numpy() for name, values in old.items()}
    renamed = renamed_tensors(saved)
    again = renamed_tensors(renamed)
    assert again.keys() == renamed.keys() and all(again[k] is renamed[k] for k in again)
    module.load_state_dict({k.removeprefix(place): torch.tensor(v) for k, v in renamed.items()})
    return module.eval()


def perceptron(x, old, name):
    hidden = linear(x, old[f"{name}.0.weight"], old[f"{name}.0.bias"]).relu()
    return linear(hidden, old[f"{name}.2.weight"], old[f"{name}.2.bias"])[..., None, None]


@pytest.mark.parametrize("place", ["net.attention.", "net.1.attention."])
def test_old_squeeze_and_excitation(place):
    old = random_weights({f"mlp.{name}": shape for name, shape in PERCEPTRON.items()})
    x = torch.randn(3, 32, 4, 4)
    expected = x * perceptron(x.mean((2, 3)), old, "mlp").sigmoid()
    assert torch.allclose(load(FACN(32, 4, "se").attention, place, old)(x), expected, atol=1e-5)


def test_old_cbam():
    shapes = {f"channel.mlp.{name}": shape for name, shape in PERCEPTRON.items()}
    old = random_weights(shapes | {"spatial.weight": (1, 2, 7, 7), "spatial.bias": (1,)})
    x = torch.randn(3, 32, 4, 4)
    pooled = torch.stack([x.mean((2, 3)), x.amax((2, 3))])
    y = x * perceptron(pooled, old, "channel.mlp").sum(0).sigmoid()
    maps = torch.stack([y.mean(1), y.amax(1)], 1)
    expected = y * conv2d(maps, old["spatial.weight"], old["spatial.bias"], padding=3).sigmoid()
    cbam = load(FACN(32, 4, "cbam").attention, "net.attention.", old)
    assert torch.allclose(cbam(x), expected, atol=1e-5)


def test_old_attention_between_two_branches():
    shapes = {"inward.weight": (24, 8), "inward.bias": (24,)}
    old = random_weights(shapes | {"outward.weight": (8, 8), "outward.bias": (8,)})
    module, pair = AttendedPair(8, heads=2), torch.randn(5, 2, 8)
    old |= module.norm.state_dict(prefix="norm.")
    projected = linear(pair, old["inward.weight"], old["inward.bias"])
    query, key, value = projected.unflatten(2, (3, 2, 4)).permute(2, 0, 3, 1, 4)
    attended = ((query @ key.mT / 2).softmax(-1) @ value).transpose(1, 2).flatten(2)
    joined = (pair + linear(attended, old["outward.weight"], old["outward.bias"])).mean(1)
    expected = batch_norm(joined, torch.zeros(8), torch.ones(8))
    found = load(module, "members.11.1.attention.", old)(*pair.unbind(1))
    assert torch.allclose(found, expected, atol=1e-5)


def test_icbam_and_other_layers_with_like_names_keep_them():
    names = [*FACN(32, 4).state_dict(prefix="net."), "net.attention.mlp.0.weight"]
    names += [f"net.block.attention.mlp.{name}" for name in PERCEPTRON]
    assert list(renamed_tensors(dict.fromkeys(names, np.zeros((2, 2))))) == names
