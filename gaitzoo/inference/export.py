"""`gaitzoo export`: a bundle whose network is ONNX, checked against the original."""

import contextlib
import io
import logging
import warnings
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import check_free
from gaitzoo.inference.bundle import (
    FUSED,
    GRAPH,
    ONNX,
    PROTOTYPES,
    TENSORS,
    Config,
    read_config,
    read_file,
    read_tensors,
    write_bundle,
    write_fused,
)
from gaitzoo.inference.loading import find_bundle, require_plugin
from gaitzoo.inference.onnx_engine import NEEDS_ONNX, OnnxEngine
from gaitzoo.inference.state import restore
from gaitzoo.models.base import GaitModel
from gaitzoo.recordings import Array

TOLERANCE = 2e-3  # of a probability, or as a share of a score
# Of the largest logit. A model can be sure of a random sample, and then probabilities hide a fault.
LOGIT_TOLERANCE = 0.01
MOST_INLINE = 256  # numbers. A smaller tensor stays in a graph, where it may set a shape.


class _WithEmbeddings(nn.Module):
    def __init__(self, model: GaitModel) -> None:
        super().__init__()
        self.model = model

    def forward(self, samples: Tensor) -> tuple[Tensor, Tensor]:
        return self.model.outputs(samples)


def export(model: str | Path, out: str | Path) -> float:
    """Write a model as ONNX, once it has been checked against the original.

    Args:
        model: A weights name, a run or a bundle.
        out: A new or empty folder. Hidden files in it are left as they are.

    Returns:
        The largest difference between a probability of the export's and of the original's; for a
        score, between their estimates, as a share.

    Raises:
        GaitzooError: If `out` is in use, the `onnx` extra is not installed, or the model cannot
            be exported faithfully.
    """
    folder, out = find_bundle(model), Path(out)
    check_free(out)
    config = read_config(folder)
    if not all(map(find_spec, ("onnx", "onnxruntime", "onnxscript"))):
        raise GaitzooError(NEEDS_ONNX)
    if ONNX in config.files:
        raise GaitzooError(f"{model} is already exported.")
    return (_export_fused if config.model == FUSED else _export_network)(folder, config, out)


def _export_fused(folder: Path, config: Config, out: Path) -> float:
    with TemporaryDirectory() as scratch:
        homes = {name: Path(scratch, str(k)) for k, name in enumerate(config.parameters["sources"])}
        difference = max(export(folder / "sources" / name, home) for name, home in homes.items())
        write_fused(out, config, homes)
    return difference


def _export_network(folder: Path, config: Config, out: Path) -> float:
    require_plugin(config)
    tensors = read_tensors(folder, config)
    network = restore(config, tensors)
    if GRAPH in config.files:  # tracing the network again could take a minute
        whole = _with_weights(read_file(folder, config, GRAPH), config.graph_weights, tensors)
    else:
        whole = _to_onnx(network, optimize=True)
    graph = whole.SerializeToString()
    difference = _checked_difference(config, network, OnnxEngine(graph))
    exported = config.model_copy(update={"graph_weights": []})
    write_bundle(out, exported, {PROTOTYPES: tensors[PROTOTYPES]}, {ONNX: graph})
    return difference


def copy_with_graph(folder: Path, out: Path) -> None:
    """Copy a bundle, and add its network's steps as ONNX, so that it predicts without torch.

    Unlike an export, it can still be trained. The graph holds no second copy of the weights.

    Raises:
        GaitzooError: If the model cannot be exported faithfully.
    """
    config = read_config(folder)
    tensors = read_tensors(folder, config)
    network = restore(config, tensors)
    graph = _to_onnx(network, optimize=False)
    names = [own.name for own in graph.graph.initializer if own.name in tensors]
    shared = {name: tensors[name] for name in names if tensors[name].size > MOST_INLINE}
    steps = _without_weights(graph, list(shared)).SerializeToString()
    _checked_difference(config, network, OnnxEngine(steps, shared))
    with_graph = config.model_copy(update={"graph_weights": list(shared)})
    write_bundle(out, with_graph, tensors, {GRAPH: steps})


def _without_weights(graph: Any, names: list[str]) -> Any:
    """An ONNX model, simplified, that names these weights and does not hold them."""
    from onnx import external_data_helper, helper
    from onnxscript.optimizer import optimize

    # While they stand as inputs, the optimiser cannot fold them into other weights.
    weights = [own for own in graph.graph.initializer if own.name in names]
    for own in weights:
        graph.graph.initializer.remove(own)
        graph.graph.input.append(helper.make_tensor_value_info(own.name, own.data_type, own.dims))
        external_data_helper.set_external_data(own, TENSORS)
        own.ClearField("raw_data")
    simplified = optimize(graph)
    del simplified.graph.input[1:], simplified.graph.value_info[:]
    simplified.graph.initializer.extend(weights)
    return simplified


def _with_weights(steps: bytes, names: list[str], tensors: dict[str, Array]) -> Any:
    """The ONNX model that `_without_weights` left, holding these weights again."""
    from onnx import load_from_string, numpy_helper

    graph = load_from_string(steps)
    for own in graph.graph.initializer:
        if own.name in names:
            own.CopyFrom(numpy_helper.from_array(tensors[own.name], own.name))
    return graph


def _checked_difference(config: Config, network: GaitModel, engine: OnnxEngine) -> float:
    """The largest difference between their answers, or GaitzooError if that is too large."""
    difference = 0.0
    for count in (1, 5):  # neither is the size that was traced
        samples = network.example(count)
        with torch.inference_mode():
            original = network(samples).numpy()
        exported = engine(samples.numpy())[0]
        logit_gap = np.abs(original - exported).max() / max(np.abs(original).max(), 1)
        gap = config.rule.target.distance_of_export(config.calibration, original, exported)
        if not (gap <= TOLERANCE and logit_gap <= LOGIT_TOLERANCE):  # so that NaN fails too
            raise GaitzooError(
                f"The export differs from the original by {gap:.2g} in an answer and "
                f"{logit_gap:.1%} in a logit: not written."
            )
        difference = max(difference, gap)
    return difference


def _to_onnx(network: GaitModel, optimize: bool) -> Any:
    """The network as an ONNX model, whose weights have the names that they have in a bundle."""
    for name in ("torch.onnx", "onnxscript", "onnx_ir"):
        logging.getLogger(name).setLevel(logging.ERROR)
    try:
        with warnings.catch_warnings(action="ignore"), contextlib.redirect_stderr(io.StringIO()):
            program = torch.onnx.export(
                _WithEmbeddings(network).eval(),
                (network.example(3).float(),),
                input_names=["samples"],
                output_names=["logits", "embeddings"],
                dynamic_shapes=({0: torch.export.Dim.DYNAMIC},),
                optimize=optimize,
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = type(error.__cause__).__name__
        raise GaitzooError(f"This model has steps that ONNX cannot hold ({cause}).") from error
    assert program is not None
    for name, value in list(program.model.graph.initializers.items()):
        value.name = name.removeprefix("model.")  # as `_WithEmbeddings` holds it
    graph = program.model_proto
    for node in graph.graph.node:  # they hold stack traces, with this machine's paths
        del node.metadata_props[:]
    return graph
