"""Training must work on Apple's GPUs (MPS), which no test machine has.

torch ships the table of which operations have an MPS kernel, so the operations that a model
dispatches on a CPU are looked up in it.
"""

from functools import cache
from importlib.resources import files

import pytest
import torch
import yaml
from torch.utils._python_dispatch import TorchDispatchMode
from torch.utils._pytree import tree_leaves

import gaitzoo
from gaitzoo.models.batch import Batch
from gaitzoo.models.optimizing import make_optimizer
from gaitzoo.models.skeleton_augment import rotations

ANY_DEVICE = (
    "CompositeImplicitAutograd",
    "CompositeExplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
)
# What a CPU picks for an operation that MPS does by a kernel of its own.
CPU_CHOICES = {"mkldnn_rnn_layer", "mkldnn_rnn_layer_backward"}
# MPS has no 64-bit floating point.
WIDE_TYPES = (torch.float64, torch.complex128)
PICTURES = {"size": 64}


@cache
def torch_operations():
    table = files("torchgen") / "packaged/ATen/native/native_functions.yaml"
    entries = yaml.load(table.read_text(), yaml.CSafeLoader)
    return {entry["func"].partition("(")[0]: entry for entry in entries}


def runs_on_mps(name):
    entry = torch_operations()[name]
    backends = {each.strip() for keys in entry.get("dispatch", {}) for each in keys.split(",")}
    if backends & {"MPS", *ANY_DEVICE}:
        return True
    if "structured_delegate" in entry:
        return runs_on_mps(entry["structured_delegate"])
    return not backends


class Recorder(TorchDispatchMode):
    def __init__(self):
        super().__init__()
        self.lacking = set()

    def __torch_dispatch__(self, operation, types, args=(), kwargs=None):
        result = operation(*args, **kwargs or {})
        name = operation.name().removeprefix("aten::")
        if name in torch_operations() and name not in CPU_CHOICES and not runs_on_mps(name):
            self.lacking.add(name)
        if any(getattr(each, "dtype", None) in WIDE_TYPES for each in tree_leaves(result)):
            self.lacking.add(f"{name} in double precision")
        return result


def test_the_recorder_sees_what_mps_lacks():
    with Recorder() as recorder:
        torch.ones(2, 2).to_mkldnn()
        torch.ones(2).double()
    assert recorder.lacking == {"to_mkldnn", "_to_copy in double precision"}


@pytest.mark.parametrize(
    ("name", "settings"),
    [
        ("gait-tcn", {}),
        ("gait-tcn", {"input": {"dimensions": 2}}),
        ("fp-gcn", {}),
        ("st-gcn", {"width": 8}),
        ("icbam-facn", {"input": PICTURES, "augmented_copies": 1}),
        ("icbam-facn", {"input": PICTURES, "fine_tune": True, "attention": "cbam"}),
        ("mobilenet-xception-svm", {"input": PICTURES, "backbones": ["resnet10t"], "head": "rbf"}),
        (
            "mobilenet-xception-svm",
            {"input": PICTURES, "backbones": ["resnet10t"], "head": "forest"},
        ),
        ("gaf-adaboost-skeleton", {"members": 1}),
        ("gaf-adaboost-audio", {"members": 1}),
    ],
    ids=str,
)
def test_a_training_step_needs_nothing_that_mps_lacks(name, settings):
    model = gaitzoo.create_model(name, 3, pretrained_backbones=False, **settings)
    samples, labels = model.example(4), torch.tensor([0, 1, 2, 0])
    with Recorder() as recorder:
        encoded = model.encode(samples, model.copies - 1)
        x, labels = model.varied(Batch(encoded, labels, torch.arange(4)))
        logits = model.classify(model.features(x))
        if logits.requires_grad:
            torch.nn.functional.cross_entropy(logits, labels, label_smoothing=0.1).backward()
            make_optimizer(model.task.optimizer, model.parameters()).step()
        model.eval()(samples)
    assert not recorder.lacking


@pytest.mark.parametrize("dimensions", [2, 3])
@pytest.mark.parametrize("radians", [0, 1e-6, 0.07, 2])
def test_a_tilt_is_the_matrix_exponential(dimensions, radians):
    upper = radians * torch.randn(50, dimensions, dimensions).triu(1)
    skew = upper - upper.mT
    assert torch.allclose(rotations(skew), torch.linalg.matrix_exp(skew), atol=1e-5)
