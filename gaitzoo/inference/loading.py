"""Finding a model by name, folder or hub address, and opening it."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gaitzoo.core.errors import GaitzooError, unknown
from gaitzoo.core.registry import FUSION, MODELS, WEIGHTS
from gaitzoo.inference.bundle import (
    CONFIG,
    FUSED,
    GRAPH,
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
from gaitzoo.inputs import Input
from gaitzoo.recordings import Array


def find_bundle(model: str | Path) -> Path:
    """The folder of a weights name, a run, a bundle, an export or `hf:owner/repo@revision`.

    Raises:
        GaitzooError: If there is no such model, or it cannot be downloaded.
    """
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


def _download(address: str) -> Path:
    from huggingface_hub import snapshot_download

    repository, _, revision = address.partition("@")
    wanted = ["*.json", "*.safetensors", "*.onnx"]
    try:
        folder = snapshot_download(repository, revision=revision or None, allow_patterns=wanted)
    except Exception as error:  # the hub's client raises many kinds
        raise GaitzooError(f"hf:{address} cannot be downloaded ({type(error).__name__}).") from None
    return find_bundle(Path(folder))


def require_plugin(config: Config) -> None:
    """Import the model or the fusion strategy of a bundle, which makes its own inputs known.

    Raises:
        GaitzooError: If it is not installed. The message names its package.
    """
    registry, name = MODELS, config.model
    if config.model == FUSED:
        registry, name = FUSION, config.parameters["strategy"]
    try:
        registry.get(name)
    except GaitzooError:
        if registry.providers(name):  # it is there, and broken
            raise
        mend = f"Install the package {config.package}"
        if not config.package:
            mend = "Install the plugin, or run the code, that registers it"
        raise GaitzooError(
            f"This model needs the {registry.noun} '{name}', which is not here. {mend}."
        ) from None


def load(model: str | Path, *, bf16: bool = False) -> Any:
    """Open a trained model. Its checksums are always checked, and no code in it is run.

    Args:
        model: A name from `gaitzoo list weights`, a run, a bundle, an export, or `hf:owner/repo`
            with an optional `@revision`.
        bf16: Makes a large network quicker, and its probabilities coarser, on hardware that has it.

    Returns:
        A `Predictor`, or for a fused model a `FusedPredictor`.

    Raises:
        GaitzooError: If there is no such model, it is damaged, or its plugin is missing.
    """
    folder = find_bundle(model)
    config = read_config(folder)
    is_export = ONNX in config.files
    # Importing torch takes several times as long as all the rest of a short command.
    has_graph = GRAPH in config.files and not bf16 and find_spec("onnxruntime") is not None
    if not (is_export or has_graph) or config.preprocessing["kind"] not in Input.kinds:
        require_plugin(config)  # an export holds its network, but not a plugin's own input
    if config.model == FUSED:
        for name in config.files:
            read_file(folder, config, name)
        names = config.parameters["sources"]
        sources = {name: load(folder / "sources" / name, bf16=bf16) for name in names}
        return FusedPredictor(config, sources)
    tensors = read_tensors(folder, config)
    if is_export:
        return Predictor(config, OnnxEngine(read_file(folder, config, ONNX)), tensors[PROTOTYPES])
    if has_graph:
        weights = {name: tensors[name] for name in config.graph_weights}
        engine = OnnxEngine(read_file(folder, config, GRAPH), weights)
        return Predictor(config, engine, tensors[PROTOTYPES], tensors)
    return torch_predictor(config, tensors, bf16)


def torch_predictor(config: Config, tensors: dict[str, Array], bf16: bool = False) -> Predictor:
    """A predictor whose network runs in torch, which is imported only now."""
    from gaitzoo.inference.engine import TorchEngine
    from gaitzoo.inference.state import restore

    return Predictor(
        config, TorchEngine(restore(config, tensors), bf16), tensors[PROTOTYPES], tensors
    )
