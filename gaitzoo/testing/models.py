"""A conformance check for model authors."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader, TensorDataset

from gaitzoo.inference.bundle import PROTOTYPES, Config, write_bundle
from gaitzoo.inference.engine import TorchEngine
from gaitzoo.inference.loading import load
from gaitzoo.inference.state import named_backbones, tensors_of
from gaitzoo.models.base import Batch, GaitModel
from gaitzoo.models.factory import create_model, model_settings

CLASSES, SAMPLES = ["a", "b", "c"], 12


class _Batches(TensorDataset):
    def __getitem__(self, index: Any) -> Any:
        return Batch(*super().__getitem__(index))


def check_model(name: str, input: dict[str, Any] | None = None, **settings: Any) -> None:
    """Raise AssertionError unless the model trains, saves, loads and predicts as the zoo needs."""
    torch.manual_seed(0)
    model = create_model(name, len(CLASSES), input=input, **settings)
    samples = model.example(SAMPLES)
    before = TorchEngine(model)(samples.numpy())[0]
    _train_a_step(model.cpu(), samples)
    engine = TorchEngine(model)
    logits, embeddings = engine(samples.numpy())
    _expect(logits.shape == (SAMPLES, len(CLASSES)), f"its logits have the shape {logits.shape}")
    _expect(embeddings.ndim == 2, f"its features have the shape {embeddings.shape}, not (N, E)")
    _expect(np.isfinite(logits).all(), "its logits are not finite")
    _expect(not np.array_equal(before, logits), "a training step changed nothing")
    alone = np.concatenate([engine(sample[None].numpy())[0] for sample in samples[:3]])
    _expect(
        np.allclose(alone, logits[:3], atol=5e-3), "a prediction depends on its batch, or on chance"
    )

    config = Config(
        model=name,
        parameters=model_settings(name, settings),
        classes=CLASSES,
        mirrored_classes=model.task.mirrored_classes,
        preprocessing=model.task.input.model_dump(mode="json"),
        backbones=named_backbones(model),
    )
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch) / "model"
        write_bundle(folder, config, tensors_of(model) | {PROTOTYPES: embeddings[: len(CLASSES)]})
        loaded = load(folder).engine(samples.numpy())[0]
    _expect(np.allclose(loaded, logits, atol=1e-5), "it predicts otherwise after a save and a load")


def _train_a_step(model: GaitModel, samples: torch.Tensor) -> None:
    with torch.no_grad():
        data = _Batches(
            model.encode(samples), torch.arange(SAMPLES) % len(CLASSES), torch.arange(SAMPLES)
        )
    quiet: dict[str, Any] = dict.fromkeys(
        ("logger", "enable_checkpointing", "enable_progress_bar", "enable_model_summary"), False
    )
    with warnings.catch_warnings(action="ignore"):
        trainer = pl.Trainer(max_epochs=1, devices=1, **quiet)
        trainer.fit(model.train(), DataLoader(data, batch_size=SAMPLES))


def _expect(holds: Any, otherwise: str) -> None:
    if not holds:
        raise AssertionError(f"The model does not conform: {otherwise}.")
