"""`gaitzoo export`: a bundle whose network is ONNX, checked against the original."""

import contextlib
import io
import logging
import warnings
from importlib.util import find_spec
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import torch
from torch import Tensor, nn

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import check_free
from gaitzoo.inference.bundle import (
    FUSED,
    ONNX,
    PROTOTYPES,
    Config,
    read_config,
    read_tensors,
    write_bundle,
    write_fused,
)
from gaitzoo.inference.loading import find_bundle, require_plugin
from gaitzoo.inference.onnx_engine import NEEDS_ONNX, OnnxEngine
from gaitzoo.inference.state import restore
from gaitzoo.models.base import GaitModel

TOLERANCE = 2e-3  # of a probability, or as a share of a score
# Of the largest logit. A model can be sure of a random sample, and then probabilities hide a fault.
LOGIT_TOLERANCE = 0.01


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
    graph = _to_onnx(network)
    engine, difference = OnnxEngine(graph), 0.0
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
    write_bundle(out, config, {PROTOTYPES: tensors[PROTOTYPES]}, {ONNX: graph})
    return difference


def _to_onnx(network: GaitModel) -> bytes:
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
                verbose=False,
            )
    except torch.onnx.OnnxExporterError as error:
        cause = type(error.__cause__).__name__
        raise GaitzooError(f"This model has steps that ONNX cannot hold ({cause}).") from error
    assert program is not None
    graph = program.model_proto
    for node in graph.graph.node:  # they hold stack traces, with this machine's paths
        del node.metadata_props[:]
    return graph.SerializeToString()
