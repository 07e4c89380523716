"""A conformance check for model authors."""

import tempfile
import warnings
from pathlib import Path
from typing import Any

import numpy as np
import pytorch_lightning as pl
import torch
from torch.utils.data import DataLoader, TensorDataset

from gaitzoo.inference.engine import TorchEngine
from gaitzoo.inference.loading import load
from gaitzoo.inference.pretrained import create_model
from gaitzoo.models.base import GaitModel
from gaitzoo.testing.expecting import checking, expect
from gaitzoo.training.saving import save

CLASSES, SAMPLES = ["a", "b", "c"], 12
# Between logits: a frozen encoder's output is rounded to half precision, and a saved one is exact.
BATCH_TOLERANCE, SAVING_TOLERANCE = 5e-3, 1e-5


def check_model(name: str, input: dict[str, Any] | None = None, **settings: Any) -> None:
    """Check that a model trains, saves, loads and predicts as the zoo needs.

    Args:
        name: Its registered name.
        input: Changes to its default input.
        **settings: Its own settings.

    Raises:
        AssertionError: With what it does wrong.
    """
    torch.manual_seed(0)
    with checking(f"model '{name}'"):
        _check(create_model(name, len(CLASSES), input=input, **settings))


def _check(model: GaitModel) -> None:
    samples = model.example(SAMPLES).numpy()
    before = TorchEngine(model)(samples).logits
    _train_a_step(model.cpu(), torch.from_numpy(samples))

    engine = TorchEngine(model)
    logits, embeddings = engine(samples)
    expect(logits.shape == (SAMPLES, len(CLASSES)), f"its logits have the shape {logits.shape}")
    expect(embeddings.ndim == 2, f"its features have the shape {embeddings.shape}, not (N, E)")
    expect(np.isfinite(logits).all(), "its logits are not finite")
    expect(not np.array_equal(before, logits), "a training step changed nothing")
    alone = np.concatenate([engine(sample[None]).logits for sample in samples[:3]])
    same_alone = np.allclose(alone, logits[:3], atol=BATCH_TOLERANCE)
    expect(same_alone, "a prediction depends on its batch, or on chance")

    with tempfile.TemporaryDirectory() as scratch:
        loaded = load(save(model, Path(scratch) / "model", CLASSES)).engine(samples).logits
    same_loaded = np.allclose(loaded, logits, atol=SAVING_TOLERANCE)
    expect(same_loaded, "it predicts otherwise after a save and a load")


def _train_a_step(model: GaitModel, samples: torch.Tensor) -> None:
    data = TensorDataset(samples, torch.arange(SAMPLES) % len(CLASSES))
    with warnings.catch_warnings(action="ignore"):
        trainer = pl.Trainer(
            max_epochs=1,
            devices=1,
            logger=False,
            enable_checkpointing=False,
            enable_progress_bar=False,
            enable_model_summary=False,
        )
        trainer.fit(model.train(), DataLoader(data, batch_size=SAMPLES))
