"""Finding a model by name, folder or hub address, and opening it."""

from pathlib import Path

from gaitzoo.errors import GaitzooError, unknown
from gaitzoo.registry import WEIGHTS
from gaitzoo.zoo.bundle import CONFIG, PROTOTYPES, read_config, read_tensors
from gaitzoo.zoo.predictor import Predictor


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


def load(model: str | Path) -> Predictor:
    """Open a model for prediction. Its checksums are always checked."""
    folder = find_bundle(model)
    config = read_config(folder)
    tensors = read_tensors(folder, config)
    from gaitzoo.zoo.engine import TorchEngine
    from gaitzoo.zoo.state import restore

    return Predictor(config, TorchEngine(restore(config, tensors)), tensors[PROTOTYPES])
