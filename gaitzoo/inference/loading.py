"""Finding a model by name, folder or hub address, and opening it."""

from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError, unknown
from gaitzoo.core.registry import WEIGHTS
from gaitzoo.inference.bundle import (
    CONFIG,
    FUSED,
    ONNX,
    PROTOTYPES,
    Config,
    read_config,
    read_file,
    read_tensors,
)
from gaitzoo.inference.fused import FusedPredictor
from gaitzoo.inference.onnx_engine import OnnxEngine
from gaitzoo.inference.predictor import Predictor
from gaitzoo.recordings import Array


def find_bundle(model: str | Path) -> Path:
    """The folder of a weights name, a run, a bundle, an export or `hf:owner/repo`."""
    name = str(model)
    if name.startswith("hf:"):
        return _download(name.removeprefix("hf:"))
    if isinstance(model, str) and name in WEIGHTS.names():
        entry = WEIGHTS.get(name)
        return find_bundle(entry() if callable(entry) else entry)
    for folder in (Path(model) / "model", Path(model)):
        if (folder / CONFIG).is_file():
            return folder
    if Path(model).exists():
        raise GaitzooError(f"{model} holds no model. If it is an unfinished run, --resume it.")
    raise GaitzooError(f"There is no folder {model}. {unknown('weights', name, WEIGHTS.names())}")


def _download(repository: str) -> Path:
    from huggingface_hub import snapshot_download

    try:
        folder = snapshot_download(repository, allow_patterns=["*.json", "*.safetensors", "*.onnx"])
    except Exception as error:  # the hub's client raises many kinds
        raise GaitzooError(
            f"hf:{repository} cannot be downloaded ({type(error).__name__})."
        ) from None
    return find_bundle(Path(folder))


def load(model: str | Path, *, bf16: bool = False) -> Any:
    """Open a model as a `Predictor`, or a `FusedPredictor`. Its checksums are always checked.

    `bf16` makes a large network quicker, and its probabilities coarser, on hardware that has it.
    """
    folder = find_bundle(model)
    config = read_config(folder)
    if config.model == FUSED:
        for name in config.files:
            read_file(folder, config, name)
        sources = {
            name: load(folder / "sources" / name, bf16=bf16)
            for name in config.parameters["sources"]
        }
        return FusedPredictor(config, sources)
    tensors = read_tensors(folder, config)
    if ONNX in config.files:
        return Predictor(config, OnnxEngine(read_file(folder, config, ONNX)), tensors[PROTOTYPES])
    return torch_predictor(config, tensors, bf16)


def torch_predictor(config: Config, tensors: dict[str, Array], bf16: bool = False) -> Predictor:
    from gaitzoo.inference.engine import TorchEngine
    from gaitzoo.inference.state import restore

    return Predictor(config, TorchEngine(restore(config, tensors), bf16), tensors[PROTOTYPES])
