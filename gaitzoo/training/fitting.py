"""One model trained on one fold, with Lightning."""

import logging
import signal
import time
import warnings
from pathlib import Path
from typing import Any

import pytorch_lightning as pl
import torch
from pytorch_lightning.callbacks import Callback, Checkpoint
from pytorch_lightning.loggers import CSVLogger
from pytorch_lightning.utilities.exceptions import MisconfigurationException
from rich.progress import Progress

from gaitzoo.core.console import console
from gaitzoo.core.errors import GaitzooError
from gaitzoo.core.files import atomic
from gaitzoo.core.termination import exit_on_sigterm
from gaitzoo.models.base import BLUEPRINT, GaitModel
from gaitzoo.nets.precision import has_bf16
from gaitzoo.training.datamodule import GaitDataModule
from gaitzoo.training.processes import cluster_plugins
from gaitzoo.training.recipe import Recipe
from gaitzoo.training.wandb_log import curve_loggers

CHECKPOINT = "last.ckpt"
REFIT = "refit"  # the folder of a fold's second training, with its validation rows
VALIDATIONS = 2  # in a fit. They only draw a curve: nothing is chosen by them


def fit(model: GaitModel, data: GaitDataModule, recipe: Recipe, folder: Path, title: str) -> None:
    """Train, from the folder's checkpoint if it has one.

    Args:
        model: What to train, in place.
        data: The fold's samples.
        recipe: Its `trainer` section, seed and protocol are used.
        folder: Where the checkpoint and the logs go.
        title: Of the progress bar.

    Raises:
        GaitzooError: If the trainer's settings cannot be used with this model or machine.
        SystemExit: With status 143, if the process is sent SIGTERM.
    """
    settings = recipe.trainer
    if settings.processes > 1 and not model.distributable:
        raise GaitzooError(f"{recipe.model.name} cannot be distributed: train it on one device.")
    for name in ("pytorch_lightning", "lightning_fabric"):
        logging.getLogger(name).setLevel(logging.WARNING)
    checkpoint = folder / CHECKPOINT
    resume_from = checkpoint if _can_resume(checkpoint) else None
    options = _options(recipe, data, resumes=resume_from is not None) | model.trainer_needs
    with exit_on_sigterm(), warnings.catch_warnings(), cluster_plugins(settings) as plugins:
        # Lightning's advice on workers, log folders and frozen modules does not apply here.
        warnings.filterwarnings("ignore", module="pytorch_lightning|lightning_fabric")
        trainer = _trainer(
            **options,
            plugins=plugins,
            logger=[CSVLogger(folder, name="logs"), *curve_loggers(folder)],
            callbacks=[
                _SeedEachEpoch(recipe.seed),
                _KeepSigtermHandler(),
                _ProgressBar(title),
                _TimedCheckpoint(checkpoint, settings.checkpoint_seconds),
            ],
            default_root_dir=folder,
            num_sanity_val_steps=0,
            use_distributed_sampler=False,
            enable_model_summary=False,
            enable_progress_bar=False,
        )
        trainer.fit(model.train(), datamodule=data, ckpt_path=resume_from, weights_only=True)
    model.to(trainer.strategy.root_device)  # to be scored where it was trained


def _can_resume(checkpoint: Path) -> bool:
    """A checkpoint of format 1 has another schedule and other layers, so its fold starts again."""
    return checkpoint.exists() and BLUEPRINT in torch.load(checkpoint, "cpu", weights_only=True)


def _options(recipe: Recipe, data: GaitDataModule, resumes: bool) -> dict[str, Any]:
    """The Trainer's arguments that follow from the recipe. A model may overrule them."""
    settings = recipe.trainer
    has_validation_rows = bool(data.fold and data.fold.validation)
    # A gallery's people are none of the model's classes, so it has no loss on them.
    validates = has_validation_rows and recipe.protocol.name != "gallery-probe"
    return {
        "max_epochs": settings.max_epochs,
        "accelerator": settings.accelerator,
        "devices": settings.devices,
        "num_nodes": settings.num_nodes,
        "strategy": settings.strategy,
        "precision": _precision(settings.precision, settings.accelerator),
        "check_val_every_n_epoch": max(1, settings.max_epochs // VALIDATIONS),
        "limit_val_batches": 1.0 if validates else 0,
        # Or a resumed epoch would use the batches of the first.
        "reload_dataloaders_every_n_epochs": 1 if resumes else 0,
    }


def _trainer(**options: Any) -> pl.Trainer:
    try:
        return pl.Trainer(**options)
    except (MisconfigurationException, RuntimeError, ValueError) as error:
        raise GaitzooError(f"The trainer settings cannot be used here: {error}") from None


def _precision(asked: str, accelerator: str) -> str:
    """`auto` is bf16 where the hardware does it natively."""
    if asked != "auto":
        return asked
    on_gpu = accelerator != "cpu" and torch.cuda.is_available()
    return "bf16-mixed" if has_bf16(on_gpu) else "32"


class _SeedEachEpoch(Callback):
    """An epoch's random numbers must not depend on whether the run was resumed before it."""

    def __init__(self, seed: int) -> None:
        self.seed = seed

    # Not on_train_epoch_start, which Lightning skips on resuming.
    def on_train_batch_start(
        self, trainer: pl.Trainer, pl_module: Any, batch: Any, batch_idx: int
    ) -> None:
        if batch_idx == 0:
            mixed = hash((self.seed, trainer.current_epoch, trainer.global_rank))
            torch.manual_seed(mixed % 2**32)


class _KeepSigtermHandler(Callback):
    """Puts our handler back in the place of Lightning's.

    That one exits with status 0, carries on if the last epoch has ended, and can deadlock DDP.
    """

    def __init__(self) -> None:
        self.handler = signal.getsignal(signal.SIGTERM)

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        # Off the main thread, no handler can be set, and Lightning has set none.
        if signal.getsignal(signal.SIGTERM) is not self.handler:
            signal.signal(signal.SIGTERM, self.handler)

    def on_exception(
        self, trainer: pl.Trainer, pl_module: pl.LightningModule, exception: BaseException
    ) -> None:
        if isinstance(exception, SystemExit) and trainer.strategy.launcher:
            trainer.strategy.launcher.kill(signal.SIGTERM)  # the processes that it started


class _TimedCheckpoint(Checkpoint):
    """A checkpoint at an epoch's end, at most once in so many seconds."""

    def __init__(self, path: Path, seconds: float) -> None:
        self.path, self.seconds, self.last = path, seconds, time.monotonic()

    def on_train_epoch_end(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        due = time.monotonic() - self.last >= self.seconds and not trainer.should_stop
        due = trainer.strategy.broadcast(due)  # every rank goes by the clock of rank 0
        is_last_epoch = trainer.current_epoch + 1 == trainer.max_epochs
        if not due or is_last_epoch:
            return
        if trainer.is_global_zero:
            with atomic(self.path) as scratch:
                trainer.save_checkpoint(scratch)
        else:
            trainer.save_checkpoint(self.path)  # every rank must call; only rank 0 writes
        self.last = time.monotonic()


class _ProgressBar(Callback):
    """One bar for the whole fit."""

    def __init__(self, title: str) -> None:
        self.bar = Progress(console=console, transient=True, disable=not console.is_terminal)
        self.task = self.bar.add_task(title, total=1)

    def on_train_start(self, trainer: pl.Trainer, pl_module: pl.LightningModule) -> None:
        if trainer.is_global_zero and not self.bar.disable:
            self.bar.start()

    def on_train_batch_end(
        self, trainer: pl.Trainer, pl_module: Any, outputs: Any, batch: Any, batch_idx: int
    ) -> None:
        epochs = trainer.current_epoch + (batch_idx + 1) / trainer.num_training_batches
        self.bar.update(self.task, completed=epochs / (trainer.max_epochs or 1))

    def on_train_end(self, *_: Any, **__: Any) -> None:
        self.bar.live.stop()

    on_exception = on_train_end
