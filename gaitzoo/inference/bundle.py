"""A model on disk: `config.json` and `model.safetensors`. Nothing in it is code."""

import hashlib
import json
from pathlib import Path
from typing import Any

from safetensors import numpy as safetensors

from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic, children
from gaitzoo.core.settings import Settings, validate
from gaitzoo.inference.card import Provenance
from gaitzoo.inference.decision import Rule
from gaitzoo.inference.domains import Domains
from gaitzoo.inference.migration import config_from_format_1
from gaitzoo.inference.renamed_tensors import renamed_tensors
from gaitzoo.recordings import Array
from gaitzoo.targets.calibration import Calibration
from gaitzoo.targets.choosing import TargetName, make_target
from gaitzoo.targets.outputs import SHORTEST_PART

FORMAT = 2
CONFIG, TENSORS, ONNX = "config.json", "model.safetensors", "model.onnx"
GRAPH = "graph.onnx"  # beside the weights: the network's steps, so that it runs without torch
FUSED = "fusion"  # in the place of a model's name
PROTOTYPES = "prototypes"  # the one tensor that is not the network's


class Config(Settings):
    """A bundle's `config.json`. With the weights, it holds all that decides an answer.

    Attributes:
        format: The version of the bundle's files.
        model: The model's registered name, or `fusion`.
        package: The plugin that provides that model or fusion strategy; None for a built-in.
        parameters: The model's settings.
        target: What it predicts: `classes`, a `score` or `identity`.
        classes: Its classes, in the order of its logits; or its score's grades, if it has any.
        mirrored_classes: The logit that each becomes in a mirror; None if it scores no mirrors.
        preprocessing: The settings of its input, with the thresholds of the quality flags.
        fps: The rate of its training recordings, which is the guess for any without a clock.
        pose_estimator: The one that found its training poses, if gaitzoo did. It reads videos
            for this model by default.
        pose_identity: That estimator's name with a digest of its networks, if it read videos.
        healthy: The classes that mean that nothing is wrong.
        domains: The kinds of recording that it takes.
        backbones: The checksum of each backbone that is named and not stored.
        calibration: Its temperature, and its limits for declining.
        shortest_part: The seconds that another class must last for a walk to have changed.
        card: What it was trained on, how it scored, and its terms.
        graph_weights: If it has a `graph.onnx`, the tensors that this takes from the weights.
        files: The SHA-256 of each other file of the bundle.
    """

    format: int = FORMAT
    model: str
    package: str | None = None
    parameters: dict[str, Any] = {}
    target: TargetName = "classes"
    classes: list[str]
    mirrored_classes: list[int] | None = None
    preprocessing: dict[str, Any] = {}
    fps: float | None = None
    pose_estimator: str | None = None
    pose_identity: str | None = None
    healthy: list[str] = []
    domains: Domains = Domains()
    backbones: dict[str, str] = {}
    calibration: Calibration = Calibration()
    shortest_part: float = SHORTEST_PART
    card: Provenance = Provenance()
    graph_weights: list[str] = []
    files: dict[str, str] = {}

    @property
    def outputs(self) -> int:
        """How many logits its network gives."""
        return self.rule.target.size

    @property
    def rule(self) -> Rule:
        """How this model decides between answering and declining."""
        target = make_target(self.target, self.classes, self.healthy, self.mirrored_classes)
        return Rule(target, self.calibration, self.domains)


def write_bundle(
    folder: Path, config: Config, tensors: dict[str, Array], others: dict[str, bytes] | None = None
) -> None:
    """Write a bundle whole or not at all. `others` are its further files, by name."""
    files = {TENSORS: safetensors.save(tensors), **(others or {})}
    values = config.model_dump(mode="json") | {"files": {n: _sha(d) for n, d in files.items()}}
    values["checksum"] = _checksum(values)
    files[CONFIG] = json.dumps(values, indent=1).encode() + b"\n"
    with atomic(folder) as scratch:
        for name, data in files.items():
            (scratch / name).parent.mkdir(parents=True, exist_ok=True)
            (scratch / name).write_bytes(data)


def write_fused(folder: Path, config: Config, sources: dict[str, Path]) -> None:
    """A bundle that holds a copy of each of these bundles."""
    files = {
        f"sources/{name}/{path.name}": path.read_bytes()
        for name, source in sources.items()
        for path in children(source)
    }
    write_bundle(folder, config, {}, files)


def read_config(folder: Path) -> Config:
    """A bundle's config, checked and brought up to the present format.

    Raises:
        GaitzooError: If it is damaged or altered, or of a newer format.
    """
    try:
        values = dict(json.loads((folder / CONFIG).read_bytes()))
        version = int(values["format"])
    except ValueError, KeyError, TypeError:
        raise GaitzooError(f"{folder / CONFIG} is damaged, or is not a gaitzoo model's.") from None
    if version > FORMAT:
        raise GaitzooError(
            f"{folder} has format {version}, and this gaitzoo reads up to {FORMAT}: upgrade it."
        )
    if values.pop("checksum", None) != _checksum(values):
        raise _altered(folder / CONFIG)
    if version == 1:
        values = config_from_format_1(values)
    return validate(Config, values, str(folder / CONFIG))


def read_file(folder: Path, config: Config, name: str) -> bytes:
    """A bundle's file, checked against its checksum."""
    data = (folder / name).read_bytes() if (folder / name).is_file() else b""
    if _sha(data) != config.files.get(name):
        raise _altered(folder / name)
    return data


def read_tensors(folder: Path, config: Config) -> dict[str, Array]:
    """A bundle's weights and its prototypes, checked against their checksum."""
    return renamed_tensors(safetensors.load(read_file(folder, config, TENSORS)))


def _sha(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def _checksum(values: dict[str, Any]) -> str:
    return _sha(json.dumps(values, sort_keys=True).encode())


def _altered(path: Path) -> GaitzooError:
    return GaitzooError(f"{path} is missing, damaged or altered: its checksum does not match.")
